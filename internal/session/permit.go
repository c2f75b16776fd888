package session

import (
	"context"
	"errors"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// permit asks the authority, and ends the session if it may not even go on.
func (s *session) permit(tx *store.Tx, need authority.Need) error {
	a := s.host.engine.Authority
	refusal := a.Permit(tx, s.scope, need)
	if refusal == nil {
		return nil
	}
	if err := a.Permit(tx, s.scope, authority.Need{}); fault.Is(err, fault.SwitchedOff) || fault.Is(err, fault.SessionEnded) {
		why := effect.Ending{Reason: "told_to_stop", Detail: err.Error()}
		if stop, isSwitch := errors.AsType[*authority.Stop](err); isSwitch {
			why.Switch = stop.Switch
		}
		s.cancel(stopReason{Ending: why})
	}
	return refusal
}

// obey acts on what was switched off while the session was doing nothing that would have asked.
func (s *session) obey(ctx context.Context) {
	tx := s.host.engine.DB.Read(ctx, s.tenant())
	_ = s.permit(tx, authority.Need{}) // it ends the session itself, and a failing store lets nothing happen anyway
	s.gate.CutStreams(func(address string, writes bool) bool {
		return s.permit(tx, authority.Need{Read: true, Write: writes, Address: address}) != nil
	})
}
