-- +goose Up
-- At most one row: how the store's owner proves who they are. It holds no secret in the clear.
CREATE TABLE owner (
  id      BIGINT NOT NULL PRIMARY KEY CHECK (id = 1),
  content TEXT   NOT NULL -- JSON
);

-- Set for a credential that was made with no more than access to the data folder, as all of format 1 were.
ALTER TABLE credentials ADD COLUMN from_folder BOOLEAN NOT NULL DEFAULT TRUE;

-- Set for a session of a process that does not trust the data folder.
ALTER TABLE sessions ADD COLUMN guarded BOOLEAN NOT NULL DEFAULT FALSE;

-- Every page of the console counts the sessions that are paused.
CREATE INDEX sessions_paused ON sessions (tenant, opened_at) WHERE pause IS NOT NULL;

-- The fields of a write that is too large for its effect's row, in encrypted parts.
CREATE TABLE write_parts (
  tenant     TEXT   NOT NULL,
  session_id TEXT   NOT NULL,
  id         TEXT   NOT NULL,
  part       BIGINT NOT NULL,
  content    BYTEA  NOT NULL,
  PRIMARY KEY (tenant, session_id, id, part)
);

-- A person's approval of one write, of several, or of a table of parameters.
CREATE TABLE approvals (
  tenant     TEXT    NOT NULL,
  id         TEXT    NOT NULL,
  kind       TEXT    NOT NULL, -- 'writes' or 'table'
  trail_id   TEXT    NOT NULL, -- whose key encrypts it: the first write's session, or a table's own trail
  actor_id   TEXT    NOT NULL, -- who asked for it
  user_id    TEXT    NOT NULL,
  target     TEXT    NOT NULL,
  guarded    BOOLEAN NOT NULL,
  version    BIGINT  NOT NULL,
  state      TEXT    NOT NULL,
  reason     TEXT    NOT NULL,
  answer     TEXT    NOT NULL,
  created_at BIGINT  NOT NULL,
  due_at     BIGINT  NOT NULL, -- when a table lapses; 0 once it has ended
  content    BYTEA,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX approvals_by_trail ON approvals (tenant, trail_id);
CREATE INDEX approvals_by_state ON approvals (tenant, kind, state, created_at);
CREATE INDEX approvals_due ON approvals (due_at) WHERE due_at > 0;

-- Format 1 kept a table as the one effect of a session that never had a lease.
INSERT INTO approvals
SELECT e.tenant, e.id, 'table', s.id, s.actor_id, s.user_id, s.target, FALSE, e.version, e.state, e.reason, e.approval, e.created_at, e.due_at, e.content
FROM effects e JOIN sessions s ON s.tenant = e.tenant AND s.id = e.session_id WHERE s.lease_until = 0;
DELETE FROM effects WHERE EXISTS (SELECT 1 FROM approvals a WHERE a.tenant = effects.tenant AND a.id = effects.id);

CREATE INDEX effects_queued ON effects (approval, tenant, session_id, id) WHERE state = 'queued';

-- Rows to be sent with no model. A run's id is also its trail's.
CREATE TABLE runs (
  tenant     TEXT    NOT NULL,
  id         TEXT    NOT NULL,
  target     TEXT    NOT NULL,
  guarded    BOOLEAN NOT NULL,
  rows_key   TEXT    NOT NULL, -- a keyed hash of its rows
  state      TEXT    NOT NULL, -- 'open', 'finished' or 'stopped'
  created_at BIGINT  NOT NULL,
  content    BYTEA,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX runs_by_age ON runs (tenant, target, created_at);
CREATE INDEX runs_open ON runs (tenant, created_at) WHERE state = 'open';

-- One write of a run.
CREATE TABLE run_rows (
  tenant    TEXT   NOT NULL,
  run_id    TEXT   NOT NULL,
  number    BIGINT NOT NULL,
  lane      BIGINT NOT NULL, -- the rows of a lane are sent in order
  claim_key TEXT   NOT NULL, -- of its operation id
  content   BYTEA  NOT NULL,
  PRIMARY KEY (tenant, run_id, number)
);

-- A share of a run's lanes, which one node at a time works on.
CREATE TABLE run_parts (
  tenant      TEXT    NOT NULL,
  run_id      TEXT    NOT NULL,
  part        BIGINT  NOT NULL,
  holder      TEXT    NOT NULL,
  lease_until BIGINT  NOT NULL,
  done        BOOLEAN NOT NULL,
  PRIMARY KEY (tenant, run_id, part)
);

-- The tables that approve a run's rows, and the sessions that send them.
CREATE TABLE run_links (
  tenant TEXT NOT NULL,
  run_id TEXT NOT NULL,
  id     TEXT NOT NULL,
  PRIMARY KEY (tenant, run_id, id)
);
CREATE INDEX run_links_by_id ON run_links (tenant, id);
