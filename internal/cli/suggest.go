package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/suggest"
	"interlock/internal/timeline"
)

func (o *options) suggestCommand() *cobra.Command {
	return &cobra.Command{
		Use: "suggest SESSION", Short: "Draft operations and rules from what an ad hoc session did, for a person to review", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
			events, err := s.newEngine(&policy.Policy{}).Trail(cmd.Context(), identity.Owner(o.tenant), args[0], 0, timeline.MaxRecords)
			if err != nil {
				return err
			}
			draft, err := suggest.Draft(events)
			if err != nil {
				return err
			}
			if o.json {
				return printJSON(map[string]string{"policy": draft})
			}
			say("%s", strings.TrimSpace(draft))
			return nil
		},
	}
}
