package effect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/change"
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
		ID: store.NewID("w"), Summary: c.Summary(), Origin: c.Origin, At: en.now().UnixMilli(), Digest: c.Digest, Fields: c.Shown(), Fixed: c.Title != "",
		Screenshot: caught.Screenshot, Fingerprint: caught.From.Fingerprint(), Form: caught.From.Form, ByHand: caught.ByHand,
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
