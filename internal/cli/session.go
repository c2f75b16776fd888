package cli

import (
	"context"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/storage/store"
)

const listedSessions = 1000

func describeSessions(sessions ...api.Session) string {
	return table(sessions, "there are no such sessions", "ID\tTARGET\tOPENED\tSTATE\tREASON\tDETAIL", func(s api.Session) []string {
		reason, detail := "", ""
		if s.Paused != nil {
			reason, detail = s.Paused.Reason, s.Paused.Detail
		} else if s.Ended != nil {
			reason, detail = s.Ended.Reason, s.Ended.Detail
		}
		return []string{s.ID, s.Target, s.OpenedAt, s.State, reason, detail}
	})
}

func sessionCommand(o *options) *cobra.Command {
	var all bool
	list := o.administer("list", "List the live sessions, newest first", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			filter := store.SessionFilter{State: "live", Limit: listedSessions}
			if all {
				filter.State = ""
			}
			sessions, _, err := s.Oversight.Page(ctx, owner, filter)
			return map[string]any{"sessions": sessions}, describeSessions(sessions...), err
		})
	list.Flags().BoolVar(&all, "all", false, "list those that have ended too")
	control := func(verb, short string, do func(*oversight.Sessions, context.Context, identity.Actor, string, string) (api.Session, error)) *cobra.Command {
		var reason string
		cmd := o.administer(verb+" ID", short, cobra.ExactArgs(1), func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			session, err := do(s.Oversight, ctx, owner, args[0], reason)
			return session, describeSessions(session), err
		})
		cmd.Flags().StringVar(&reason, "reason", "", "`WHY`, for the log")
		return cmd
	}
	return group("session", "List, pause, resume and stop sessions, and get their files", list, filesCommand(o), saveCommand(o),
		control("pause", "Keep a session from acting until it is resumed", (*oversight.Sessions).Pause),
		control("resume", "Let a paused session act again", (*oversight.Sessions).Resume),
		control("stop", "End a session; what it has not sent is dropped", (*oversight.Sessions).Stop))
}
