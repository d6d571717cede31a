-- What a job's verdict leaves open, and how many of its hosts and processes gave evidence (0 where that is not known).

ALTER TABLE jobs ADD COLUMN doubts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE jobs ADD COLUMN hosts_heard INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN ranks_heard INTEGER NOT NULL DEFAULT 0;

-- The dimensions of a series' result rows that had a new value in each of three runs in a row.
CREATE TABLE unsteady_dimensions (
  series TEXT NOT NULL,
  dimension TEXT NOT NULL,
  PRIMARY KEY (series, dimension)
) WITHOUT ROWID;
