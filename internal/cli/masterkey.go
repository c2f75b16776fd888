package cli

import (
	"context"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
)

func masterKeyCommand(o *options) *cobra.Command {
	return group("master-key", "Work with the master key", o.administer("rotate", "Replace the master key, while Interlock runs", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			retired, err := s.RotateMasterKey(ctx, owner)
			return map[string]string{"retired": retired}, "rotated; the old key is in " + retired + ", which only earlier backups need", err
		}))
}
