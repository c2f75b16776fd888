package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/effect"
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
	if len(o.of(e).Steps) == 0 {
		return fault.New(fault.UnsupportedAction, "%s declares no steps", e.Operation).Next("Fill in its form yourself.")
	}
	if o.unseen = a.Unseen && !as.target.Strict(); e.Saved != "" { // no author has written rules for what else its pages send
		o.sieve = &sieve{op: o.of(e), params: e.Params}
	}
	err = as.playEffect(ctx, e, r)
	if (fault.Is(err, fault.Drift) || fault.Is(err, fault.AlreadySo)) && o.active != nil {
		return as.writes.deny(ctx, e, r, cmp.Or(o.checkSignedIn(ctx), err))
	}
	return err
}

// playEffect holds the session to an effect's operation, and runs its steps.
func (as *actions) playEffect(ctx context.Context, e *effect.Effect, r *api.Result) error {
	o := as.operation
	op := o.of(e)
	o.playing = e.ID
	o.activate(e)
	defer func() { o.playing, o.unseen, o.hurried, o.sieve = "", false, false, nil }()
	if as.target.Surface == policy.Browser {
		as.inApp.Store(as.target.Playing(op))
		defer as.inApp.Store(as.target)
	}
	err := as.recallPages(ctx, op, e.Params)
	if err == nil {
		err = as.playSteps(ctx, op, e.Params, r, op.Steps[0].Kind == "navigate")
	}
	if fault.Is(err, fault.DestinationDenied) {
		err = fault.Drifted("the app went somewhere that "+op.Name()+" does not plan for", fault.Difference{Kind: fault.OfNavigation, Seen: "(" + err.Error() + ")"})
	}
	return err
}

// recallPages has the pages that an operation is reread on count as having led to its write.
func (as *actions) recallPages(ctx context.Context, op *policy.Operation, params policy.Params) error {
	if op.Reread == nil || op.Steps[0].Kind != "navigate" {
		return nil
	}
	var pages []string
	for _, address := range op.Reread {
		a, err := as.actionFor(ctx, policy.Step{Kind: "navigate", URL: address}, params)
		if err != nil {
			return err
		}
		pages = append(pages, a.URL)
	}
	as.gate.EndAct()
	err := as.pipeline.leavePage(ctx) // or the last row's page would be reread for this one
	as.writes.teller.forget(pages)
	return err
}

// playSteps may start over once, if a search has led to another record: a page that was still loading can lose what was searched for.
func (as *actions) playSteps(ctx context.Context, op *policy.Operation, params policy.Params, r *api.Result, mayStartOver bool) error {
	lastSet, changes, searched := -1, !op.SkipUnchanged, false
	for i, step := range op.Steps {
		if op.Sets(step) {
			lastSet = i
		}
	}
	for i, step := range op.Steps {
		if !step.Skipped(params) {
			as.operation.hurried = op.Reread == nil && (entersData(step.Kind) || step.Kind == "navigate") && i+1 < len(op.Steps) && entersData(op.Steps[i+1].Kind)
			if err := as.playStep(ctx, step, params, r); err != nil || as.hasWritten(r) {
				return err
			}
			changes = changes || op.Sets(step) && !as.writes.teller.form.WasSo()
			searched = searched || step.Enters() != nil && !op.Sets(step)
		}
		if i != lastSet {
			continue
		}
		screen := cmp.Or(op.Screen, &policy.Screen{})
		switch astray := searched && !screen.IsSubject(policy.Sight{Boxes: as.writes.teller.form.Boxes()}, params); {
		case astray && mayStartOver && screen.SubjectIn != "":
			if err := as.recallPages(ctx, op, params); err != nil {
				return err
			}
			return as.playSteps(ctx, op, params, r, false)
		case !astray && !changes: // otherwise the write's own check names the record
			return policy.ErrAlreadySo
		}
	}
	wait := surface.Action{Action: api.Action{Kind: "wait", Seconds: 2, ExpectWrite: true}}
	if _, err := as.act(ctx, byOperation, []surface.Action{wait}, r); err != nil || as.hasWritten(r) {
		return err
	}
	if s := as.operation.sieve; s != nil && s.mismatch != nil {
		return s.mismatch
	}
	return fault.Drifted("the steps of "+op.Name()+" ended without its write, so the page may have refused a value", fault.Difference{Kind: fault.OfRequest, Expected: op.Request})
}

func (as *actions) playStep(ctx context.Context, step policy.Step, params policy.Params, r *api.Result) error {
	a, err := as.actionFor(ctx, step, params)
	if shown, _ := as.surface.Location(); err == nil && strings.Contains(a.URL, "#") && strings.HasPrefix(shown, "http") {
		err = as.pipeline.leavePage(ctx)
	}
	if err == nil {
		_, err = as.act(ctx, byOperation, []surface.Action{a}, r)
	}
	// With a hand-written operation, a name that is not found is as likely to mean that the app has changed.
	if f := fault.From(err); f != nil && len(f.Drift) == 1 && f.Drift[0].Kind == fault.OfElement && as.operation.active != nil &&
		as.operation.of(as.operation.active).Reread != nil && params.Fill(step.Name+step.Row) != step.Name+step.Row {
		d := f.Drift[0]
		d.Kind = fault.OfRecord
		return fault.Drifted(fmt.Sprintf("the page has %s records named %q", d.Seen, params.Fill(cmp.Or(step.Row, step.Name))), d)
	}
	return err
}

// hasWritten reports whether a write is held, as an effect or for whoever plays the steps.
func (as *actions) hasWritten(r *api.Result) bool {
	return hasHeldWrite(r) || as.operation.sieve != nil && as.operation.sieve.found != nil
}

// catchOperation runs an operation's steps, and returns its write without making an effect of it.
// With a drift fault it may return the write that came nearest, which has been dropped.
func (s *session) catchOperation(ctx context.Context, op *policy.Operation, params policy.Params) (*effect.Caught, error) {
	o, sieve := s.operation, &sieve{op: op, params: params, keeps: true}
	if !slices.Contains([]string{"navigate", "launch"}, op.Steps[0].Kind) {
		if err := s.replayer.open(ctx, cmp.Or(s.target.Opening(s.scope.Resource), "/"), true); err != nil {
			return nil, err
		}
	}
	e := &effect.Effect{Detail: effect.Detail{Operation: op.Name(), Saved: op.Saved(), Params: params}}
	e.ID, o.sieve = op.Name(), sieve
	o.use(op)
	defer o.activate(nil)
	err := s.actions.playEffect(ctx, e, &api.Result{})
	switch {
	case sieve.found != nil:
		if err == nil && sieve.repeats > 0 && s.scope.Unattended(op) {
			err = madeSeveralTimes(sieve.repeats + 1)
		}
		if err = cmp.Or(err, o.checkConfirmed(e), op.MatchScreen(sieve.found.From, params)); err != nil {
			s.writes.drop(sieve.found.Proposal)
		}
		return sieve.found, err
	case fault.Is(err, fault.Drift) && s.replayer.atSignIn(ctx):
		return nil, errSignedOut
	}
	return sieve.nearest, err
}
