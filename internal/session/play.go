package session

import (
	"cmp"
	"context"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// play runs the steps of a prepared operation, up to its held write.
func (as *actions) play(ctx context.Context, a surface.Action, r *api.Result) error {
	if err := as.writes.dropUncommitted(ctx); err != nil {
		return err
	}
	e, err := as.writes.effects.Get(ctx, as.scope.Actor, a.Effect)
	if err != nil {
		return err
	}
	if e.SessionID != as.scope.Session || e.State != api.Prepared {
		as.writes.report(r, e)
		return fault.New(fault.Conflict, "effect %s is %s, not prepared in this session", e.ID, e.State).Next("Prepare an operation, then play its effect.")
	}
	o := as.operation
	op := o.of(e)
	if len(op.Steps) == 0 {
		return fault.New(fault.UnsupportedAction, "%s declares no steps", e.Operation).Next("Fill in its form yourself.")
	}
	o.playing, o.unseen = e.ID, a.Unseen && !as.target.Strict()
	o.activate(e)
	defer func() { o.playing, o.unseen, o.hurried = "", false, false }()
	err = as.playSteps(ctx, op, e.Params, r)
	if fault.Is(err, fault.DestinationDenied) {
		err = fault.Drifted("the app went somewhere that "+op.Name()+" does not plan for", fault.Difference{Kind: fault.OfNavigation, Seen: "(" + err.Error() + ")"})
	}
	if fault.Is(err, fault.Drift) && o.active != nil {
		return as.writes.deny(ctx, e, r, cmp.Or(o.checkSignedIn(ctx), err))
	}
	return err
}

func (as *actions) playSteps(ctx context.Context, op *policy.Operation, params policy.Params, r *api.Result) error {
	for i, step := range op.Steps {
		as.operation.hurried = (entersData(step.Kind) || step.Kind == "navigate") && i+1 < len(op.Steps) && entersData(op.Steps[i+1].Kind)
		a, err := as.actionFor(ctx, step, params)
		if err == nil {
			_, err = as.act(ctx, byOperation, []surface.Action{a}, r)
		}
		if err != nil || hasHeldWrite(r) {
			return err
		}
	}
	wait := surface.Action{Action: api.Action{Kind: "wait", Seconds: 2, ExpectWrite: true}}
	if _, err := as.act(ctx, byOperation, []surface.Action{wait}, r); err != nil || hasHeldWrite(r) {
		return err
	}
	return fault.Drifted("the steps of "+op.Name()+" ended without its write, so the page may have refused a value", fault.Difference{Kind: fault.OfRequest, Expected: op.Request})
}
