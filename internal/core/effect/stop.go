package effect

import (
	"context"
	"errors"
	"math"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// A Stopper ends sessions, and effects that are not finished. Its callers check who asks.
type Stopper struct {
	records  *records
	sessions *registry.Sessions
}

// EndSession records a session's end, if it lived, and ends what it had not sent.
func (s *Stopper) EndSession(ctx context.Context, tenant, id string, why api.Ending) error {
	return s.records.db.Write(store.Stopping(ctx), tenant, func(tx *store.Tx) error { return s.EndSessionIn(tx, id, why) })
}

// EndSessionIn is EndSession inside a transaction.
func (s *Stopper) EndSessionIn(tx *store.Tx, id string, why api.Ending) error {
	if row, err := registry.Find(tx, id); err != nil || row.EndReason != "" {
		return err
	}
	state, reason, explanation := api.Expired, "session_ended", "Its session ended ("+why.Reason+") before it was sent."
	if why.Switch != "" { // as DenySwitchedOff would have, had its node known that the switch covers them
		state, reason, explanation = api.Denied, string(fault.SwitchedOff), why.Detail
	}
	if err := s.finishUnsent(tx, id, state, reason, explanation); err != nil {
		return err
	}
	return s.sessions.MarkEnded(tx, id, why)
}

// EndAllSessions ends every live session of the tenant.
func (s *Stopper) EndAllSessions(tx *store.Tx, why api.Ending) error {
	live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: math.MaxInt32})
	for i := 0; i < len(live) && err == nil; i++ {
		err = s.EndSessionIn(tx, live[i].ID, why)
	}
	return err
}

// ExpireUnsent ends what a session has not sent or, with "", what the whole tenant has not.
func (s *Stopper) ExpireUnsent(tx *store.Tx, session, reason, explanation string) error {
	return s.finishUnsent(tx, session, api.Expired, reason, explanation)
}

func (s *Stopper) finishUnsent(tx *store.Tx, session, state, reason, explanation string) error {
	return s.records.each(tx, store.EffectFilter{Session: session, States: unsent}, func(e *Effect) error {
		return s.records.finish(tx, e, state, reason, explanation)
	})
}

// DenySwitchedOff ends the unsent effects that a kill switch covers.
func (s *Stopper) DenySwitchedOff(tx *store.Tx, w authority.Switch) error {
	return s.records.each(tx, store.EffectFilter{States: unsent}, func(e *Effect) error {
		target, _, _ := s.records.operation(tx, e) // without it, the session's own node finds what this one misses
		if stop := w.Stops(e.Scope, target, e.Need()); stop != nil {
			return s.records.deny(tx, e, fault.From(stop))
		}
		return nil
	})
}

// PresumeAllSent makes every unfinished effect unknown, for a store that has gone back in time. It returns their ids.
func (s *Stopper) PresumeAllSent(tx *store.Tx) (ids []string, err error) {
	ids = []string{}
	err = s.records.each(tx, store.EffectFilter{States: []string{api.Prepared, api.Staged, api.Committing}, OldestFirst: true}, func(e *Effect) error {
		ids = append(ids, e.ID)
		return s.presumeSent(tx, e)
	})
	return ids, err
}

// presumeSent takes an effect along the path that it may have gone, which spends its operation id or claims its content.
func (s *Stopper) presumeSent(tx *store.Tx, e *Effect) error {
	if e.State == api.Committing {
		return s.records.interrupt(tx, e)
	}
	if e.WriteKey != "" {
		if _, err := tx.Claim(claim.Write, e.WriteKey, e.ID); err != nil {
			return err
		}
	}
	path := []string{api.Staged, api.Committing, api.Unknown}
	if e.State == api.Staged {
		path = path[1:]
	}
	if e.Approval == api.ApprovalPending {
		e.Approval = api.ApprovalRequired
	}
	e.Sent, e.Obstacle = api.SentMaybe, nil
	e.Reason, e.Explanation = "restored", "The store was restored from a backup in which it was unfinished, so it may have been sent since."
	return s.records.move(tx, e, Event{Name: "restored"}, path...)
}

// EscalateErased closes what an ended session left unresolved, since nothing could read it back once it is erased.
func (s *Stopper) EscalateErased(tx *store.Tx, session string) error {
	rows, err := tx.Effects(store.EffectFilter{Session: session, States: []string{api.Prepared, api.Staged, api.Committing, api.Unknown}})
	for i := 0; i < len(rows) && err == nil; i++ {
		var e *Effect
		if e, err = s.records.open(tx, rows[i]); errors.Is(err, keyring.ErrDamaged) {
			e.Content, err = nil, nil
		}
		if err == nil && e.State != api.Unknown { // an unsent one is left only if it is damaged, and then its state proves nothing
			err = s.presumeSent(tx, e)
		}
		if err == nil {
			err = s.records.finish(tx, e, api.Escalated, "erased", "It was erased before its outcome was known.")
		}
	}
	return err
}
