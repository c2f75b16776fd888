package cli

import (
	"context"

	"github.com/spf13/cobra"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

const listedSessions = 1000

func describeSessions(sessions ...effect.SessionView) string {
	return table(sessions, "there are no such sessions", "ID\tTARGET\tOPENED\tSTATE\tREASON\tDETAIL", func(s effect.SessionView) []string {
		reason, detail := "", ""
		if s.Paused != nil {
			reason, detail = s.Paused.Reason, s.Paused.Detail
		} else if s.Ended != nil {
			reason, detail = s.Ended.Reason, s.Ended.Detail
		}
		return []string{s.ID, s.Target, s.OpenedAt, s.State, reason, detail}
	})
}

func (o *options) sessionCommand() *cobra.Command {
	var all bool
	list := o.administer("list", "List the live sessions, newest first", cobra.NoArgs,
		func(ctx context.Context, en *effect.Engine, owner identity.Actor, _ []string) (any, string, error) {
			filter := store.SessionFilter{State: "live", Limit: listedSessions}
			if all {
				filter.State = ""
			}
			sessions, err := en.Sessions(ctx, owner, filter)
			return map[string]any{"sessions": sessions}, describeSessions(sessions...), err
		})
	list.Flags().BoolVar(&all, "all", false, "list those that have ended too")
	order := func(verb, short string, do func(*effect.Engine, context.Context, identity.Actor, string, string) (effect.SessionView, error)) *cobra.Command {
		var reason string
		cmd := o.administer(verb+" ID", short, cobra.ExactArgs(1), func(ctx context.Context, en *effect.Engine, owner identity.Actor, args []string) (any, string, error) {
			session, err := do(en, ctx, owner, args[0], reason)
			return session, describeSessions(session), err
		})
		cmd.Flags().StringVar(&reason, "reason", "", "`WHY`, for the log")
		return cmd
	}
	return group("session", "List, pause, resume and stop sessions", list,
		order("pause", "Keep a session from acting until it is resumed", (*effect.Engine).Pause),
		order("resume", "Let a paused session act again", (*effect.Engine).Resume),
		order("stop", "End a session; what it has not sent is dropped", (*effect.Engine).Stop))
}
