package node

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/backup"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// StorageConfig says where a node's data is.
type StorageConfig struct {
	// Dir is the data folder. Database, if not empty, is a PostgreSQL address that takes the place of the SQLite file there.
	Dir, Database string
	// MasterKey is that key's file, if it is not in Dir.
	MasterKey string
	// Bucket, if not nil, takes the evidence.
	Bucket *evidence.Bucket
	Region string
	// Create makes the store if there is none. Without it, a mistyped folder cannot pass for an empty store.
	Create bool
}

// Storage is an open store, with its keys, its log and its evidence.
type Storage struct {
	Dir, MasterKey string
	// Tenants are those that had stored anything when it was opened.
	Tenants   []string
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Evidence  *evidence.Locker
	Directory *identity.Directory
	shared    bool
}

// OpenStorage opens a store, and migrates it if it is of an earlier format.
func OpenStorage(ctx context.Context, c StorageConfig) (s *Storage, err error) {
	open := store.OpenExisting
	if c.Create {
		if err := os.MkdirAll(c.Dir, 0o700); err != nil {
			return nil, fault.New(fault.Unavailable, "cannot make the data folder: %v", err).Next("Name one that this user may write to, with --data.")
		}
		open = store.Open
	}
	s = &Storage{Dir: c.Dir, MasterKey: cmp.Or(c.MasterKey, filepath.Join(c.Dir, backup.MasterKey)), shared: c.Database != ""}
	if s.DB, err = open(ctx, c.Dir, c.Database); err != nil {
		return nil, err
	}
	if s.Tenants, err = s.DB.Tenants(ctx); err == nil {
		s.Keys, err = keyring.Open(ctx, s.MasterKey, s.DB)
	}
	if err != nil {
		return nil, errors.Join(err, s.DB.Close())
	}
	s.DB.Region = c.Region
	s.Log = audit.New(s.DB, s.Keys)
	s.Evidence = &evidence.Locker{Dir: filepath.Join(c.Dir, backup.Evidence), Bucket: c.Bucket, DB: s.DB, Keys: s.Keys, Log: s.Log}
	s.Directory = identity.NewDirectory(s.DB, s.Log)
	return s, nil
}

// Close closes the store.
func (s *Storage) Close() { _ = s.DB.Close() }

func (s *Storage) coreConfig(p *policy.Policy) core.Config {
	return core.Config{DB: s.DB, Keys: s.Keys, Log: s.Log, Evidence: s.Evidence, Directory: s.Directory, Policy: p, Build: buildID()}
}

// Core returns a core for a command that runs no session and sends nothing. P is nil if it needs no policy.
func (s *Storage) Core(p *policy.Policy) *core.Core {
	return core.New(s.coreConfig(cmp.Or(p, &policy.Policy{})))
}

type masterKeyRotated struct {
	By identity.Actor `json:"by"`
}

func (masterKeyRotated) EventKind() string { return "master_key.rotated" }

// RotateMasterKey replaces the master key, and returns the file that has the old one. Whoever can use that file may do this.
func (s *Storage) RotateMasterKey(ctx context.Context, by identity.Actor) (retired string, err error) {
	if retired, err = s.Keys.Rotate(ctx, s.DB); err != nil {
		return "", err
	}
	if err := s.Log.Record(ctx, by.Tenant, audit.Entry{Content: masterKeyRotated{by}}); err != nil {
		return retired, err
	}
	return retired, s.DB.Purge(ctx)
}
