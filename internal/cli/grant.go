package cli

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

func grantCommand(o *options) *cobra.Command {
	var plan string
	var life time.Duration
	cmd := o.administer("grant SESSION", "Give a session level 4, and watch it; the grant lapses when you stop watching", cobra.ExactArgs(1),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			if plan != "" {
				if _, err := s.Authority.Grants().Give(ctx, owner, args[0], plan, life); err != nil {
					return nil, "", err
				}
			}
			return map[string]bool{"watching": false}, "no longer watching", watch(ctx, s, owner, args[0])
		})
	cmd.Flags().StringVar(&plan, "rollback", "", "the `PLAN` for undoing what the session does; leave it out to resume watching")
	cmd.Flags().DurationVar(&life, "time", authority.MaxGrant, "how long it lasts")
	return cmd
}

// watch prints a session's records as they come, and keeps its grant in force meanwhile.
func watch(ctx context.Context, s openStore, person identity.Actor, session string) error {
	for from, begun := int64(0), false; ; begun = true {
		if _, err := s.Authority.Grants().Watch(ctx, person, session); begun && fault.Is(err, fault.NotFound) {
			return nil
		} else if err != nil {
			return err
		}
		events, err := s.Log.Events(context.WithoutCancel(ctx), person.Tenant, session, from, 1000)
		if err != nil {
			return err
		}
		for _, e := range events {
			content, _ := json.Marshal(e.Content) // it came from JSON
			warn("%s %s %s", e.Time, e.Kind, fault.Clip(string(content), 300))
			from = e.Seq + 1
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}
}
