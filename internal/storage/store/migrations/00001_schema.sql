-- One schema serves SQLite and PostgreSQL. Times are Unix milliseconds.
-- Every content column is encrypted under a row of data_keys.

-- +goose Up
CREATE TABLE data_keys (
  tenant  TEXT  NOT NULL,
  scope   TEXT  NOT NULL, -- a session's id, or '' for the tenant's own keys
  class   TEXT  NOT NULL,
  wrapped BYTEA NOT NULL,
  PRIMARY KEY (tenant, scope, class)
);

CREATE TABLE credentials (
  tenant      TEXT   NOT NULL,
  secret_hash TEXT   NOT NULL PRIMARY KEY,
  kind        TEXT   NOT NULL,
  actor_id    TEXT   NOT NULL,
  name        TEXT   NOT NULL,
  role        TEXT   NOT NULL,
  created_at  BIGINT NOT NULL,
  expires_at  BIGINT NOT NULL, -- 0 for never
  reach       TEXT   NOT NULL  -- JSON: what narrows a key
);
CREATE INDEX credentials_by_actor ON credentials (tenant, actor_id);

CREATE TABLE sessions (
  tenant      TEXT   NOT NULL,
  id          TEXT   NOT NULL,
  actor_id    TEXT   NOT NULL,
  user_id     TEXT   NOT NULL, -- for whom the actor acts, or ''
  target      TEXT   NOT NULL,
  opened_at   BIGINT NOT NULL,
  lease_until BIGINT NOT NULL, -- renewed by the node that runs it
  end_reason  TEXT   NOT NULL, -- '' while it lives
  content     BYTEA,
  pause       BYTEA,           -- why it waits for a person, encrypted; NULL while it runs
  node        TEXT   NOT NULL, -- the URL of the node that runs it
  PRIMARY KEY (tenant, id)
);
CREATE INDEX sessions_by_age ON sessions (tenant, opened_at);
CREATE INDEX sessions_live ON sessions (lease_until) WHERE end_reason = '';

CREATE TABLE effects (
  tenant      TEXT   NOT NULL,
  id          TEXT   NOT NULL,
  session_id  TEXT   NOT NULL,
  version     BIGINT NOT NULL,
  state       TEXT   NOT NULL,
  reason      TEXT   NOT NULL,
  approval    TEXT   NOT NULL,
  sent        TEXT   NOT NULL,
  readback    TEXT   NOT NULL,
  verified_by TEXT   NOT NULL,
  route_key   TEXT   NOT NULL, -- a keyed hash of where it writes
  created_at  BIGINT NOT NULL,
  due_at      BIGINT NOT NULL, -- when another node should take over; 0 for never
  record_seq  BIGINT NOT NULL, -- its latest audit record
  content     BYTEA,
  PRIMARY KEY (tenant, id),
  FOREIGN KEY (tenant, session_id) REFERENCES sessions (tenant, id)
);
CREATE INDEX effects_by_session ON effects (tenant, session_id);
CREATE INDEX effects_by_state ON effects (tenant, state, created_at);
CREATE INDEX effects_by_age ON effects (tenant, created_at);
CREATE INDEX effects_by_route ON effects (tenant, route_key, created_at);
CREATE INDEX effects_due ON effects (due_at) WHERE due_at > 0;

-- What only one effect may hold: an operation id, a write's content, a readback query.
CREATE TABLE claims (
  tenant    TEXT NOT NULL,
  claim_key TEXT NOT NULL,
  kind      TEXT NOT NULL,
  effect_id TEXT NOT NULL,
  PRIMARY KEY (tenant, claim_key)
);
CREATE INDEX claims_by_effect ON claims (tenant, effect_id);

-- What admins have set: switches, releases and their policies, added origins, grants.
CREATE TABLE controls (
  tenant     TEXT   NOT NULL,
  kind       TEXT   NOT NULL,
  id         TEXT   NOT NULL,
  created_at BIGINT NOT NULL,
  content    BYTEA  NOT NULL,
  PRIMARY KEY (tenant, kind, id)
);

-- Where a tenant's data must stay; '' for anywhere.
CREATE TABLE regions (
  tenant TEXT NOT NULL PRIMARY KEY,
  region TEXT NOT NULL
);

CREATE TABLE audit_records (
  tenant     TEXT   NOT NULL,
  seq        BIGINT NOT NULL,
  at         BIGINT NOT NULL,
  session_id TEXT   NOT NULL,
  kind       TEXT   NOT NULL,
  commitment BYTEA  NOT NULL, -- the salted hash of the content
  hashes     BYTEA  NOT NULL, -- the leaf's hash, then those of the subtrees that it completes
  content    BYTEA,
  PRIMARY KEY (tenant, seq)
);
CREATE INDEX audit_records_by_session ON audit_records (tenant, session_id, seq);

-- Counts for each UTC day, kept as records are appended, so that no total reads the log.
CREATE TABLE tallies (
  tenant TEXT   NOT NULL,
  day    BIGINT NOT NULL, -- since 1970
  name   TEXT   NOT NULL,
  total  BIGINT NOT NULL,
  PRIMARY KEY (tenant, day, name)
);

CREATE TABLE audit_heads (
  tenant     TEXT NOT NULL PRIMARY KEY,
  checkpoint TEXT NOT NULL
);
