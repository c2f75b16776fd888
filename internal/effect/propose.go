package effect

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/store"
	"interlock/internal/wire"
)

func (en *Engine) begin(scope Scope) *Effect {
	return &Effect{tenant: scope.Actor.Tenant, Detail: Detail{Scope: scope}, Effect: store.Effect{
		ID: store.NewID("f"), SessionID: scope.Session, State: Requested, Approval: ApprovalRequired,
		Sent: SentNo, Readback: ReadbackNone, CreatedAt: en.now().UnixMilli(),
	}}
}

// Prepare begins a declared operation. For an id that is live or spent, it returns the effect that has it.
func (en *Engine) Prepare(ctx context.Context, scope Scope, op *policy.Operation, id string, params policy.Params) (*Effect, error) {
	if strings.TrimSpace(id) == "" || len(id) > 200 {
		return nil, fault.New(fault.InvalidAction, "operation_id must be 1 to 200 bytes").
			Next("Give the same id each time that you mean the same change, such as its order number.")
	}
	if err := op.Validate(params); err != nil {
		return nil, err
	}
	e := en.begin(scope)
	e.Operation, e.OperationID, e.Params = op.Name(), id, params
	if op.Unattended() {
		e.Approval = ApprovalNone
	}
	if op.Readback != nil {
		if _, err := en.Sources.For(en.Policy.Targets[scope.Target], op.Readback, params); err != nil {
			return nil, err
		}
		e.Postcondition = strings.Join(strings.Fields(op.Readback.Expect), " ")
	}
	err := en.write(ctx, e.tenant, func(tx *store.Tx) error {
		if err := en.CheckSession(tx, scope.Session); err != nil {
			return err
		}
		holder, err := en.claim(tx, e, claimOperation, scope.Target, op.Name(), id)
		if err != nil {
			return err
		}
		if holder != e.ID {
			e, err = en.load(tx, holder)
			return err
		}
		return en.move(tx, e, "prepared", audit.Fields{"operation": e.Operation, "operation_id": id, "params": params}, toPrepared...)
	})
	if err != nil {
		return nil, err
	}
	if !e.Erased() && e.Scope.Actor.ID != scope.Actor.ID && reflect.DeepEqual(e.Params, params) {
		e.Write, e.Sending, e.Explanation = nil, nil, "Another agent prepared it."
	}
	if !e.Erased() && len(params)+len(e.Params) > 0 && !reflect.DeepEqual(e.Params, params) {
		return nil, fault.New(fault.Conflict, "operation_id %q belongs to effect %s, which has other params", id, e.ID).
			Next("Repeat the same params, or use a new id for a different change.")
	}
	return e, nil
}

func (en *Engine) claim(tx *store.Tx, e *Effect, kind string, parts ...string) (holder string, err error) {
	key, err := en.Keys.Hash(tx, append([]string{kind}, parts...)...)
	if err != nil {
		return "", err
	}
	return tx.Claim(kind, key, e.ID)
}

// claimWrite refuses a write while an identical one is unresolved.
func (en *Engine) claimWrite(tx *store.Tx, e *Effect, c change.Change) error {
	holder, err := en.claim(tx, e, claimWrite, c.Method, c.Origin, c.Path, c.Content)
	if err != nil || holder == e.ID {
		return err
	}
	return fault.New(fault.Duplicate, "the same write was sent as effect %s, and its outcome is not yet known", holder).
		Next("Do not repeat it. Read that effect back, or have a person say whether it worked: %s/effects/%s", en.ConsoleURL, holder)
}

// Propose stores a caught write, as an ad hoc effect or as the write of a
// prepared one, and sends it when it may. The engine owns p from here on.
func (en *Engine) Propose(ctx context.Context, scope Scope, prepared *Effect, p change.Proposal) (*Effect, error) {
	e, c := en.begin(scope), p.Change()
	err := en.write(ctx, e.tenant, func(tx *store.Tx) (err error) {
		if err := en.CheckSession(tx, scope.Session); err != nil {
			return err
		}
		path := append(slices.Clone(toPrepared), Staged)
		if prepared != nil {
			path = []State{Staged}
			e, err = en.loadMatching(tx, prepared.ID, c)
		} else if err = en.claimWrite(tx, e, c); err == nil {
			err = tx.Release(e.ID, claimWrite) // it is taken for good at the send
		}
		if err != nil {
			return err
		}
		if e.RouteKey, err = en.Keys.Hash(tx, "route", c.Summary()); err != nil {
			return err
		}
		e.Write = &Write{ID: store.NewID("w"), Summary: c.Summary(), Digest: c.Digest, Fields: c.Shown()}
		if prepared == nil && !c.Local {
			if e.Write.Warning, err = en.nearCopy(tx, e); err != nil {
				return err
			}
		}
		e.Write.Warning = strings.TrimSpace(c.Warning + " " + e.Write.Warning)
		return en.move(tx, e, "staged", audit.Fields{"write": e.Write}, path...)
	})
	if err != nil {
		p.Drop()
		return nil, err
	}
	en.background("sending", func(ctx context.Context) error { return en.watch(ctx, e, p) })
	return e, nil
}

func (en *Engine) loadMatching(tx *store.Tx, id string, c change.Change) (*Effect, error) {
	e, err := en.load(tx, id)
	if err != nil {
		return nil, err
	}
	_, op, err := en.operation(e)
	if err != nil {
		return nil, err
	}
	return e, op.Match(c, e.Params)
}

// nearCopy warns of a recent write to the same place that had most of the same values.
func (en *Engine) nearCopy(tx *store.Tx, e *Effect) (string, error) {
	recent, err := en.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, States: []State{Committing, Unknown, Escalated, Verified}, Limit: 5})
	if err != nil {
		return "", err
	}
	telling := slices.DeleteFunc(slices.Clone(e.Write.Fields), func(f change.Field) bool {
		return f.Hidden || f.Value == "" || wire.IsAntiForgery(f.Name)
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
		return en.finish(tx, e, Denied, string(cause.Code), cause.Message)
	})
}
