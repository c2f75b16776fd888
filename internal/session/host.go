// Package session is the one path of every tool call, whichever way it came
// in: check, record, act, observe. An action that cannot be recorded does not run.
package session

import (
	"context"
	"fmt"
	"sync"

	"interlock/internal/authority"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/surface"
)

// A Host runs this node's sessions.
type Host struct {
	// Address is where other nodes reach this one. Set it before any session opens.
	Address string

	engine   *effect.Engine
	surfaces map[string]surface.Opener
	programs sync.Map // the build of each surface's program, as last seen
	trials   turns    // by program
	capacity Capacity
	places   chan struct{} // holds a token for each session
	queues   turns         // by tenant
	spares   spares

	draining      context.Context // done once it opens no more sessions for agents
	beginDraining context.CancelFunc

	mu     sync.Mutex
	live   map[string]*session
	closed bool
}

// NewHost returns a host. Surfaces are by their names in the policy.
func NewHost(engine *effect.Engine, surfaces map[string]surface.Opener) *Host {
	h := &Host{engine: engine, surfaces: surfaces, live: map[string]*session{}}
	h.draining, h.beginDraining = context.WithCancel(context.Background())
	h.SetCapacity(DefaultCapacity)
	return h
}

// Close ends every session.
func (h *Host) Close() {
	h.beginDraining()
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	var closing sync.WaitGroup
	closing.Go(h.spares.close)
	for _, s := range h.sessions() {
		closing.Go(func() {
			s.stop("told_to_stop", "Interlock was stopped")
			<-s.stopped
		})
	}
	closing.Wait()
}

func (h *Host) admit(s *session) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed || h.draining.Err() != nil && !s.scope.Reader { // a write that is still let through needs its readback
		return errStopping
	}
	s.scope.Node, h.live[s.scope.Session] = h.Address, s
	return nil
}

func (h *Host) forget(s *session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.live, s.scope.Session); s.placed {
		<-h.places
	}
}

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
		if s.leave(); !fault.Is(err, fault.Unavailable) {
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
		if s.heedResume(ctx); s.person != nil {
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
				s.stop("error", fmt.Sprint("Interlock failed: ", cause))
			}
		}()
		return do(s.life, s)
	}()
	if fault.Is(err, fault.SessionEnded) {
		s.stop("error", err.Error())
	}
	if f := fault.From(err); f != nil {
		err = f.Scrubbed(s.broker.Scrubber().String)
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
