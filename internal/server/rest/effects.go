package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/storage/store"
)

// ByID is the path parameter of most routes.
type ByID struct {
	ID string `path:"id"`
}

type effectQuery struct {
	State    string `query:"state" enum:"requested,authorized,prepared,staged_or_commit_ready,committing,effect_unknown,verified,compensated,escalated,denied,expired,passed,queued"`
	Approval string `query:"approval" enum:"none,required,pending,approved,rejected"`
	ListQuery
}

type effectList struct {
	Effects []api.Effect `json:"effects" nullable:"false"`
	Extent
}

type approval struct {
	ByID
	Body struct {
		Digest string        `json:"digest"`
		Edits  []change.Edit `json:"edits,omitempty" maxItems:"1000"`
	}
}

type readPass struct {
	ByID
	Body struct {
		Digest    string `json:"digest"`
		Remember  bool   `json:"remember,omitempty" doc:"Pass its shape from now on; for an admin"`
		Family    bool   `json:"family,omitempty" doc:"With remember: for every kind of record, as in model.*.read"`
		AfterSave bool   `json:"after_save,omitempty" doc:"With remember: only once, straight after an approved write"`
	}
}

func (a *API) passRead(ctx context.Context, actor identity.Actor, in *readPass) (api.Effect, error) {
	choice := effect.ReadChoice{ID: in.ID, Digest: in.Body.Digest, Widen: in.Body.Family}
	if in.Body.Remember && in.Body.AfterSave {
		choice.Remember = authority.AfterSave
	} else if in.Body.Remember {
		choice.Remember = authority.OnlyReads
	}
	e, err := a.Core.Decisions.Pass(ctx, actor, choice)
	if err != nil {
		return api.Effect{}, err
	}
	return a.Core.Effects.View(e), nil
}

type rejection struct {
	ByID
	Body *struct {
		Reason string `json:"reason,omitempty"`
	}
}

type returnedWrite struct {
	ByID
	Body struct {
		Note string `json:"note" doc:"What the agent should change"`
	}
}

type reconciliation struct {
	ByID
	Body struct {
		Applied bool   `json:"applied"`
		Note    string `json:"note,omitempty"`
	}
}

func view(item inbox.Item, err error) (api.Effect, error) { return item.Effect, err }

type newApproval struct {
	Body struct {
		Effects []approvedWrite `json:"effects" minItems:"1" maxItems:"200" doc:"In the order that they are to be sent"`
	}
}

type approvedWrite struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
}

func (a *API) approveSeveral(ctx context.Context, actor identity.Actor, in *newApproval) (effectList, error) {
	choices := make([]effect.Choice, len(in.Body.Effects))
	for i, w := range in.Body.Effects {
		choices[i] = effect.Choice{ID: w.ID, Digest: w.Digest}
	}
	effects, err := a.Core.Decisions.Approve(ctx, actor, choices...)
	if effects == nil {
		return effectList{}, err
	}
	var list effectList // some may have been sent, so each effect says for itself what became of it
	for _, e := range effects {
		list.Effects = append(list.Effects, a.Core.Effects.View(e))
	}
	return list, nil
}

func (a *API) listEffects(ctx context.Context, actor identity.Actor, in *effectQuery) (effectList, error) {
	filter := store.InboxFilter{States: []string{in.State}, Approvals: []string{in.Approval}, Target: in.Target, Period: in.period(), Limit: in.Limit, Offset: in.Offset}
	page, err := a.Core.Inbox.Find(ctx, actor, filter, in.query())
	list := effectList{[]api.Effect{}, extentOf(page)}
	for _, item := range page.Items {
		list.Effects = append(list.Effects, item.Effect)
	}
	return list, err
}

func (a *API) registerEffects(routes huma.API) {
	route(a, routes, "list_effects", "GET /v1/effects", "List effects, newest first", identity.Read, a.listEffects)
	route(a, routes, "get_effect", "GET /v1/effects/{id}", "Get an effect", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *ByID) (api.Effect, error) {
			return view(a.Core.Inbox.Show(ctx, actor, in.ID))
		})
	route(a, routes, "approve", "POST /v1/effects/{id}/approve", "Approve and submit the write that has this digest", identity.Decide,
		func(ctx context.Context, actor identity.Actor, in *approval) (api.Effect, error) {
			return view(a.Core.Inbox.Approve(ctx, actor, in.ID, in.Body.Digest, in.Body.Edits))
		})
	route(a, routes, "approve_several", "POST /v1/approvals", "Approve several writes, to be sent in order until one fails", identity.Decide, a.approveSeveral)
	route(a, routes, "pass_read", "POST /v1/effects/{id}/read", "Let a held request through as a read", identity.Decide, a.passRead)
	route(a, routes, "reject", "POST /v1/effects/{id}/reject", "Deny an effect and end its session", identity.Decide,
		func(ctx context.Context, actor identity.Actor, in *rejection) (api.Effect, error) {
			reason := ""
			if in.Body != nil {
				reason = in.Body.Reason
			}
			return view(a.Core.Inbox.Reject(ctx, actor, in.ID, reason))
		})
	route(a, routes, "send_back", "POST /v1/effects/{id}/send-back", "Deny a write with a note, and let its agent offer a corrected one", identity.Decide,
		func(ctx context.Context, actor identity.Actor, in *returnedWrite) (api.Effect, error) {
			return view(a.Core.Inbox.SendBack(ctx, actor, in.ID, in.Body.Note))
		})
	route(a, routes, "allow", "POST /v1/effects/{id}/allow", "Let a rejected write or operation id be tried again", identity.Decide,
		func(ctx context.Context, actor identity.Actor, in *ByID) (api.Effect, error) {
			return view(a.Core.Inbox.Allow(ctx, actor, in.ID))
		})
	route(a, routes, "reconcile", "POST /v1/effects/{id}/reconcile", "Settle an unknown or escalated effect", identity.Decide,
		func(ctx context.Context, actor identity.Actor, in *reconciliation) (api.Effect, error) {
			return view(a.Core.Inbox.Reconcile(ctx, actor, in.ID, in.Body.Applied, in.Body.Note))
		})
	route(a, routes, "get_receipt", "GET /v1/effects/{id}/receipt", "Get the signed receipt of a sent effect", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *ByID) (*effect.Receipt, error) {
			return a.Core.Effects.Receipt(ctx, actor, in.ID)
		})
}
