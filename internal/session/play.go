package session

import (
	"cmp"
	"context"
	"fmt"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// play runs the steps of a prepared operation, up to its held write.
func (s *session) play(ctx context.Context, a surface.Action, r *Result) error {
	id := a.Effect
	if err := s.dropHeld(ctx); err != nil {
		return err
	}
	e, err := s.host.engine.Get(ctx, s.scope.Actor, id)
	if err != nil {
		return err
	}
	if e.SessionID != s.scope.Session || e.State != effect.Prepared {
		s.report(r, e)
		return fault.New(fault.Conflict, "effect %s is %s, not prepared in this session", id, e.State).Next("Prepare an operation, then play its effect.")
	}
	op := s.target.Operations[e.Operation]
	if len(op.Steps) == 0 {
		return fault.New(fault.UnsupportedAction, "%s declares no steps", e.Operation).Next("Fill in its form yourself.")
	}
	s.playing, s.unseen = id, a.Unseen && !s.target.Strict()
	s.follow(e)
	defer func() { s.playing, s.unseen = "", false }()
	err = s.playSteps(ctx, op, e.Params, r)
	if fault.Is(err, fault.DestinationDenied) {
		err = fault.Drifted("the app went somewhere that "+op.Name()+" does not plan for", fault.Difference{Kind: fault.OfNavigation, Seen: "(" + err.Error() + ")"})
	}
	if fault.Is(err, fault.Drift) && s.course != nil {
		return s.deny(ctx, e, r, cmp.Or(s.checkSignedIn(ctx), err))
	}
	return err
}

func (s *session) playSteps(ctx context.Context, op *policy.Operation, params policy.Params, r *Result) error {
	defer func() { s.patience = surface.Rendering }()
	for i, step := range op.Steps {
		// No one looks before an entry, and each waits for its own element.
		s.patience = surface.Rendering
		if (entersData(step.Kind) || step.Kind == "navigate") && i+1 < len(op.Steps) && entersData(op.Steps[i+1].Kind) {
			s.patience = surface.Requests
		}
		a, err := s.actionFor(step, params)
		if err == nil {
			_, err = s.actOnCourse(ctx, []surface.Action{a}, byOperation, r)
		}
		if err != nil || r.hasHeldWrite() {
			return err
		}
	}
	if _, err := s.actOnCourse(ctx, []surface.Action{{Kind: "wait", Seconds: 2, ExpectWrite: true}}, byOperation, r); err != nil || r.hasHeldWrite() {
		return err
	}
	return fault.Drifted("the steps of "+op.Name()+" ended without its write, so the page may have refused a value", fault.Difference{Kind: fault.OfRequest, Expected: op.Request})
}

// actionFor fills in a step. Params is nil for the login's.
func (s *session) actionFor(step policy.Step, params policy.Params) (a surface.Action, err error) {
	a = surface.Action{
		Kind: step.Kind, App: step.App, Key: step.Key, Secret: step.Kind == "type" && step.SecretSource() != "",
		Text: new(params.Fill(step.Text)), Checked: new(params.Fill(fmt.Sprint(step.Checked)) != "false"),
		Step: &surface.Locator{Role: step.Role, Name: params.Fill(step.Name)},
	}
	for _, value := range step.Values {
		a.Values = append(a.Values, params.Fill(value))
	}
	for _, path := range step.Paths {
		a.Paths = append(a.Paths, params.Fill(path))
	}
	if step.URL != "" {
		if a.URL, err = params.FillURL(step.URL); err == nil {
			a.URL, err = s.resolve(s.life, s.target.Base(), a.URL)
		}
	}
	return a, err
}
