package keyring

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/store"
)

var errWrongMaster = fault.New(fault.Unavailable, "master.key does not open this store's keys").
	Next("Put the store's own master.key in the data folder. Processes that share a database must share that file.")

// Open loads master.key from dir. It makes one only for an empty store, and
// refuses one that the store was not written with.
func Open(ctx context.Context, dir string, db *store.Store) (*Keyring, error) {
	tenants, err := db.Tenants(ctx)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "master.key")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && len(tenants) == 0 {
		if err = createMaster(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot read the master key: %v", err).Next("%s", errWrongMaster.Hint)
	}
	key, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != keySize {
		return nil, fault.New(fault.Unavailable, "%s is not 64 hex digits", path).Next("Restore it from a backup.")
	}
	k := &Keyring{}
	if k.master, err = newAEAD(key); err != nil {
		return nil, err
	}
	if len(tenants) > 0 {
		if _, err := k.Identity(db.Read(ctx, tenants[0]), false); errors.Is(err, errWrongMaster) {
			return nil, err
		}
	}
	return k, nil
}

// createMaster links a finished file into place, so that of several processes
// that start at once exactly one supplies the key.
func createMaster(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".master-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	key := make([]byte, keySize)
	rand.Read(key)
	_, err = file.WriteString(hex.EncodeToString(key) + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
