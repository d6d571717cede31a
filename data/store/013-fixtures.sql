-- A row is written before its fixture is made, and deleted once that is removed. It is the claim on an exclusive one.
CREATE TABLE fixtures (
  job INTEGER NOT NULL REFERENCES jobs,
  position INTEGER NOT NULL, -- among those in the job's specification
  name TEXT NOT NULL,
  per TEXT NOT NULL,
  is_exclusive INTEGER NOT NULL,
  resource TEXT NOT NULL,
  state TEXT NOT NULL,
  handed TEXT NOT NULL,
  problem TEXT NOT NULL,
  PRIMARY KEY (job, position)
) WITHOUT ROWID;
