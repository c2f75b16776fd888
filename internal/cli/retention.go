package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"interlock/internal/authority"
	"interlock/internal/effect"
	"interlock/internal/identity"
)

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
