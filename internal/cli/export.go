package cli

import (
	"os"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/report/timeline"
)

func exportCommand(o *options) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "export [SESSION...]", Short: "Print the actions of some sessions, or of all, oldest first",
		RunE: func(cmd *cobra.Command, sessions []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			if len(sessions) == 0 {
				if sessions, err = s.DB.Read(cmd.Context(), o.tenant).SessionIDs(); err != nil {
					return err
				}
			}
			return timeline.Export(cmd.Context(), s.Core(nil).Oversight, identity.Owner(o.tenant), os.Stdout, format, sessions...)
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "`jsonl` or csv")
	return cmd
}
