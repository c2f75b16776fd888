package cli

import (
	"context"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/storage/evidence"
)

// openStorage makes the store if there is none.
func (o *options) openStorage(ctx context.Context) (*node.Storage, error) {
	return o.openWith(ctx, true)
}

// openExisting refuses to make a store, or a mistyped --data would pass as a log that is whole.
func (o *options) openExisting(ctx context.Context) (*node.Storage, error) {
	return o.openWith(ctx, false)
}

func (o *options) openWith(ctx context.Context, create bool) (_ *node.Storage, err error) {
	c := node.StorageConfig{Database: o.database, MasterKey: o.masterKey, Region: o.storageRegion(), Create: create}
	if c.Dir, err = o.dataDir(); err != nil {
		return nil, err
	}
	if c.Bucket, err = o.bucket(); err != nil {
		return nil, err
	}
	return node.OpenStorage(ctx, c)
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
	bucket, err := evidence.OpenBucket(o.evidence, operatorsClient(network).Transport)
	if region := strings.ToLower(o.region); err == nil && region != "" && bucket.Contradicts(region) {
		return nil, fault.New(fault.InvalidInput, "the address of --evidence is not one that keeps data in the region %s", region).
			Next("Use a bucket that is there. On R2 it must have that jurisdiction, as in ACCOUNT.eu.r2.cloudflarestorage.com.")
	}
	return bucket, err
}
