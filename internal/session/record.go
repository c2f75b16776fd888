package session

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// note keeps a record of something that has already happened, to be written with the next.
// It is also counted under each of the tallies.
func (s *session) note(kind string, content any, tallies ...string) {
	entry := audit.Entry{Session: s.scope.Session, Kind: kind, Content: content, Counts: map[string]int64{}}
	for _, name := range tallies {
		entry.Counts[name] = 1
	}
	s.unwritten = append(s.unwritten, entry)
}

// record stores what is about to happen, provided that the session still lives and may look.
func (s *session) record(ctx context.Context, kind string, contents ...any) error {
	en := s.host.engine
	s.mu.Lock()
	for _, dialog := range s.dialogs.seen {
		if s.person == nil { // one that a person meets may show a recovery code
			s.note("dialog", dialog)
		}
	}
	s.dialogs.seen = nil
	s.mu.Unlock()
	entries := slices.Clone(s.unwritten)
	for _, content := range contents {
		entries = append(entries, audit.Entry{Session: s.scope.Session, Kind: kind, Content: content})
	}
	checkSession := en.CheckSession
	if kind == "action" || kind == "recovery" {
		checkSession = en.CheckActive
	}
	err := en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) error {
		if err := checkSession(tx, s.scope.Session); err != nil {
			return err
		}
		if err := s.permit(tx, authority.Need{Read: true}); err != nil {
			return err
		}
		_, err := en.Log.Append(tx, entries...)
		return err
	})
	if err == nil {
		s.unwritten = nil
	}
	return err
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

// recordLate records what follows the session's end. Of an erased session it keeps only the kind, outside the session's trail.
func (s *session) recordLate(ctx context.Context, kind string, content any) error {
	en := s.host.engine
	return en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) error {
		entry := audit.Entry{Session: s.scope.Session, Kind: kind, Content: content}
		row, err := tx.Session(s.scope.Session)
		if err != nil {
			return err
		}
		if erased := row.EndReason != "" && len(row.Content) == 0; erased {
			entry = audit.Entry{Kind: kind, Content: audit.Fields{"session": s.scope.Session}}
		}
		_, err = en.Log.Append(tx, entry)
		return err
	})
}
