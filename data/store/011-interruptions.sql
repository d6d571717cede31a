-- The interruptions that a job's test asked for. A row is written before its interruption is carried out.
CREATE TABLE interruptions (
  job INTEGER NOT NULL REFERENCES jobs,
  attempt INTEGER NOT NULL,
  number INTEGER NOT NULL,
  record TEXT NOT NULL,
  PRIMARY KEY (job, attempt, number)
) WITHOUT ROWID;
