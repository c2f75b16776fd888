package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

func retentionCommand(o *options) *cobra.Command {
	var wanted authority.Retention
	var cmd *cobra.Command
	cmd = o.administer("retention", "Show or set how many days each class of data is kept", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			r, err := s.Authority.Retention(ctx, owner.Tenant)
			given := false
			take := func(flag string, days int, into *int) {
				if cmd.Flags().Changed(flag) {
					given, *into = true, days
				}
			}
			take("screenshots", wanted.Screenshots, &r.Screenshots)
			take("downloads", wanted.Downloads, &r.Downloads)
			take("records", wanted.Records, &r.Records)
			if err == nil && given {
				r, err = s.Authority.SetRetention(ctx, owner, r)
			}
			return r, fmt.Sprintf("screenshots %d days, downloads %d, records %d", r.Screenshots, r.Downloads, r.Records), err
		})
	cmd.Flags().IntVar(&wanted.Screenshots, "screenshots", 0, "keep screenshots for these `DAYS`")
	cmd.Flags().IntVar(&wanted.Downloads, "downloads", 0, "keep downloads for these `DAYS`")
	cmd.Flags().IntVar(&wanted.Records, "records", 0, "keep the content of audit records for these `DAYS`")
	return cmd
}
