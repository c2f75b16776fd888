package store

import (
	"context"
	"os"
)

// Snapshot copies a SQLite store, as it is at one moment, to a new file. Writers go on meanwhile.
func (s *Store) Snapshot(ctx context.Context, path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil { // SQLite would make it readable by everyone
		return err
	}
	_, err := s.readers.ExecContext(ctx, `VACUUM INTO $1`, path)
	return unavailable(err)
}
