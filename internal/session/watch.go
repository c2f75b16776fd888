package session

import (
	"context"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// framePatience is how long a live view waits for the agent's call to end.
const framePatience = 2 * time.Second

// visit runs do in a session's turn, for a person. It does not count as the agent's use.
func (h *Host) visit(ctx context.Context, person identity.Actor, id string, roles []identity.Role, do func(context.Context, *session) error) (err error) {
	if err := person.Require(roles...); err != nil {
		return err
	}
	if err := h.engine.CheckReach(ctx, person, id); err != nil {
		return err
	}
	if err := h.engine.Authority.CheckPerson(h.engine.DB.Read(ctx, person.Tenant), person); err != nil {
		return err
	}
	s := h.find(person.Tenant, id)
	if s == nil {
		return ErrElsewhere
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-s.life.Done():
		return ErrElsewhere
	case <-ctx.Done():
		return fault.New(fault.Conflict, "the agent is in the middle of a call").Next("Try again in a moment.")
	}
	if err = s.permit(h.engine.DB.Read(s.life, person.Tenant), authority.Need{Read: true}); err == nil {
		err = do(s.life, s)
	}
	if f := fault.From(err); f != nil {
		return f.Scrubbed(s.broker.Redact)
	}
	return nil
}

// Frame returns a session's screen as it is now, masked. It is not stored, but that the person watches is.
func (h *Host) Frame(ctx context.Context, person identity.Actor, id string) (image *surface.Image, err error) {
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	var wait func() (*surface.Image, error)
	err = h.visit(ctx, person, id, []identity.Role{identity.Approver, identity.Auditor}, func(ctx context.Context, s *session) (err error) {
		if s.person != nil && s.person.ID != person.ID {
			return fault.New(fault.Forbidden, "%s has the controls, and may be signing in", s.person.Name).Next("Wait until they hand back.")
		}
		if time.Since(s.watchers[person.ID]) > time.Minute {
			watched := audit.Entry{Kind: "evidence.read", Content: audit.Fields{"session": id, "handle": "live", "by": person}}
			if err := h.engine.Log.Record(ctx, person.Tenant, watched); err != nil {
				return err
			}
			s.watchers[person.ID] = time.Now()
		}
		if s.person != nil && s.gate.HasCaught() { // it came after their input had settled
			if err := s.collect(ctx, &Result{}); err != nil {
				return err
			}
		}
		wait, err = s.surface.Capture(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return wait()
}
