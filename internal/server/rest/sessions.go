package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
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
	State string `query:"state" enum:"live,running,paused,ended"`
	ListQuery
}

type sessionList struct {
	Sessions []api.Session `json:"sessions" nullable:"false"`
	Extent
}

type sessionOrder struct {
	ByID
	Body *struct {
		Reason string `json:"reason,omitempty"`
	}
}

func (a *API) registerSessions(routes huma.API) {
	route(a, routes, "list_sessions", "GET /v1/sessions", "List sessions, newest first", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *sessionQuery) (sessionList, error) {
			filter := store.SessionFilter{State: in.State, Target: in.Target, Period: in.period(), Limit: in.Limit, Offset: in.Offset}
			page, err := a.Core.Oversight.Find(ctx, actor, filter, in.query())
			return sessionList{append([]api.Session{}, page.Items...), extentOf(page)}, err
		})
	route(a, routes, "get_session", "GET /v1/sessions/{id}", "Get a session", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *ByID) (api.Session, error) {
			return a.Core.Oversight.Get(ctx, actor, in.ID)
		})
	control := func(verb, summary string, do func(context.Context, identity.Actor, string, string) (api.Session, error)) {
		route(a, routes, verb+"_session", "POST /v1/sessions/{id}/"+verb, summary, identity.Decide,
			func(ctx context.Context, actor identity.Actor, in *sessionOrder) (api.Session, error) {
				if in.Body == nil {
					return do(ctx, actor, in.ID, "")
				}
				return do(ctx, actor, in.ID, in.Body.Reason)
			})
	}
	control("pause", "Keep a session from acting until it is resumed", a.Core.Oversight.Pause)
	control("resume", "Let a paused session act again", a.Core.Oversight.Resume)
	control("stop", "End a session", a.Core.Oversight.Stop)
	route(a, routes, "list_events", "GET /v1/sessions/{id}/events", "Read a session's audit records", identity.Audit,
		func(ctx context.Context, actor identity.Actor, in *trailQuery) (trail, error) {
			events, err := a.Core.Oversight.Trail(ctx, actor, in.ID, in.From, in.Limit)
			return trail{events}, err
		})
	route(a, routes, "get_evidence", "GET /v1/sessions/{id}/evidence/{handle}", "Get a screenshot or a download", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *evidencePath) (evidenceReply, error) {
			item, data, err := a.Core.Oversight.Evidence(ctx, actor, in.ID, in.Handle)
			return evidenceReply{item, data}, err
		})
	route(a, routes, "erase", "POST /v1/sessions/{id}/erase", "End a session and destroy its content", identity.EraseOwn,
		func(ctx context.Context, actor identity.Actor, in *ByID) (erasure, error) {
			return erasure{in.ID}, a.Core.Retention.Erase(ctx, actor, in.ID)
		})
}

type evidencePath struct {
	ByID
	Handle string `path:"handle"`
}

type evidenceReply struct {
	api.Evidence
	Data []byte `json:"data"`
}
