package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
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
		if e.Operation != "" {
			s.follow(e)
		}
		s.tell(fault.Notice{Code: "write_dropped", Message: "effect " + e.ID + " was not committed, so its write was dropped: " + fault.Clip(e.Write.Summary, 200)})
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

// tellUnsent names what the agent entered and no request has carried.
func (s *session) tellUnsent(when string) {
	if fields := s.gate.TakeUnsent(); len(fields) > 0 {
		s.tell(fault.Notice{Code: "never_sent", Message: when + ", and these changes were never sent: " + fault.Clip(strings.Join(fields, ", "), 600)})
	}
}

// tellLosses names all that will be lost when the session closes.
func (s *session) tellLosses(ctx context.Context) error {
	s.tellRefusals(s.gate.Refusals())
	for _, p := range s.gate.Take() {
		p.Drop()
		s.tell(fault.Notice{Code: "never_sent", Message: fault.Clip(p.Change().Summary(), 200) + " was held when the session closed, and was never sent"})
	}
	open, err := s.host.engine.Open(ctx, s.scope)
	for _, e := range open {
		if e.State == effect.Staged {
			s.tell(fault.Notice{Code: "never_sent", Message: fmt.Sprintf("effect %s (%s) was held when the session closed, and was never sent", e.ID, fault.Clip(e.Write.Summary, 200))})
		}
	}
	if !slices.ContainsFunc(open, func(e *effect.Effect) bool { return e.State == effect.Committing }) {
		s.tellUnsent("the session closed")
	}
	return err
}

// collect turns newly caught writes into effects, and lists all that are held in r.
func (s *session) collect(ctx context.Context, r *Result) error {
	caught := s.gate.Take()
	var refusals []error
	selfChecking := !slices.ContainsFunc(caught, func(p change.Proposal) bool { return p.Change().Witness == nil })
	if !selfChecking && len(s.target.Operations) > 0 {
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
		s.note("write.denied", audit.Fields{"error": s.redacted(err)}, "refused."+string(fault.From(err).Code))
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
	e, err := s.host.engine.Propose(ctx, s.scope, prepared, effect.Caught{Proposal: p, From: s.sight, Screenshot: s.trail.latest, ByHand: s.person})
	if err == nil {
		s.held[e.ID] = p
	}
	if err == nil && prepared != nil {
		s.follow(nil)
	}
	return err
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
	if s.course != nil && s.course.ID == id {
		s.follow(nil)
	}
	s.report(r, e)
	return s.surface.Settle(ctx, surface.Rendering)
}
