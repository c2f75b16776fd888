package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/agent/suggest"
	"interlock/internal/agent/teach"
	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/audit"
)

func suggestCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "suggest SESSION", Short: "Draft operations and rules from what an ad hoc session did, for a person to review", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return printDraft(cmd.Context(), o, args[0], "policy", func(c *core.Core, events []audit.Event) (string, error) {
				return draftPolicy(cmd.Context(), c, identity.Owner(o.tenant), args[0], events)
			})
		},
	}
}

func draftPolicy(ctx context.Context, c *core.Core, owner identity.Actor, session string, events []audit.Event) (string, error) {
	effects, err := teach.EffectsOf(ctx, c, owner, session)
	if err != nil {
		return "", err
	} else if len(effects) == 0 {
		return suggest.Draft(events, nil, nil, "")
	}
	admission, login, err := teach.AdmissionAndLogin(ctx, c.Authority, owner.Tenant, effects[0].Scope.Target, effects[0].Scope.Base)
	if err != nil {
		return "", err
	}
	return suggest.Draft(events, effects, admission, login)
}

// printDraft prints what draft makes of a session's trail; with --json, as the member name.
func printDraft(ctx context.Context, o *options, session, name string, draft func(*core.Core, []audit.Event) (string, error)) error {
	s, err := o.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	c := s.Core(nil)
	events, err := c.Oversight.Trail(ctx, identity.Owner(o.tenant), session, 0, timeline.MaxRecords)
	if err != nil {
		return err
	}
	text, err := draft(c, events)
	if err != nil {
		return err
	}
	if o.json {
		return printJSON(map[string]string{name: text})
	}
	say("%s", strings.TrimSpace(text))
	return nil
}
