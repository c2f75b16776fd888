package session

import (
	"cmp"
	"context"
	"errors"

	"interlock/internal/gate"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/store"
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

// recordRequest is the last word on a request that the policy would pass or hold.
func (s *session) recordRequest(ctx context.Context, e gate.Event) error {
	if err := context.Cause(s.life); err != nil {
		return err
	}
	en := s.host.engine
	var refusal error
	if holds := e.Verdict == policy.Hold.String(); holds || e.Verdict == policy.Pass.String() {
		need := authority.Need{Read: true, Write: holds || e.Rule == policy.RuleSocket || e.Rule == policy.RuleConnect, Address: e.Origin}
		if refusal = s.permit(en.DB.Read(ctx, s.tenant()), need); refusal != nil {
			e.Verdict, e.Rule = policy.Deny.String(), string(fault.From(refusal).Code)
		}
	}
	entry := audit.Entry{Session: s.scope.Session, Kind: "request." + e.Verdict, Content: e}
	if e.Rule == "origins" || e.Rule == "duplicate" {
		entry.Counts = map[string]int64{"rule." + e.Rule: 1}
	}
	return cmp.Or(en.Log.Record(ctx, s.tenant(), entry), refusal)
}
