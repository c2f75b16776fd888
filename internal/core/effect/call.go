package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// IsCall reports whether the effect was asked for by its parameters alone. Its Write then has those as its fields, and they are what is approved.
func (e *Effect) IsCall() bool { return e.Replay != nil && e.Replay.Call }

// Call queues an operation, for a player to make from its steps. For an id that is live or spent, it returns the effect that has it.
// The scope's session is opened and ended at once: it has no sandbox, and only gives the effect its trail and its key.
func (p *Proposals) Call(ctx context.Context, scope authority.Scope, target *policy.Target, op *policy.Operation, row api.Row) (*Effect, error) {
	if err := target.CheckCalling(op); err != nil {
		return nil, err
	}
	r := p.records
	open := func(tx *store.Tx) error { return p.sessions.MarkOpened(tx, scope, target, r.now()) }
	return p.prepare(ctx, scope, op, row, open, func(tx *store.Tx, e *Effect) (err error) {
		e.Write, e.Replay, e.Committed = callAsWrite(target, op, e.Params), &Replay{Call: true}, true
		e.Write.At = r.now().UnixMilli()
		if e.RouteKey, err = r.keys.Hash(tx, true, "route", e.Write.Summary); err != nil {
			return err
		}
		if e.Approval == api.ApprovalRequired {
			e.Approval = api.ApprovalPending
			r.alert(tx, e, "approval", "is waiting for approval")
		}
		if err := r.move(tx, e, Event{Name: "staged", Write: e.Write}, api.Staged); err != nil {
			return err
		}
		if err := r.enqueue(tx, e); err != nil {
			return err
		}
		return p.sessions.MarkEnded(tx, scope.Session, api.Ending{Reason: "done", Detail: "it only queued " + op.Name()})
	})
}

// callAsWrite lays parameters out as a write's fields, in the order that the steps use them.
func callAsWrite(target *policy.Target, op *policy.Operation, params policy.Params) *Write {
	encoded, _ := json.Marshal(params) // they came from JSON
	w := &Write{
		ID: store.NewID("w"), Kind: change.Request, Summary: params.Fill(op.Request), Origin: strings.TrimSuffix(target.Base(), "/"), Likely: api.LikelyWrite,
		Digest: change.Hash(target.Name(), target.Terms(), op.Name(), op.Saved(), string(encoded)),
	}
	if w.IsNew = op.Screen == nil || op.Screen.Subject == ""; !w.IsNew {
		w.Subject.Record = params.Fill(op.Screen.Subject)
	}
	for i, name := range op.InOrder(slices.Sorted(maps.Keys(params))) {
		title, _ := op.Params[name]["title"].(string)
		f := change.Field{ID: fmt.Sprint("p", i+1), Name: name, Label: cmp.Or(title, name), Value: params.Text(name), In: change.InBody, Typed: true, Changed: true}
		f.ReadOnly = op.Params[name] == nil || slices.Contains(op.Files(), name) // a file is approved with its digest
		w.Fields, w.Changes = append(w.Fields, f), append(w.Changes, api.Change{Label: f.Label, After: f.Value, Field: f.ID})
	}
	return w
}

// approvedParams returns a call's parameters with its approver's edits.
func (e *Effect) approvedParams(op *policy.Operation) (policy.Params, error) {
	params := maps.Clone(e.Params)
	if !e.IsCall() || e.Decision == nil || len(e.Decision.Edits) == 0 {
		return params, nil
	}
	for _, edit := range e.Decision.Edits {
		name := edit.Add
		if at := slices.IndexFunc(e.Write.Fields, func(f change.Field) bool { return f.ID == edit.Field }); at >= 0 {
			name = e.Write.Fields[at].Name
		}
		text, isScalar := edit.Text()
		if op.Params[name] == nil || slices.Contains(op.Files(), name) || !isScalar && !edit.Remove {
			return nil, fault.New(fault.InvalidInput, "an edit names no parameter that can be changed").Next("Nothing was sent. Correct the edit and approve again.")
		}
		if params[name] = op.Typed(name, text); edit.Remove {
			delete(params, name)
		}
	}
	params = op.WithDefaults(params)
	if err := op.Validate(params); err != nil {
		return nil, fault.New(fault.InvalidInput, "with that edit, %v", err).Next("Nothing was sent. Correct the edit and approve again.")
	}
	return params, nil
}

// sendingOfCall matches a write that a call's steps have made against what was approved.
func sendingOfCall(e *Effect, op *policy.Operation, c change.Change) (*Sending, error) {
	params, err := e.approvedParams(op)
	if err != nil {
		return nil, err
	}
	if e.Approval == api.ApprovalNone && (policy.SensitivityOf(c) != "" || !op.Unattended()) {
		return nil, fault.New(fault.NeedsPerson, "its write is one that always needs a person").Next("Nothing was sent. Prepare it in a session, and play it.")
	}
	return &Sending{Params: params, Digest: c.Digest, Replayed: c.Digest, Fields: c.Shown()}, op.Match(c, params)
}

// Operation returns that of a write which has been taken up, and its parameters as they were approved.
func (l *Line) Operation(ctx context.Context, e *Effect) (*policy.Operation, policy.Params, error) {
	r := l.queue.records
	_, op, err := r.operation(r.read(ctx, e), e)
	if err != nil {
		return nil, nil, err
	}
	params, err := e.approvedParams(op)
	return op, params, err
}

// returnedBy gives the row that a reread found to an operation's caller.
func returnedBy(found api.Reread) map[string]any {
	values := map[string]any{}
	for head, cell := range found.Record {
		values[head] = cell
	}
	return values
}
