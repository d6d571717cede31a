-- Who asked for what, and what came of it.

ALTER TABLE cancellations ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- Each time that someone accepted a new level. What the history says is accepted follows from those that stand.
CREATE TABLE acceptances (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  reason TEXT NOT NULL,
  made_by TEXT NOT NULL,
  time INTEGER, -- NULL for one that was imported, or made before these records were kept
  undone INTEGER,
  undone_by TEXT NOT NULL DEFAULT ''
);

-- An acceptance's own run comes first, and then the later red runs that were at its level.
CREATE TABLE accepted_entries (
  acceptance INTEGER NOT NULL REFERENCES acceptances,
  position INTEGER NOT NULL,
  uuid TEXT NOT NULL, -- in `history`, unless its run was dropped
  job INTEGER REFERENCES jobs,
  metrics TEXT NOT NULL, -- their names
  PRIMARY KEY (acceptance, position)
) WITHOUT ROWID;
CREATE INDEX acceptances_by_entry ON accepted_entries (uuid);
CREATE INDEX acceptances_by_job ON accepted_entries (job);

ALTER TABLE history_values ADD COLUMN accepted_for TEXT NOT NULL DEFAULT ''; -- the reason

-- Each search. One that goes on with a larger budget has the same run, and a row of its own.
CREATE TABLE bisections (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  bad INTEGER NOT NULL REFERENCES jobs,
  run INTEGER REFERENCES runs, -- NULL if there was nothing to try
  time INTEGER NOT NULL,
  ended INTEGER NOT NULL, -- until then the row is replaced after each trial
  summary TEXT NOT NULL,
  answer TEXT NOT NULL -- as `bisect --json` prints it
);
CREATE INDEX bisections_by_job ON bisections (bad);
CREATE INDEX bisections_by_run ON bisections (run);

-- The main branch's latest commits along first parents, as `serve` last saw them.
CREATE TABLE main_commits (
  commit_id TEXT PRIMARY KEY,
  behind INTEGER NOT NULL -- 0 for the newest
) WITHOUT ROWID;
