package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// prepare begins a declared operation, or asks a person to approve its parameters ahead. It returns the table that asks, if one waits.
func (w *writes) prepare(ctx context.Context, args api.PrepareArgs, r *api.Result) (*approval.Approval, error) {
	op, err := w.admitOperation(ctx, args.Operation)
	if err != nil {
		return nil, err
	}
	row := api.Row{ID: args.OperationID}
	if row.Params, err = WithDigests(w.target, op, args.Params); err != nil {
		return nil, err
	}
	e, err := w.proposals.Find(ctx, w.scope, op.Name(), row)
	var table *approval.Approval
	if err == nil && e == nil && args.Ahead && !w.scope.Unattended(op) {
		table, err = w.tables.Ask(ctx, w.scope, op, []api.Row{row})
	}
	if err == nil && e == nil && (table == nil || table.State == api.Authorized) {
		e, err = w.proposals.Prepare(ctx, w.scope, op, row)
	}
	if err != nil {
		return nil, err
	}
	w.operation.name = op.Name()
	w.operation.activate(nil)
	switch {
	case e == nil:
		r.Effect = new(w.tables.View(table))
		return table, nil
	case e.SessionID == w.scope.Session && e.State == api.Prepared:
		w.operation.activate(e)
	case e.SessionID != w.scope.Session && e.Unsent():
		w.tell("other_session", "that id is in use in session "+e.SessionID+"; carry on there, or close it and prepare again")
	}
	w.report(r, e)
	return nil, nil
}

// admitOperation returns the operation of that name, if this session may prepare it.
func (w *writes) admitOperation(ctx context.Context, name string) (*policy.Operation, error) {
	target, err := w.saved.Extend(ctx, w.target)
	if err != nil {
		return nil, err
	}
	op, err := target.Operation(name)
	if err != nil {
		return nil, err
	}
	if w.operation.use(op); w.scope.Level < policy.Write {
		return nil, w.target.AllowAction("play")
	}
	if err := w.recorder.permit(ctx, authority.Need{Operation: new(op.Name())}); err != nil {
		return nil, err
	}
	if earlier := w.operation.name; earlier != "" && !w.target.Related(earlier, op.Name()) {
		return nil, fault.New(fault.Conflict, "this session is for %s", earlier).Next("Open another session for %s.", op.Name())
	}
	return op, nil
}

// matchDeclared gives each prepared effect the write that matches it, and refuses all other writes.
func (w *writes) matchDeclared(ctx context.Context, caught []change.Proposal, r *api.Result) (refusals []error) {
	open, err := w.proposals.Open(ctx, w.scope)
	if err != nil {
		refusals = append(refusals, err)
	}
	playing := w.operation.playing
	prepared := slices.DeleteFunc(open, func(e *effect.Effect) bool { return e.State != api.Prepared || playing != "" && e.ID != playing })
	matched := false
	for _, e := range prepared {
		matches := slices.DeleteFunc(slices.Clone(caught), func(p change.Proposal) bool { return w.operation.of(e).Match(p.Change(), e.Params) != nil })
		if len(matches) == 0 {
			continue
		}
		matched = true
		err := w.operation.checkConfirmed(e)
		if len(matches) > 1 && e.Unattended() {
			err = madeSeveralTimes(len(matches))
		}
		if err == nil {
			caught = slices.DeleteFunc(caught, func(p change.Proposal) bool { return p == matches[0] })
			err = w.propose(ctx, e, matches[0])
		}
		if effect.IsFinal(err) {
			err = w.deny(ctx, e, r, err)
		}
		refusals = append(refusals, err)
	}
	if matched {
		prepared = nil
	}
	return w.refuseUnmatched(ctx, caught, prepared, r, refusals)
}

// refuseUnmatched drops writes that match no operation. The first that goes to a prepared effect's address is that effect's drift, and leads the refusals.
func (w *writes) refuseUnmatched(ctx context.Context, caught []change.Proposal, prepared []*effect.Effect, r *api.Result, refusals []error) []error {
	slices.Reverse(prepared) // the newest first
	for _, p := range caught {
		p.Drop()
		c := p.Change()
		summary := fault.Clip(c.Summary(), 200)
		if c.Likely == api.LikelyRead {
			w.questions.ask(ctx, shape.Of(c).Seen(c.Likely, false))
		}
		meant := slices.IndexFunc(prepared, func(e *effect.Effect) bool { return w.operation.of(e).Routes(c) })
		switch {
		case c.Late: // as an autosave is, which is no sign that the page has changed
			w.tell("write_dropped", summary+" came late, is not the write of a prepared operation, and was dropped")
		case meant >= 0:
			e := prepared[meant]
			refusals, prepared = slices.Insert(refusals, 0, w.deny(ctx, e, r, w.operation.of(e).Match(c, e.Params))), nil
		default:
			undeclared := fault.New(fault.Drift, "%s is not the write of a prepared operation, and was not sent", summary).
				Next("On %s, every write needs prepare_interface_action first. If the page makes this one by itself, the policy needs a rule for it.", w.target.Name())
			undeclared.Drift = []fault.Difference{{Kind: fault.OfRequest, Seen: summary}}
			refusals = append(refusals, undeclared)
		}
	}
	return refusals
}

// deny ends a prepared effect, and returns the cause.
func (w *writes) deny(ctx context.Context, e *effect.Effect, r *api.Result, cause error) error {
	denied, err := w.proposals.Deny(ctx, e, w.redacted(cause))
	if err != nil {
		return errors.Join(cause, err)
	}
	w.operation.activate(nil)
	w.report(r, denied)
	return cause
}

func madeSeveralTimes(count int) error {
	return fault.Drifted("with no person to choose, the page must make its write exactly once",
		fault.Difference{Kind: fault.OfRequest, Expected: "made once", Seen: fmt.Sprintf("made %d times", count)})
}
