package effect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/readback"
	"interlock/internal/store"
	"interlock/internal/wire"
)

// A Caught is a write that a session holds.
type Caught struct {
	change.Proposal
	// From is the screen that it was made from.
	From       policy.Sight
	Screenshot string
	ByHand     *identity.Actor

	looked readback.Rows // its records at the source, when a person was first shown it
}

// Propose stores a caught write, as an ad hoc effect or as the write of a
// prepared one, and sends it when it may. The engine owns the proposal from here on.
func (en *Engine) Propose(ctx context.Context, scope Scope, prepared *Effect, caught Caught) (e *Effect, err error) {
	if prepared != nil {
		caught.looked, err = en.vet(ctx, prepared, caught)
	}
	if err == nil {
		err = en.write(ctx, scope.Actor.Tenant, func(tx *store.Tx) (err error) {
			e, err = en.stage(tx, scope, prepared, caught)
			return err
		})
	}
	if err != nil {
		caught.Drop()
		return nil, err
	}
	en.background("sending", func(ctx context.Context) error { return en.watch(ctx, e, caught) })
	return e, nil
}

func (en *Engine) stage(tx *store.Tx, scope Scope, prepared *Effect, caught Caught) (e *Effect, err error) {
	if err := en.CheckSession(tx, scope.Session); err != nil {
		return nil, err
	}
	e, c, path := en.begin(scope), caught.Change(), append(slices.Clone(toPrepared), Staged)
	if prepared != nil {
		path = []State{Staged}
		e, err = en.load(tx, prepared.ID)
	} else {
		err = en.checkWrite(tx, e, c)
	}
	if err != nil {
		return nil, err
	}
	if e.RouteKey, err = en.Keys.Hash(tx, true, "route", c.Summary()); err != nil {
		return nil, err
	}
	e.Write = &Write{
		ID: store.NewID("w"), Summary: c.Summary(), Origin: c.Origin, At: en.now().UnixMilli(), Screenshot: caught.Screenshot, Digest: c.Digest, Fields: c.Shown(), Fingerprint: caught.From.Fingerprint(), Form: caught.From.Form,
		ByHand: caught.ByHand, Fixed: c.Title != "",
	}
	if c.Witness != nil {
		e.Postcondition, e.Compensates = c.Witness.Expect, c.Undoes
	}
	if err := en.Authority.Permit(tx, scope, e.need()); err != nil {
		return nil, err
	}
	if err := en.checkNotRejected(tx, e); err != nil {
		return nil, err
	}
	if e.Approval == ApprovalNone {
		if class := policy.SensitivityOf(c); class != "" {
			e.Approval, e.Write.Warning = ApprovalRequired, "It is "+class.Words()+", which always needs a person."
		}
	}
	if prepared == nil && !c.Local && c.Witness == nil {
		if e.Write.Warning, err = en.nearCopy(tx, e); err != nil {
			return nil, err
		}
	}
	e.Write.Warning = strings.TrimSpace(c.Warning + " " + e.Write.Warning)
	return e, en.move(tx, e, "staged", audit.Fields{"write": e.Write, "page": caught.From.Path}, path...)
}

// nearCopy warns of a recent write to the same place that had most of the same values.
func (en *Engine) nearCopy(tx *store.Tx, e *Effect) (string, error) {
	recent, err := en.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, States: []State{Committing, Unknown, Escalated, Verified}, Limit: 5})
	if err != nil {
		return "", err
	}
	telling := slices.DeleteFunc(slices.Clone(e.Write.Fields), func(f change.Field) bool {
		return f.Hidden || f.In == change.InContext || f.Value == "" || wire.IsAntiForgery(f.Name)
	})
	for _, earlier := range recent {
		values := map[[2]string]bool{}
		for _, f := range en.View(earlier).Fields {
			values[[2]string{f.Name, f.Value}] = true
		}
		same := 0
		for _, f := range telling {
			if values[[2]string{f.Name, f.Value}] {
				same++
			}
		}
		if 2*same >= len(telling) {
			return fmt.Sprintf("A write much like this one was already sent, as effect %s (%s).", earlier.ID, earlier.State), nil
		}
	}
	return "", nil
}

// Earlier returns the fields of the last write that was sent to the same place before this one, if any.
func (en *Engine) Earlier(ctx context.Context, person identity.Actor, e *Effect) ([]change.Field, error) {
	sent, err := en.List(ctx, person, store.EffectFilter{RouteKey: cmp.Or(e.RouteKey, "none"), States: []State{Unknown, Verified}, Limit: 5})
	for _, earlier := range sent {
		if earlier.CreatedAt < e.CreatedAt {
			return en.View(earlier).Fields, nil
		}
	}
	return nil, err
}

// Supersede gives up a held write because the agent has moved on. A declared
// operation stays prepared. It fails if the write has been asked for or approved.
func (en *Engine) Supersede(ctx context.Context, held *Effect) error {
	_, err := en.update(ctx, held.tenant, held.ID, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.Awaiting():
			return en.Pending(e)
		case e.State != Staged:
			return nil
		case e.Operation == "":
			return en.finish(tx, e, Expired, "superseded", "The agent acted again without committing it.")
		}
		e.Write, e.Obstacle = nil, nil
		return en.move(tx, e, "superseded", nil, Prepared)
	})
	return err
}

// Pending is the fault for acting while e is on its way.
func (en *Engine) Pending(e *Effect) error {
	return fault.New(fault.EffectPending, "effect %s is waiting to be approved or sent", e.ID).
		Next("Wait with readback_target_state, or withdraw it with the discard action.")
}

// Discard withdraws one of a session's effects, if it is unsent.
func (en *Engine) Discard(ctx context.Context, scope Scope, id string) (*Effect, error) {
	return en.update(ctx, scope.Actor.Tenant, id, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.SessionID != scope.Session:
			return notFound(id)
		case e.Unsent():
			return en.finish(tx, e, Expired, "discarded", "The agent withdrew it.")
		case e.Sent != SentNo:
			return fault.New(fault.Conflict, "effect %s has been sent, and cannot be withdrawn", id).Next("Read it back to learn its outcome.")
		}
		return nil
	})
}

// Deny ends a prepared effect whose page or write has drifted. Its id is not spent.
func (en *Engine) Deny(ctx context.Context, prepared *Effect, cause *fault.Error) (*Effect, error) {
	return en.update(ctx, prepared.tenant, prepared.ID, func(tx *store.Tx, e *Effect) error {
		if !e.Unsent() {
			return nil
		}
		return en.deny(tx, e, cause)
	})
}
