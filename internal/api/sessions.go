package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"interlock/internal/audit"
	"interlock/internal/evidence"
	"interlock/internal/identity"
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

func (a *API) registerSessions(routes huma.API) {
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
