package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
)

func originCommand(o *options) *cobra.Command {
	return group("origin", "Admit an origin while Interlock runs",
		withPolicy(o.administer("add TARGET ORIGIN", "Admit an origin to a target of --policy or --profile, for live sessions too", cobra.ExactArgs(2),
			func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
				added, err := s.Authority.Additions().AddOrigin(ctx, owner, args[0], args[1], false)
				return added, fmt.Sprintf("added %s to %s, as %s", added.Origin, added.Target, added.ID), err
			})),
		o.administer("remove ID", "Remove an added origin or rule", cobra.ExactArgs(1),
			func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
				removed, err := s.Authority.Additions().Remove(ctx, owner, args[0])
				return removed, fmt.Sprintf("removed %s from %s", removed.Addition, removed.Target), err
			}))
}
