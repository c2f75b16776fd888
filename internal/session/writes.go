package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// dropHeld gives up the writes that the agent saw and did not commit. It
// fails, and drops none, while one is on its way.
func (s *session) dropHeld(ctx context.Context) error {
	if len(s.held) == 0 {
		return nil
	}
	en := s.host.engine
	open, err := en.Open(ctx, s.scope)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(open, (*effect.Effect).Awaiting); i >= 0 {
		return en.Pending(open[i])
	}
	for _, e := range open {
		if e.State != effect.Staged {
			continue
		}
		if err := en.Supersede(ctx, e); err != nil {
			return err
		}
		s.tell(fault.Notice{Code: "write_dropped", Message: "effect " + e.ID + " was not committed, so its write was dropped"})
	}
	for id, p := range s.held {
		p.Drop()
		delete(s.held, id)
	}
	return s.surface.Settle(ctx, surface.Requests)
}

func (s *session) dropUnreported() {
	for _, p := range s.gate.Take() {
		p.Drop()
		summary := fault.Clip(p.Change().Summary(), 200)
		s.note("write.dropped", audit.Fields{"summary": summary})
		s.tell(fault.Notice{Code: "write_dropped", Message: summary + " came late and was dropped; to catch it, follow its action with a wait"})
	}
}

// collect turns newly caught writes into effects, and lists all that are held in r.
func (s *session) collect(ctx context.Context, r *Result) error {
	var caught []change.Proposal
	for _, held := range s.gate.Take() {
		caught = append(caught, held)
	}
	var refusals []error
	if len(caught) > 0 && len(s.target.Operations) > 0 {
		refusals = s.matchDeclared(ctx, caught, r)
	} else {
		for _, p := range caught {
			refusals = append(refusals, s.propose(ctx, nil, p))
		}
	}
	if len(s.held) > 0 {
		open, err := s.host.engine.Open(ctx, s.scope)
		if err != nil {
			return err
		}
		s.report(r, slices.DeleteFunc(open, func(e *effect.Effect) bool { return e.State == effect.Prepared })...)
	}
	// Beside a write that is held, one that was refused is only worth a notice.
	var failure error
	for _, err := range refusals {
		if err == nil {
			continue
		}
		s.note("write.denied", audit.Fields{"error": fault.From(err)})
		if failure == nil && !r.hasHeldWrite() {
			failure = err
		} else {
			s.tell(fault.From(err).Notice())
		}
	}
	if failure != nil {
		return cmp.Or(s.surface.Settle(ctx, surface.Rendering), failure)
	}
	return nil
}

func (s *session) propose(ctx context.Context, prepared *effect.Effect, p change.Proposal) error {
	e, err := s.host.engine.Propose(ctx, s.scope, prepared, p)
	if err == nil {
		s.held[e.ID] = p
		s.mu.Lock()
		s.dialogs.expected = "" // it was for this write
		s.mu.Unlock()
	}
	return err
}

// matchDeclared gives each prepared effect the write that matches it, and refuses all other writes.
func (s *session) matchDeclared(ctx context.Context, caught []change.Proposal, r *Result) (refusals []error) {
	open, err := s.host.engine.Open(ctx, s.scope)
	if err != nil {
		refusals = append(refusals, err)
	}
	op := s.target.Operations[s.operation]
	prepared := slices.DeleteFunc(open, func(e *effect.Effect) bool { return e.State != effect.Prepared || s.playing != "" && e.ID != s.playing })
	taken := false
	for _, e := range prepared {
		matches := slices.DeleteFunc(slices.Clone(caught), func(p change.Proposal) bool { return op.Match(p.Change(), e.Params) != nil })
		if len(matches) > 1 && op.Unattended() {
			refusals = append(refusals, s.drifted(ctx, e, r, fault.New(fault.Drift, "the page made the declared write %d times", len(matches)).
				Next("Nothing was sent. An unattended operation needs exactly one.")))
			taken = true
		} else if len(matches) > 0 {
			caught = slices.DeleteFunc(caught, func(p change.Proposal) bool { return p == matches[0] })
			refusals, taken = append(refusals, s.propose(ctx, e, matches[0])), true
		}
	}
	for _, p := range caught {
		p.Drop()
		c := p.Change()
		if len(prepared) > 0 && op.Routes(c) && !taken {
			newest := prepared[len(prepared)-1]
			refusals, taken = slices.Insert(refusals, 0, s.drifted(ctx, newest, r, op.Match(c, newest.Params))), true
			continue
		}
		refusals = append(refusals, fault.New(fault.Drift, "%s is not the write of a prepared operation, and was not sent", fault.Clip(c.Summary(), 200)).
			Next("On %s, every write needs prepare_interface_action first. If the page makes this one by itself, the policy needs a rule for it.", s.target.Name()))
	}
	return refusals
}

