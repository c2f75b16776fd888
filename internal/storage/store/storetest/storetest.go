// Package storetest runs a test on SQLite and on a real PostgreSQL server,
// which it starts on a private socket and which dies with the test binary.
package storetest

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"interlock/internal/storage/store"
)

// A Place is somewhere that any number of processes can open one store.
type Place struct{ Dir, Database string }

// Open opens the store until the test ends.
func (p Place) Open(t testing.TB) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), p.Dir, p.Database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Exec changes the store behind Interlock's back.
func (p Place) Exec(t testing.TB, statement string) {
	t.Helper()
	driver, name := "pgx", p.Database
	if name == "" {
		driver, name = "sqlite", filepath.Join(p.Dir, store.FileName)+"?_pragma=busy_timeout(10000)"
	}
	if err := execute(driver, name, statement); err != nil {
		t.Fatal(err)
	}
}

func execute(driver, name, statement string) error {
	db, err := sql.Open(driver, name)
	if err != nil {
		return err
	}
	_, err = db.Exec(statement)
	return errors.Join(err, db.Close())
}

// Each runs test on an empty store of each kind.
func Each(t *testing.T, test func(*testing.T, Place)) {
	t.Run("sqlite", func(t *testing.T) { test(t, Place{Dir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}
