package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/backup"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// storage is an open data folder.
type storage struct {
	dir       string
	masterKey string   // its file
	tenants   []string // as it was opened; none if nothing had been stored
	db        *store.Store
	keys      *keyring.Keyring
	log       *audit.Log
	locker    *evidence.Locker
	directory *identity.Directory
}

// openStorage makes the store if there is none.
func (o *options) openStorage(ctx context.Context) (*storage, error) {
	return o.openWith(ctx, func(ctx context.Context, dir, address string) (*store.Store, error) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fault.New(fault.Unavailable, "cannot make the data folder: %v", err).Next("Name one that this user may write to, with --data.")
		}
		return store.Open(ctx, dir, address)
	})
}

// openExisting refuses to make a store, or a mistyped --data would pass as a log that is whole.
func (o *options) openExisting(ctx context.Context) (*storage, error) {
	return o.openWith(ctx, store.OpenExisting)
}

func (o *options) openWith(ctx context.Context, openStore func(ctx context.Context, dir, address string) (*store.Store, error)) (s *storage, err error) {
	s = &storage{}
	if s.dir, err = o.dataDir(); err != nil {
		return nil, err
	}
	bucket, err := o.bucket()
	if err != nil {
		return nil, err
	}
	if s.db, err = openStore(ctx, s.dir, o.database); err != nil {
		return nil, err
	}
	s.masterKey = cmp.Or(o.masterKey, filepath.Join(s.dir, backup.MasterKey))
	if s.tenants, err = s.db.Tenants(ctx); err == nil {
		s.keys, err = keyring.Open(ctx, s.masterKey, s.db)
	}
	if err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.db.Region = o.storageRegion()
	s.log = audit.New(s.db, s.keys)
	s.locker = &evidence.Locker{Dir: filepath.Join(s.dir, backup.Evidence), Bucket: bucket, DB: s.db, Keys: s.keys, Log: s.log}
	s.directory = identity.NewDirectory(s.db, s.log)
	return s, nil
}

// bucket returns --evidence, or nil.
func (o *options) bucket() (*evidence.Bucket, error) {
	if o.evidence == "" {
		return nil, nil
	}
	network, err := o.network()
	if err != nil {
		return nil, err
	}
	keys := evidence.BucketKeys{ID: os.Getenv("AWS_ACCESS_KEY_ID"), Secret: os.Getenv("AWS_SECRET_ACCESS_KEY"), Token: os.Getenv("AWS_SESSION_TOKEN")}
	bucket, err := evidence.OpenBucket(o.evidence, keys, operatorsClient(network).Transport)
	if region := strings.ToLower(o.region); err == nil && region != "" && bucket.Contradicts(region) {
		return nil, fault.New(fault.InvalidInput, "the address of --evidence is not one that keeps data in the region %s", region).
			Next("Use a bucket that is there. On R2 it must have that jurisdiction, as in ACCOUNT.eu.r2.cloudflarestorage.com.")
	}
	return bucket, err
}

func (s *storage) close() { _ = s.db.Close() }

func (s *storage) newEngine(p *policy.Policy) *effect.Engine {
	a := &authority.Authority{DB: s.db, Keys: s.keys, Log: s.log, Build: buildID(), Trust: s.directory.Trust}
	a.SetPolicy(p)
	return effect.New(effect.Config{DB: s.db, Keys: s.keys, Log: s.log, Authority: a, Evidence: s.locker})
}