// drifted ends a prepared effect, and returns the cause.
func (s *session) drifted(ctx context.Context, e *effect.Effect, r *Result, cause error) error {
	denied, err := s.host.engine.Deny(ctx, e, fault.From(cause))
	if err != nil {
		return errors.Join(cause, err)
	}
	s.report(r, denied)
	return cause
}

func (s *session) discard(ctx context.Context, id string, r *Result) error {
	e, err := s.host.engine.Discard(ctx, s.scope, id)
	if err != nil {
		return err
	}
	if p := s.held[id]; p != nil {
		p.Drop()
		delete(s.held, id)
	}
	s.report(r, e)
	return s.surface.Settle(ctx, surface.Rendering)
}

func (s *session) prepare(ctx context.Context, args PrepareArgs, r *Result) error {
	op, err := s.target.Operation(args.Operation)
	if err != nil {
		return err
	}
	if s.operation != "" && s.operation != op.Name() {
		return fault.New(fault.Conflict, "this session is for %s", s.operation).Next("Open another session for %s.", op.Name())
	}
	e, err := s.host.engine.Prepare(ctx, s.scope, op, args.OperationID, args.Params)
	if err != nil {
		return err
	}
	if e.SessionID != s.scope.Session && e.Unsent() {
		s.tell(fault.Notice{Code: "other_session", Message: "that id is in use in session " + e.SessionID + "; carry on there, or close it and prepare again"})
	}
	s.operation, r.Observation = op.Name(), s.observation
	s.mu.Lock()
	if s.dialogs.expected = ""; e.State == effect.Prepared {
		s.dialogs.expected = strings.TrimSpace(e.Params.Fill(op.Confirm))
	}
	s.mu.Unlock()
	s.report(r, e)
	return nil
}

// play runs the steps of a prepared operation, up to its held write.
func (s *session) play(ctx context.Context, id string, r *Result) error {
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
	steps := s.target.Operations[e.Operation].Steps
	if len(steps) == 0 {
		return fault.New(fault.UnsupportedAction, "%s declares no steps", e.Operation).Next("Fill in its form yourself.")
	}
	s.playing = id
	defer func() { s.playing = "" }()
	for _, step := range steps {
		a, err := s.actionFor(step, e.Params)
		if err == nil {
			_, err = s.act(ctx, []surface.Action{a}, byOperation, r)
		}
		if fault.Is(err, fault.Drift) {
			return s.drifted(ctx, e, r, err)
		}
		if err != nil || r.hasHeldWrite() {
			return err
		}
	}
	if _, err := s.act(ctx, []surface.Action{{Kind: "wait", Seconds: 2, ExpectWrite: true}}, byOperation, r); err != nil || r.hasHeldWrite() {
		return err
	}
	return s.drifted(ctx, e, r, fault.New(fault.Drift, "the steps of %s ended without its write", e.Operation).Next("Look at the page: it may have refused a value."))
}

// actionFor fills in a step. Params is nil for the login's.
func (s *session) actionFor(step policy.Step, params policy.Params) (a surface.Action, err error) {
	a = surface.Action{
		Kind: step.Kind, Text: new(params.Fill(step.Text)), Key: step.Key, Checked: new(params.Fill(fmt.Sprint(step.Checked)) != "false"),
		Step: &surface.Locator{Role: step.Role, Name: params.Fill(step.Name)},
	}
	for _, value := range step.Values {
		a.Values = append(a.Values, params.Fill(value))
	}
	if step.URL != "" {
		if a.URL, err = params.FillURL(step.URL); err == nil {
			a.URL, err = s.resolve(s.life, s.target.Base(), a.URL)
		}
	}
	return a, err
}
