package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/effect"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/policy"
	"interlock/internal/store"
)

// storage is an open data folder.
type storage struct {
	dir       string
	db        *store.Store
	keys      *keyring.Keyring
	log       *audit.Log
	locker    *evidence.Locker
	directory *identity.Directory
}

func (o *options) openStorage(ctx context.Context) (s *storage, err error) {
	s = &storage{}
	if s.dir, err = o.dataDir(); err != nil {
		return nil, err
	}
	bucket, err := o.bucket()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fault.New(fault.Unavailable, "cannot make the data folder: %v", err).Next("Name one that this user may write to, with --data.")
	}
	if s.db, err = store.Open(ctx, s.dir, o.database); err != nil {
		return nil, err
	}
	if s.keys, err = keyring.Open(ctx, cmp.Or(o.masterKey, filepath.Join(s.dir, "master.key")), s.db); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.db.Region = o.storageRegion()
	s.log = audit.New(s.db, s.keys)
	s.locker = &evidence.Locker{Dir: filepath.Join(s.dir, "evidence"), Bucket: bucket, DB: s.db, Keys: s.keys, Log: s.log}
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
	a := &authority.Authority{DB: s.db, Keys: s.keys, Log: s.log, Build: buildID()}
	a.SetPolicy(p)
	return effect.New(effect.Config{DB: s.db, Keys: s.keys, Log: s.log, Authority: a, Evidence: s.locker})
}

// openExisting refuses to make a store, or a mistyped --data would pass as a log that is whole.
func (o *options) openExisting(ctx context.Context) (*storage, error) {
	dir, err := o.dataDir()
	if err != nil {
		return nil, err
	}
	proof := "interlock.db"
	if o.database != "" {
		proof = "master.key"
	}
	if _, err := os.Stat(filepath.Join(dir, proof)); err != nil && (o.database == "" || o.masterKey == "") {
		return nil, fault.New(fault.NotFound, "there is no store and no audit log here: %v", err).
			Next("Give the --data, --database and --master-key that Interlock runs with.")
	}
	return o.openStorage(ctx)
}
