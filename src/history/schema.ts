// `runs` holds only what a listing shows, so that it stays small however large the runs are.
// A row of `journal` is a JSON list of entries: all those that were waiting when it was written.
const RUNS = `
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  agent TEXT NOT NULL,
  status TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  seen_at INTEGER NOT NULL,
  owner TEXT,
  preview TEXT NOT NULL,
  input_tokens INTEGER,
  output_tokens INTEGER,
  error_code TEXT,
  plan_hash TEXT NOT NULL,
  follows TEXT
);
CREATE INDEX runs_by_agent ON runs (agent, number);
CREATE TABLE plans (hash TEXT PRIMARY KEY, plan TEXT NOT NULL);
CREATE TABLE setups (run INTEGER PRIMARY KEY, setup TEXT NOT NULL);
CREATE TABLE results (run INTEGER PRIMARY KEY, result TEXT NOT NULL, turn TEXT NOT NULL);
CREATE TABLE journal (run INTEGER NOT NULL, first INTEGER NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (run, first));`;

// `state` is open, answered, or closed once the run has gone past the call. `position` counts within the run.
const APPROVALS = `
CREATE TABLE approvals (
  run_id TEXT NOT NULL,
  position INTEGER NOT NULL,
  span TEXT NOT NULL,
  agent TEXT NOT NULL,
  tool TEXT NOT NULL,
  arguments TEXT NOT NULL,
  in_doubt INTEGER NOT NULL,
  state TEXT NOT NULL,
  asked_at INTEGER NOT NULL,
  answered_at INTEGER,
  decision TEXT,
  PRIMARY KEY (run_id, position)
);
CREATE INDEX approvals_by_state ON approvals (state, asked_at) WHERE state != 'closed';`;

// An arrival is a mail, a webhook or a tick. Its row outlives its run, so that it never starts a second one.
// It is due while its run has to be started, carried on or reported, whichever process last worked on that run.
const TRIGGERS = `
CREATE TABLE arrivals (
  run_id TEXT PRIMARY KEY,
  file TEXT NOT NULL,
  name TEXT NOT NULL,
  request TEXT,
  origin TEXT,
  is_due INTEGER NOT NULL,
  reported TEXT
);
CREATE INDEX arrivals_due ON arrivals (file, name) WHERE is_due;
CREATE TRIGGER run_moved AFTER UPDATE OF status ON runs
  BEGIN UPDATE arrivals SET is_due = 1 WHERE run_id = NEW.id; END;
CREATE TABLE cursors (file TEXT NOT NULL, name TEXT NOT NULL, cursor TEXT NOT NULL, PRIMARY KEY (file, name));
CREATE TABLE outbox (
  id TEXT PRIMARY KEY,
  run_id TEXT NOT NULL,
  file TEXT NOT NULL,
  name TEXT NOT NULL,
  target TEXT NOT NULL,
  body TEXT NOT NULL,
  state TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  next_at INTEGER NOT NULL,
  error TEXT
);
CREATE INDEX outbox_due ON outbox (file, name, target, next_at) WHERE state = 'pending';
CREATE INDEX outbox_undelivered ON outbox (file) WHERE state != 'delivered';
CREATE INDEX outbox_by_run ON outbox (run_id);`;

/** What a run is listed under. A query has to spell it as the indexes do. */
export const STATE = `iif(error_code = 'needs_approval', 'waiting', status)`;

// `search` keeps no text, only an index of every three letters, so a word is found by any part and in any script.
// The agent and the state are in it too, or a common word and a rare filter would have to be joined row by row.
const FINDING = `
UPDATE runs SET status = 'interrupted'
  WHERE status = 'cancelled' AND (SELECT result ->> '$.error.retryable' FROM results WHERE run = number);
CREATE INDEX runs_by_state ON runs (${STATE}, number);
CREATE INDEX runs_by_agent_and_state ON runs (agent, ${STATE}, number);
CREATE VIEW searchable AS SELECT number, '<' || agent || '>' AS agent, substr(${STATE}, 1, 3) AS state,
    id || ' ' || iif(setup ->> '$.input.text' = '', preview, substr(setup ->> '$.input.text', 1, 1000)) || ' ' ||
    substr(coalesce(result ->> '$.error.message', result ->> '$.output.summary', result ->> '$.output', ''), 1, 1000) AS text
  FROM runs JOIN setups ON setups.run = number LEFT JOIN results ON results.run = number;
CREATE VIRTUAL TABLE search USING fts5 (agent, state, text, content = '', contentless_delete = 1, tokenize = 'trigram');
INSERT INTO search (rowid, agent, state, text) SELECT * FROM searchable WHERE number IN (SELECT run FROM results);
CREATE TRIGGER result_added AFTER INSERT ON results
  BEGIN REPLACE INTO search (rowid, agent, state, text) SELECT * FROM searchable WHERE number = NEW.run; END;
CREATE TRIGGER result_changed AFTER UPDATE ON results
  BEGIN REPLACE INTO search (rowid, agent, state, text) SELECT * FROM searchable WHERE number = NEW.run; END;
CREATE TRIGGER result_removed AFTER DELETE ON results BEGIN DELETE FROM search WHERE rowid = OLD.run; END;`;

// A request to the process that has a run. It holds for one attempt.
const STOPS = `
CREATE TABLE stops (run_id TEXT PRIMARY KEY);
CREATE TRIGGER attempt_changed AFTER UPDATE OF status ON runs BEGIN DELETE FROM stops WHERE run_id = NEW.id; END;`;

/** Each brings the store to the next version. One that has been released is never changed. */
export const MIGRATIONS: string[] = [RUNS, APPROVALS + TRIGGERS, FINDING + STOPS];
