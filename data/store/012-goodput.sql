-- Where the job's time went, as JSON.
ALTER TABLE jobs ADD COLUMN goodput TEXT NOT NULL DEFAULT 'null';
