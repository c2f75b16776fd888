package session

import (
	"cmp"
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// visit runs do in a session's turn, for a person with a permission. It does not count as the agent's use.
func (h *Host) visit(ctx context.Context, person identity.Actor, p identity.Permission, id string, do func(context.Context, *session) error) error {
	if err := h.core.Oversight.CheckReach(ctx, person, p, id); err != nil {
		return err
	}
	if err := h.core.Authority.Check(ctx, person, authority.Command{Needs: p, Class: authority.Stops}); err != nil {
		return err
	}
	s := h.live.find(person.Tenant, id)
	if s == nil {
		return ErrElsewhere
	}
	if !s.life.takeTurn(ctx) {
		if s.life.stopping() {
			return ErrElsewhere
		}
		return fault.New(fault.Conflict, "the agent is in the middle of a call").Next("Try again in a moment.")
	}
	defer s.life.endTurn()
	err := s.recorder.permit(s.life.ctx, authority.Need{Read: true})
	if err == nil {
		err = do(s.life.ctx, s)
	}
	if err != nil {
		return s.redacted(err)
	}
	return nil
}

// TakeOver pauses a session, voids what it holds, and gives a person its controls. If another has them, from must be their id.
func (h *Host) TakeOver(ctx context.Context, person identity.Actor, id, from string) error {
	if _, err := h.core.Oversight.Pause(ctx, person, id, "to take over"); err != nil { // first, so that a long batch gives up its turn
		return err
	}
	return h.visit(ctx, person, identity.Decide, id, func(ctx context.Context, s *session) error { return s.takeOver.begin(ctx, person, from) })
}

// Controller returns the person who has a session's controls, or nil.
func (h *Host) Controller(ctx context.Context, person identity.Actor, id string) (controller *identity.Actor) {
	ctx, cancel := context.WithTimeout(ctx, frameWait)
	defer cancel()
	_ = h.visit(ctx, person, identity.Read, id, func(ctx context.Context, s *session) error { // a session that is busy has none
		s.takeOver.endIfResumed(ctx)
		controller = s.person
		return nil
	})
	return controller
}

// maxInputs is the most that a person's browser sends at once.
const maxInputs = 100

// Give passes on the inputs of the person who has the controls, in order, until one fails.
func (h *Host) Give(ctx context.Context, person identity.Actor, id string, inputs ...api.Action) error {
	if len(inputs) > maxInputs {
		return fault.New(fault.InvalidInput, "that is more than %d inputs", maxInputs).Next("Send fewer at a time.")
	}
	for _, a := range inputs {
		var settled <-chan error
		err := h.visit(ctx, person, identity.Decide, id, func(ctx context.Context, s *session) (err error) {
			if err = s.takeOver.checkControl(ctx, person); err == nil {
				settled, err = s.takeOver.give(ctx, surface.Action{Action: a})
			}
			return err
		})
		if settled != nil {
			err = cmp.Or(<-settled, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// HandBack resumes the agent, with an answer for it. With keep, later sessions on the target start with this sign-in for that long.
func (h *Host) HandBack(ctx context.Context, person identity.Actor, id, answer string, keep time.Duration) error {
	return h.visit(ctx, person, identity.Decide, id, func(ctx context.Context, s *session) error {
		if err := s.takeOver.checkControl(ctx, person); err != nil {
			return err
		}
		if keep != 0 && (!s.target.TakeOver.SignIn || s.target.Login != nil || keep < 0 || keep > authority.MaxKeptSignIn) {
			return fault.New(fault.InvalidInput, "a sign-in is kept for 30 days at most, where people sign in and the broker does not").Next("Hand back without keeping it.")
		}
		if err := s.surface.Settle(ctx, surface.Rendering); err != nil { // their last press may be the sign-in
			return err
		}
		if keep > 0 {
			admitted, err := h.core.Authority.Additions().Extend(ctx, s.target)
			if err == nil {
				err = s.login.keep(ctx, person, admitted, keep)
			}
			if err != nil {
				return err
			}
		}
		_, err := h.core.Oversight.Resume(ctx, person, id, answer)
		s.takeOver.endIfResumed(ctx)
		return err
	})
}
