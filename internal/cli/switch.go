package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

func describeSwitches(switches ...authority.Switch) string {
	return table(switches, "nothing is switched off", "ID\tSCOPE\tVALUE\tBY\tSINCE\tREASON", func(w authority.Switch) []string {
		return []string{w.ID, w.Scope, w.Value, w.By, w.CreatedAt, w.Reason}
	})
}

func switchCommand(o *options) *cobra.Command {
	var reason string
	var everyTenant bool
	off := o.administer("off SCOPE [VALUE]", "Stop something now, on every process: "+strings.Join(authority.SwitchScopes(), ", "), cobra.RangeArgs(1, 2),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (_ any, _ string, err error) {
			tenants := []string{owner.Tenant}
			known, err := s.DB.Tenants(ctx)
			if everyTenant {
				tenants = slices.Compact(slices.Sorted(slices.Values(append(known, owner.Tenant))))
			} else if err == nil && len(known) > 0 && !slices.Contains(known, owner.Tenant) {
				warn("tenant %q has stored nothing; if you meant another, give --tenant or --every-tenant", owner.Tenant)
			}
			thrown := make([]authority.Switch, len(tenants))
			for i, tenant := range tenants {
				var failed error
				thrown[i], failed = s.Incidents.SwitchOff(ctx, identity.Owner(tenant), authority.Switch{Scope: args[0], Value: strings.Join(args[1:], ""), Reason: reason})
				err = keepFirst(err, failed)
				if thrown[i].Warning != "" && !everyTenant {
					warn("%s", thrown[i].Warning)
				}
			}
			if everyTenant {
				return map[string]any{"switches": thrown}, describeSwitches(thrown...), err
			}
			return thrown[0], describeSwitches(thrown...), err
		})
	off.Flags().StringVar(&reason, "reason", "", "`WHY`, for the log and for other admins")
	off.Flags().BoolVar(&everyTenant, "every-tenant", false, "throw it in each tenant that has stored anything")
	lift := o.administer("lift ID", "Remove a switch; what it ended stays ended", cobra.ExactArgs(1),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			lifted, err := s.Authority.Switches().Lift(ctx, owner, args[0])
			return lifted, "lifted " + lifted.ID, err
		})
	list := o.administer("list", "List the switches that stand", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			switches, err := s.Authority.Switches().List(ctx, owner)
			return map[string]any{"switches": switches}, describeSwitches(switches...), err
		})
	return group("switch", "Throw and lift kill switches", off, lift, list)
}

// keepFirst is for a loop in which one tenant's failure must not leave the others running. It warns of each later failure.
func keepFirst(first, next error) error {
	if first != nil && next != nil && next.Error() != first.Error() {
		warn("%s", fault.Words(next))
	}
	return cmp.Or(first, next)
}
