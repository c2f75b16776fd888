package cli

import (
	"context"

	"github.com/spf13/cobra"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
)

func (o *options) masterKeyCommand() *cobra.Command {
	return group("master-key", "Work with the master key", o.administer("rotate", "Replace the master key, while Interlock runs", cobra.NoArgs,
		func(ctx context.Context, en *effect.Engine, owner identity.Actor, _ []string) (any, string, error) {
			retired, err := en.Keys.Rotate(ctx, en.DB)
			if err == nil {
				err = en.Log.Record(ctx, owner.Tenant, audit.Entry{Kind: "master_key.rotated", Content: audit.Fields{"by": owner}})
			}
			if err == nil {
				err = en.DB.Purge(ctx)
			}
			return map[string]string{"retired": retired}, "rotated; the old key is in " + retired + ", which only earlier backups need", err
		}))
}
