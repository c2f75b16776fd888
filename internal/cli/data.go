package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/effect"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/timeline"
)

func (o *options) exportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "export [SESSION...]", Short: "Print the actions of some sessions, or of all, oldest first",
		RunE: func(cmd *cobra.Command, sessions []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
			if len(sessions) == 0 {
				if sessions, err = s.db.Read(cmd.Context(), o.tenant).SessionIDs(); err != nil {
					return err
				}
			}
			return timeline.Export(cmd.Context(), s.newEngine(&policy.Policy{}), identity.Owner(o.tenant), os.Stdout, format, sessions...)
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "`jsonl` or csv")
	return cmd
}

func (o *options) retentionCommand() *cobra.Command {
	var wanted authority.Retention
	cmd := o.administer("retention", "Show or set how many days each class of data is kept", cobra.NoArgs,
		func(ctx context.Context, en *effect.Engine, owner identity.Actor, _ []string) (any, string, error) {
			r, err := en.Authority.Retention(en.DB.Read(ctx, owner.Tenant))
			if err == nil && wanted != (authority.Retention{}) {
				r, err = en.Authority.SetRetention(ctx, owner, authority.Retention{
					Screenshots: cmp.Or(wanted.Screenshots, r.Screenshots), Downloads: cmp.Or(wanted.Downloads, r.Downloads), Records: cmp.Or(wanted.Records, r.Records),
				})
			}
			return r, fmt.Sprintf("screenshots %d days, downloads %d, records %d", r.Screenshots, r.Downloads, r.Records), err
		})
	cmd.Flags().IntVar(&wanted.Screenshots, "screenshots", 0, "keep screenshots for these `DAYS`")
	cmd.Flags().IntVar(&wanted.Downloads, "downloads", 0, "keep downloads for these `DAYS`")
	cmd.Flags().IntVar(&wanted.Records, "records", 0, "keep the content of audit records for these `DAYS`")
	return cmd
}

func (o *options) masterKeyCommand() *cobra.Command {
	return group("master-key", "Work with the master key", o.administer("rotate", "Replace the master key, while Interlock runs", cobra.NoArgs,
		func(ctx context.Context, en *effect.Engine, owner identity.Actor, _ []string) (any, string, error) {
			retired, err := en.Keys.Rotate(ctx, en.DB)
			if err == nil {
				err = en.Log.Record(ctx, owner.Tenant, audit.Entry{Kind: "master_key.rotated", Content: audit.Fields{"by": owner}})
			}
			return map[string]string{"retired": retired}, "rotated; the old key is in " + retired + ", which only earlier backups need", err
		}))
}
