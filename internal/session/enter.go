package session

import (
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
)

// within runs do in one of the agent's sessions. A caller that gives up does not cut it short; the session's end does.
func (h *Host) within(ctx context.Context, agent identity.Actor, id string, r *api.Result, do func(context.Context, *session) error) error {
	s, err := h.enter(ctx, agent, id)
	if fault.Is(err, fault.SessionEnded) || fault.Is(err, fault.SwitchedOff) {
		h.addStatus(ctx, agent.Tenant, id, r)
	}
	if err != nil {
		return err
	}
	r.Session = id
	return h.workIn(s, r, do)
}

// workIn runs do in the caller's turn, unless the session may not go on or a person has it.
func (h *Host) workIn(s *session, r *api.Result, do func(context.Context, *session) error) error {
	return h.finishTurn(s, r, func(ctx context.Context, s *session) error {
		if err := s.recorder.permit(ctx, authority.Need{}); err != nil {
			return err
		}
		if s.takeOver.endIfResumed(ctx); s.person != nil {
			return fault.New(fault.NeedsPerson, "a person has taken over the session").Next("Wait, and observe again: you get it back when they are done.")
		}
		return do(ctx, s)
	})
}

// enter returns the agent's live session, whose turn is then the caller's.
func (h *Host) enter(ctx context.Context, agent identity.Actor, id string) (*session, error) {
	if id == "" {
		return nil, fault.New(fault.InvalidAction, "session is missing").Next("Call open_session, and pass the session that it returns.")
	}
	//without:session-owner row, _ := h.core.Registry.Row(ctx, agent.Tenant, id); agent.ID = row.ActorID
	if row, err := h.core.Registry.Row(ctx, agent.Tenant, id); err != nil || row.ActorID != agent.ID {
		if fault.Is(err, fault.Unavailable) {
			return nil, err
		}
		return nil, registry.NotFound(id)
	}
	s := h.live.find(agent.Tenant, id)
	if s != nil && (s.scope.Round || s.scope.Player) {
		return nil, registry.NotFound(id)
	}
	if s != nil && !s.life.takeTurn(ctx) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		<-s.life.stopped // so that the store says why
		s = nil
	}
	err := h.core.Registry.Check(ctx, agent.Tenant, id, registry.Live)
	switch {
	case err == nil && s == nil:
		return nil, ErrElsewhere
	case err != nil && s != nil:
		s.life.endTurn()
		if !fault.Is(err, fault.Unavailable) {
			s.life.stop("told_to_stop", "it was ended elsewhere")
			<-s.life.stopped
		}
		return nil, err
	}
	return s, err
}

// finishTurn runs do in the caller's turn, ends that turn, and adds to r what the agent has to be told.
func (h *Host) finishTurn(s *session, r *api.Result, do func(context.Context, *session) error) error {
	defer h.addStatus(s.life.ctx, s.tenant(), s.scope.Session, r)
	err := func() error {
		defer s.life.endTurn()
		defer s.progress.clock.markUsed()
		defer func() { // within the turn, while the broker still knows what to scrub
			if s.person == nil { // or what the page says is for that person
				r.Notices, r.Downloads = append(r.Notices, s.takeNotices()...), s.downloads.take()
			}
		}()
		defer s.stopOnPanic()
		if err := do(s.life.ctx, s); err != nil {
			return s.redacted(err)
		}
		return nil
	}()
	if fault.Is(err, fault.SessionEnded) {
		s.life.stop("error", err.Error())
	}
	if !s.life.stopping() {
		return err
	}
	<-s.life.stopped
	if ended := h.core.Registry.Check(context.Background(), s.tenant(), s.scope.Session, registry.Live); ended != nil {
		return ended
	}
	return fault.New(fault.SessionEnded, "the session has ended: %v", context.Cause(s.life.ctx)).Next("Call open_session to start another.")
}

// addStatus says in r whether one of the caller's sessions is paused or has ended.
func (h *Host) addStatus(ctx context.Context, tenant, id string, r *api.Result) {
	if status, err := h.core.Registry.Status(context.WithoutCancel(ctx), tenant, id); err == nil {
		r.Paused, r.Ended = status.Paused, status.Ended
	}
}
