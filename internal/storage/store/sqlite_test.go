package store_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestPurgeSaysWhenAReaderPreventsIt(t *testing.T) {
	place := storetest.Place{Dir: t.TempDir()}
	db, file := place.Open(t), filepath.Join(place.Dir, store.FileName)
	other, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = other.Close() }()
	reading, err := other.Begin()
	if err != nil || reading.QueryRow("SELECT count(*) FROM data_keys").Scan(new(int)) != nil {
		t.Fatal("cannot read", err)
	}
	write(t, db, "a", func(tx *store.Tx) error { return tx.AddDataKey("s", "c", []byte("key")) })

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if err := db.Purge(ctx); !fault.Is(err, fault.Unavailable) {
		t.Errorf("under a reader: %v", err)
	}
	_ = reading.Rollback()
	err = db.Purge(ctx) // a caller that has given up still gets one attempt
	if log, _ := os.ReadFile(file + "-wal"); err != nil || len(log) > 0 {
		t.Errorf("after it, %d bytes are left: %v", len(log), err)
	}
}

func TestAnEmptyFileIsNoStore(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, store.FileName), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.OpenExisting(t.Context(), dir, ""); !fault.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
}
