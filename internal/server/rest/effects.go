package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

var (
	readers   = []identity.Role{identity.Approver, identity.Auditor}
	approvers = []identity.Role{identity.Approver}
)

// ByID is the path parameter of most routes.
type ByID struct {
	ID string `path:"id"`
}

type effectQuery struct {
	State  string `query:"state" enum:"requested,authorized,prepared,staged_or_commit_ready,committing,effect_unknown,verified,compensated,escalated,denied,expired"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset int    `query:"offset" minimum:"0"`
}

type effectList struct {
	Effects []effect.View `json:"effects" nullable:"false"`
	Total   int           `json:"total,omitempty" doc:"How many there are on all pages, if any"`
}

type approval struct {
	ByID
	Body struct {
		Digest string        `json:"digest"`
		Edits  []change.Edit `json:"edits,omitempty" maxItems:"1000"`
	}
}

type rejection struct {
	ByID
	Body *struct {
		Reason string `json:"reason,omitempty"`
	}
}

type reconciliation struct {
	ByID
	Body struct {
		Applied bool   `json:"applied"`
		Note    string `json:"note,omitempty"`
	}
}

func (a *API) view(e *effect.Effect, err error) (effect.View, error) {
	if err != nil {
		return effect.View{}, err
	}
	return a.Engine.View(e), nil
}

func (a *API) listEffects(ctx context.Context, actor identity.Actor, in *effectQuery) (effectList, error) {
	filter := store.EffectFilter{Limit: in.Limit, Offset: in.Offset}
	if in.State != "" {
		filter.States = []string{in.State}
	}
	effects, total, err := a.Engine.Page(ctx, actor, filter)
	if err == nil {
		err = a.Engine.NoteReading(ctx, actor, "")
	}
	list := effectList{Effects: []effect.View{}, Total: total}
	for i := 0; i < len(effects) && err == nil; i++ {
		list.Effects = append(list.Effects, a.Engine.View(effects[i]))
	}
	return list, err
}

func (a *API) registerEffects(routes huma.API) {
	route(a, routes, "list_effects", "GET /v1/effects", "List effects, newest first", readers, a.listEffects)
	route(a, routes, "get_effect", "GET /v1/effects/{id}", "Get an effect", readers,
		func(ctx context.Context, actor identity.Actor, in *ByID) (effect.View, error) {
			return a.view(a.Engine.Show(ctx, actor, in.ID))
		})
	route(a, routes, "approve", "POST /v1/effects/{id}/approve", "Approve and submit the write that has this digest", approvers,
		func(ctx context.Context, actor identity.Actor, in *approval) (effect.View, error) {
			return a.view(a.Engine.Approve(ctx, actor, in.ID, in.Body.Digest, in.Body.Edits))
		})
	route(a, routes, "reject", "POST /v1/effects/{id}/reject", "Deny an effect and end its session", approvers,
		func(ctx context.Context, actor identity.Actor, in *rejection) (effect.View, error) {
			reason := ""
			if in.Body != nil {
				reason = in.Body.Reason
			}
			return a.view(a.Engine.Reject(ctx, actor, in.ID, reason))
		})
	route(a, routes, "allow", "POST /v1/effects/{id}/allow", "Let a rejected write or operation id be tried again", approvers,
		func(ctx context.Context, actor identity.Actor, in *ByID) (effect.View, error) {
			return a.view(a.Engine.Allow(ctx, actor, in.ID))
		})
	route(a, routes, "reconcile", "POST /v1/effects/{id}/reconcile", "Settle an unknown or escalated effect", approvers,
		func(ctx context.Context, actor identity.Actor, in *reconciliation) (effect.View, error) {
			return a.view(a.Engine.Reconcile(ctx, actor, in.ID, in.Body.Applied, in.Body.Note))
		})
	route(a, routes, "get_receipt", "GET /v1/effects/{id}/receipt", "Get the signed receipt of a sent effect", readers,
		func(ctx context.Context, actor identity.Actor, in *ByID) (*effect.Receipt, error) {
			return a.Engine.Receipt(ctx, actor, in.ID)
		})
}
