package authority

import (
	"context"

	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// BindRegion ties a tenant to a region, or with "" frees it. It is stored, so it holds on every node.
func (a *Authority) BindRegion(ctx context.Context, tenant, region string) error {
	return a.db.Write(ctx, tenant, func(tx *store.Tx) error {
		was, err := tx.Region()
		if err != nil || was == region {
			return err
		}
		if _, err := a.log.Append(tx, audit.Entry{Content: regionSet{region, was}}); err != nil {
			return err
		}
		return tx.SetRegion(region)
	})
}
