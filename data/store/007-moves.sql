-- Where the home was when the run's paths were stored, so that they can follow it when it moves; empty if not known.

ALTER TABLE runs ADD COLUMN home TEXT NOT NULL DEFAULT '';
