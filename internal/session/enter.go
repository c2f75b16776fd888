package session

import (
	"context"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// enter returns the actor's live session, which is the caller's alone until it calls leave.
func (h *Host) enter(ctx context.Context, actor identity.Actor, id string) (*session, error) {
	if id == "" {
		return nil, fault.New(fault.InvalidAction, "session is missing").Next("Call open_session, and pass the session that it returns.")
	}
	tx := h.engine.DB.Read(ctx, actor.Tenant)
	if row, err := tx.Session(id); err != nil || row.ActorID != actor.ID {
		if fault.Is(err, fault.Unavailable) {
			return nil, err
		}
		return nil, effect.NoSession(id)
	}
	h.mu.Lock()
	s := h.live[id]
	h.mu.Unlock()
	if s != nil {
		select {
		case s.turn <- struct{}{}:
		case <-s.stopped:
			s = nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	err := h.engine.CheckSession(tx, id)
	switch {
	case err == nil && s == nil:
		return nil, ErrElsewhere
	case err != nil && s != nil:
		s.leave()
		if !fault.Is(err, fault.Unavailable) {
			s.stop("told_to_stop", "it was ended elsewhere")
			<-s.stopped
		}
		return nil, err
	}
	return s, err
}

// within runs do in a session. A caller that gives up does not cut it short; the session's end does.
func (h *Host) within(ctx context.Context, actor identity.Actor, id string, r *Result, do func(context.Context, *session) error) error {
	s, err := h.enter(ctx, actor, id)
	if fault.Is(err, fault.SessionEnded) || fault.Is(err, fault.SwitchedOff) {
		h.tellStatus(ctx, actor.Tenant, id, r)
	}
	if err != nil {
		return err
	}
	r.Session = id
	return s.call(r, func(ctx context.Context, s *session) error {
		if err := s.permit(h.engine.DB.Read(ctx, actor.Tenant), authority.Need{}); err != nil {
			return err
		}
		s.heedResume(ctx)
		if s.person != nil {
			return fault.New(fault.NeedsPerson, "a person has taken over the session").Next("Wait, and observe again: you get it back when they are done.")
		}
		return do(ctx, s)
	})
}

// call runs do in the caller's turn, and ends that turn.
func (s *session) call(r *Result, do func(context.Context, *session) error) error {
	defer s.host.tellStatus(s.life, s.tenant(), s.scope.Session, r)
	err := func() (err error) {
		defer s.leave()
		// Within the turn, while the broker still knows what to scrub.
		defer func() {
			if s.person == nil { // or what the page says is for that person
				r.Notices, r.Downloads = append(r.Notices, s.takeNotices()...), s.takeDownloads()
			}
		}()
		defer func() {
			// One page's surprise must not take the node's other sessions with it.
			if cause := recover(); cause != nil {
				s.stopOnPanic(cause)
			}
		}()
		return do(s.life, s)
	}()
	if fault.Is(err, fault.SessionEnded) {
		s.stop("error", err.Error())
	}
	if f := fault.From(err); f != nil {
		err = f.Scrubbed(s.broker.Redact)
	}
	if s.life.Err() == nil {
		return err
	}
	<-s.stopped
	if ended := s.host.engine.CheckSession(s.host.engine.DB.Read(context.Background(), s.tenant()), s.scope.Session); ended != nil {
		return ended
	}
	return fault.New(fault.SessionEnded, "the session has ended: %v", context.Cause(s.life)).Next("Call open_session to start another.")
}

func (s *session) leave() {
	s.mu.Lock()
	s.lastCall = time.Now()
	s.mu.Unlock()
	<-s.turn
}
