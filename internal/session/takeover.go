package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

var approvers = []identity.Role{identity.Approver}

// TakeOver pauses a session, voids what it holds, and gives a person its controls. The agent sees nothing meanwhile.
func (h *Host) TakeOver(ctx context.Context, person identity.Actor, id string) error {
	if _, err := h.engine.Pause(ctx, person, id, "to take over"); err != nil { // first, so that a long batch gives up its turn
		return err
	}
	return h.visit(ctx, person, id, approvers, func(ctx context.Context, s *session) error {
		if s.person != nil && s.person.ID != person.ID {
			return fault.New(fault.Conflict, "%s has the controls", s.person.Name).Next("Wait until they hand back, or resume the session.")
		}
		open, err := h.engine.Open(ctx, s.scope)
		for _, e := range open {
			if err == nil && e.State == effect.Staged {
				_, err = h.engine.Deny(ctx, e, fault.New("taken_over", "A person took over the session."))
			}
		}
		if err != nil {
			return err
		}
		if err := s.dropHeld(ctx); err != nil {
			return err
		}
		if err := s.record(ctx, "session.taken_over", audit.Fields{"by": person}); err != nil {
			return err
		}
		s.keepPromise(ctx)
		s.trail.awaitDrawing() // or what the person does could get into it
		s.follow(nil)
		s.person = &person
		s.gate.TakenOver(true)
		return nil
	})
}

// Controller returns the id of the person who has a session's controls, or "".
func (h *Host) Controller(ctx context.Context, person identity.Actor, id string) (controller string) {
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	_ = h.visit(ctx, person, id, approvers, func(_ context.Context, s *session) error { // a session that is busy has none
		controller = cmp.Or(s.person, &identity.Actor{}).ID
		return nil
	})
	return controller
}

func (h *Host) inControl(ctx context.Context, person identity.Actor, id string, do func(context.Context, *session) error) error {
	return h.visit(ctx, person, id, approvers, func(ctx context.Context, s *session) error {
		s.heedResume(ctx)
		if s.person == nil || s.person.ID != person.ID {
			return fault.New(fault.Conflict, "you do not have the controls").Next("Take over first.")
		}
		return do(ctx, s)
	})
}

// Give passes on one input of the person who has the controls. What they type is never recorded, and no screenshot is kept.
func (h *Host) Give(ctx context.Context, person identity.Actor, id string, a surface.Action) error {
	return h.inControl(ctx, person, id, func(ctx context.Context, s *session) error {
		if len(a.Typed()) > maxTyped {
			return fault.New(fault.InvalidInput, "that is more than %d bytes", maxTyped).Next("Type less at a time.")
		}
		if a.Kind == surface.ShareTyping {
			err := s.record(ctx, "person.acted", audit.Fields{"by": person, "kind": a.Kind})
			if err == nil {
				s.shareTyped()
			}
			return err
		}
		if err := s.dropHeld(ctx); err != nil {
			return err
		}
		probe := keyboardProbe
		if a.Kind == "dialog" {
			probe = a
		}
		var pointed surface.Plan
		a.Live = true
		if a.Kind == "click" {
			pointed, _ = s.surface.Plan(ctx, a) // only to name it: a person may click what an agent could not
		}
		focus, err := s.surface.Plan(ctx, probe)
		if err != nil && (a.Kind == "dialog" || a.Kind == "type" || a.Kind == "press") { // keys must not go where it is not known what takes them
			return err
		}
		if a.Kind != "click" {
			pointed = focus
		}
		if err := s.learnTyped(a, focus); err != nil {
			return err
		}
		named := pointed.Element
		named.Name = s.broker.Scrubber().String(named.Name) // a page may offer to go on as whatever was typed
		if err := s.record(ctx, "person.acted", audit.Fields{"by": person, "kind": a.Kind, "x": a.X, "y": a.Y, "element": named}); err != nil {
			return err
		}
		run := focus.Run
		if a.Kind != "dialog" {
			run = func(ctx context.Context) error { return s.surface.Give(ctx, a) }
		}
		done := s.gate.Act(s.causeOf(a, surface.Plan{Element: pointed.Element, Dialog: pointed.Dialog, Controls: focus.Controls}))
		err = run(ctx)
		if err == nil {
			err = s.surface.Settle(ctx, surface.Rendering)
		}
		done()
		s.trail.latest, s.sight = "", policy.Sight{Path: s.path()}
		return cmp.Or(s.collect(ctx, &Result{}), s.outcomeAtGate(), err)
	})
}

// HandBack resumes the agent, with an answer for it. With keep, later sessions on the target start with this sign-in for that long.
func (h *Host) HandBack(ctx context.Context, person identity.Actor, id, answer string, keep time.Duration) error {
	return h.inControl(ctx, person, id, func(ctx context.Context, s *session) error {
		if keep != 0 && (!s.target.TakeOver.SignIn || s.target.Login != nil || keep < 0 || keep > authority.MaxKeptSignIn) {
			return fault.New(fault.InvalidInput, "a sign-in is kept for 30 days at most, where people sign in and the broker does not").Next("Hand back without keeping it.")
		}
		if keep > 0 {
			if err := s.keepSignIn(ctx, person, keep); err != nil {
				return err
			}
		}
		_, err := h.engine.Resume(ctx, person, id, answer)
		s.heedResume(ctx)
		return err
	})
}

// heedResume gives the agent back its session, and the person's words, once any process has resumed it.
func (s *session) heedResume(ctx context.Context) {
	if s.person == nil && !s.asked {
		return
	}
	en := s.host.engine
	tx := en.DB.Read(ctx, s.tenant())
	record, err := tx.LatestRecord(s.scope.Session, "session.resumed")
	if err != nil || en.CheckActive(tx, s.scope.Session) != nil {
		return
	}
	if s.person != nil { // nothing that was said or shown meanwhile is the agent's
		s.gate.TakenOver(false)
		s.dropUnreported()
		if s.dropHeld(ctx) != nil || s.record(ctx, "session.handed_back", audit.Fields{"by": s.person}) != nil {
			return // a write of theirs is on its way
		}
		s.endTyping(ctx)
		s.gate.Refusals()
		s.takeNotices()
		s.takeDownloads()
		s.observation, s.lastView, s.trail.current = s.observation+1, surface.View{}, false
	}
	s.person, s.asked = nil, false
	if events, err := en.Log.Open(tx, record); err == nil {
		s.tell(fault.Notice{Code: "person", Message: fmt.Sprint(events[0].Content["detail"])})
	}
}

func (s *session) askPerson(ctx context.Context, a surface.Action) error {
	s.asked = true
	return s.pause(ctx, "question", "the agent asks: "+a.Typed())
}
