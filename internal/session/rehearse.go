package session

import (
	"context"
	"errors"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// Rehearse plays an operation for each row, up to its held write, and sends nothing. Each is told of every row in turn;
// with a drift fault it may get the write that came nearest. The error is for what stopped the whole.
func (h *Host) Rehearse(ctx context.Context, agent identity.Actor, target string, op *policy.Operation, rows []policy.Params, each func(row int, caught *effect.Caught, err error)) error {
	return h.RehearseAs(ctx, authority.Scope{Actor: agent, Target: target}, op, rows, each)
}

// RehearseAs is Rehearse for the agent of an earlier session, with the same person and resource.
func (h *Host) RehearseAs(ctx context.Context, asker authority.Scope, op *policy.Operation, rows []policy.Params, each func(row int, caught *effect.Caught, err error)) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	var s *session
	stop := func() {
		if s != nil {
			s.life.stop("done", "the rehearsal is over")
			<-s.life.stopped
		}
	}
	defer stop()
	for i, params := range rows {
		if s == nil || s.progress.actions+len(op.Steps)+1 > s.target.Limits.Actions {
			stop()
			var err error
			if s, err = h.openPlayer(ctx, asker, "Rehearse "+op.Name()+", and send nothing", &effect.Replay{}); err != nil {
				return err
			}
		}
		if !s.life.takeTurn(ctx) {
			return ErrElsewhere
		}
		var caught *effect.Caught
		var failure error
		if err := h.workIn(s, &api.Result{}, func(ctx context.Context, s *session) error {
			if err := s.recorder.permit(ctx, authority.Need{Operation: new(op.Name())}); err != nil {
				return err
			}
			if asker.Session != "" { // so that its values are erased with that session
				if err := s.recorder.record(ctx, registry.Running, registry.Replayed{From: asker.Session}); err != nil {
					return err
				}
			}
			s.progress.clock.count(0, true)
			switch caught, failure = s.catchOperation(ctx, op, params); {
			case failure == nil:
				s.writes.drop(caught.Proposal)
			case errors.Is(failure, errSignedOut):
				return fault.New(fault.LoginFailed, "the app asks for a sign-in, so the rehearsal could not begin").
					Next("Take over a session, sign in, and keep the sign-in as you hand back; or give the target a login.")
			default:
				failure = s.redacted(failure)
			}
			return nil
		}); err != nil {
			return err
		}
		each(i, caught, failure)
	}
	return nil
}
