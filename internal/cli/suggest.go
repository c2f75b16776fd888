package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/agent/suggest"
	"interlock/internal/core/identity"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/audit"
)

func suggestCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "suggest SESSION", Short: "Draft operations and rules from what an ad hoc session did, for a person to review", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return printDraft(cmd.Context(), o, args[0], "policy", suggest.Draft)
		},
	}
}

// printDraft prints what draft makes of a session's trail; with --json, as the member name.
func printDraft(ctx context.Context, o *options, session, name string, draft func([]audit.Event) (string, error)) error {
	s, err := o.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	events, err := s.Core(nil).Oversight.Trail(ctx, identity.Owner(o.tenant), session, 0, timeline.MaxRecords)
	if err != nil {
		return err
	}
	text, err := draft(events)
	if err != nil {
		return err
	}
	if o.json {
		return printJSON(map[string]string{name: text})
	}
	say("%s", strings.TrimSpace(text))
	return nil
}
