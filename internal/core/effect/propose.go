package effect

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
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
		ID: store.NewID("w"), Summary: c.Summary(), Origin: c.Origin, At: en.now().UnixMilli(), Digest: c.Digest, Fixed: c.Title != "",
		Screenshot: caught.Screenshot, Fingerprint: caught.From.Fingerprint(), Form: caught.From.Form, ByHand: caught.ByHand,
	}
	if e.Write.Fields, e.Write.Whole, err = en.storeFields(tx, scope.Session, c.Shown()); err != nil {
		return nil, err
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
	if mayHaveTwin(e, c) {
		if err := en.findTwin(tx, e, c); err != nil {
			return nil, err
		}
	}
	e.Write.Warning = strings.TrimSpace(c.Warning + " " + e.Write.Warning)
	return e, en.move(tx, e, "staged", audit.Fields{"write": e.Write, "page": caught.From.Path}, path...)
}
