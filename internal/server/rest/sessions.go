package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
)

type trailQuery struct {
	ByID
	From  int64 `query:"from" minimum:"0" doc:"The first seq to return"`
	Limit int   `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
}

type trail struct {
	Events []audit.Event `json:"events" nullable:"false"`
}

type erasure struct {
	Erased string `json:"erased"`
}

type sessionQuery struct {
	State  string `query:"state" enum:"live,running,paused,ended"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset int    `query:"offset" minimum:"0"`
}

type sessionList struct {
	Sessions []effect.SessionView `json:"sessions" nullable:"false"`
	Total    int                  `json:"total,omitempty" doc:"How many there are on all pages, if any"`
}

type sessionOrder struct {
	ByID
	Body *struct {
		Reason string `json:"reason,omitempty"`
	}
}

func (a *API) registerSessions(routes huma.API) {
	route(a, routes, "list_sessions", "GET /v1/sessions", "List sessions, newest first", readers,
		func(ctx context.Context, actor identity.Actor, in *sessionQuery) (sessionList, error) {
			sessions, total, err := a.Engine.SessionPage(ctx, actor, store.SessionFilter{State: in.State, Limit: in.Limit, Offset: in.Offset})
			return sessionList{sessions, total}, err
		})
	route(a, routes, "get_session", "GET /v1/sessions/{id}", "Get a session", readers,
		func(ctx context.Context, actor identity.Actor, in *ByID) (effect.SessionView, error) {
			return a.Engine.Session(ctx, actor, in.ID)
		})
	order := func(verb, summary string, do func(context.Context, identity.Actor, string, string) (effect.SessionView, error)) {
		route(a, routes, verb+"_session", "POST /v1/sessions/{id}/"+verb, summary, approvers,
			func(ctx context.Context, actor identity.Actor, in *sessionOrder) (effect.SessionView, error) {
				if in.Body == nil {
					return do(ctx, actor, in.ID, "")
				}
				return do(ctx, actor, in.ID, in.Body.Reason)
			})
	}
	order("pause", "Keep a session from acting until it is resumed", a.Engine.Pause)
	order("resume", "Let a paused session act again", a.Engine.Resume)
	order("stop", "End a session", a.Engine.Stop)
	route(a, routes, "list_events", "GET /v1/sessions/{id}/events", "Read a session's audit records", auditors,
		func(ctx context.Context, actor identity.Actor, in *trailQuery) (trail, error) {
			events, err := a.Engine.Trail(ctx, actor, in.ID, in.From, in.Limit)
			return trail{events}, err
		})
	route(a, routes, "get_evidence", "GET /v1/sessions/{id}/evidence/{handle}", "Get a screenshot or a download", readers,
		func(ctx context.Context, actor identity.Actor, in *evidencePath) (evidenceReply, error) {
			if err := a.Engine.CheckReach(ctx, actor, in.ID); err != nil {
				return evidenceReply{}, err
			}
			item, data, err := a.Engine.Evidence.Get(ctx, actor, in.ID, in.Handle)
			return evidenceReply{item, data}, err
		})
	route(a, routes, "erase", "POST /v1/sessions/{id}/erase", "End a session and destroy its content", []identity.Role{identity.Admin, identity.User, identity.Approver, identity.Auditor},
		func(ctx context.Context, actor identity.Actor, in *ByID) (erasure, error) {
			return erasure{in.ID}, a.Engine.Erase(ctx, actor, in.ID)
		})
}

type evidencePath struct {
	ByID
	Handle string `path:"handle"`
}

type evidenceReply struct {
	evidence.Item
	Data []byte `json:"data"`
}
