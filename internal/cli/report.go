package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

func reportCommand(o *options) *cobra.Command {
	var days uint16
	cmd := withPolicy(o.administer("report", "List each target's owners, use, drift rate and retirement trigger", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			reports, err := s.Authority.Report(ctx, owner, int(days))
			var text []string
			for _, r := range reports {
				text = append(text, describeTarget(r))
			}
			return map[string]any{"targets": reports}, cmp.Or(strings.Join(text, "\n"), "no targets; name the policy with --policy"), err
		}))
	cmd.Flags().Uint16Var(&days, "days", 30, "the period to count, in `DAYS`")
	return cmd
}

func describeTarget(r authority.TargetReport) string {
	text := fmt.Sprintf("%s: level %d on %s\n", r.Target, r.Level, strings.Join(r.Origins, ", "))
	for _, o := range r.Added {
		text += fmt.Sprintf("  added    %s by %s, as %s\n", o.Addition, o.By, o.ID)
	}
	text += fmt.Sprintf("  use      in %d days: %d sessions, %d effects, %d verified, %d unresolved; last used %s\n  drift    %d effects, %.1f%%\n",
		r.Days, r.Sessions, r.Effects, r.Verified, r.Unresolved, cmp.Or(r.LastUsed, "never"), r.Drifted, 100*r.DriftRate)
	if a := r.Admission; a != nil {
		return text + fmt.Sprintf("  owners   %s; technical: %s\n  retire   %s (%s)\n", a.Owner, a.TechnicalOwner, a.RetireWhen, a.RetirementOwner)
	}
	return text + "  owners   none: it has no admission record, so a person approves every write\n"
}
