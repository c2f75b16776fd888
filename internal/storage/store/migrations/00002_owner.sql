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

-- The fields of a write that is too large for its effect's row, in encrypted parts.
CREATE TABLE write_parts (
  tenant     TEXT   NOT NULL,
  session_id TEXT   NOT NULL,
  id         TEXT   NOT NULL,
  part       BIGINT NOT NULL,
  content    BYTEA  NOT NULL,
  PRIMARY KEY (tenant, session_id, id, part)
);
