package authority

import (
	"context"

	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Bind ties a tenant to a region, or with "" frees it. It is stored, so it holds on every node.
func (a *Authority) Bind(ctx context.Context, tenant, region string) error {
	return a.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		was, err := tx.Region()
		if err != nil || was == region {
			return err
		}
		if _, err := a.Log.Append(tx, audit.Entry{Kind: "region.set", Content: audit.Fields{"region": region, "was": was}}); err != nil {
			return err
		}
		return tx.SetRegion(region)
	})
}
