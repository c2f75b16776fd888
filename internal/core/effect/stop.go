package effect

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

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

// EndSession records the end of a session that its own node has taken down, if it lived.
func (s *Stopper) EndSession(ctx context.Context, tenant, id string, why api.Ending) error {
	return s.records.db.Write(store.Stopping(ctx), tenant, func(tx *store.Tx) error { return s.endOwn(tx, id, why) })
}

// unopposed are the reasons for a session's end that say nothing against its writes.
var unopposed = []string{"done", "idle", "duration", "actions", "error"}

// endOwn ends a session that no person has stopped. Its committed writes join the queue, unless its end is against them.
func (s *Stopper) endOwn(tx *store.Tx, id string, why api.Ending) error {
	if row, err := registry.Find(tx, id); err != nil || row.EndReason != "" {
		return err
	}
	if !why.Shutdown && !slices.Contains(unopposed, why.Reason) {
		return s.EndSessionIn(tx, id, why)
	}
	if err := s.records.each(tx, store.EffectFilter{Session: id, States: []string{api.Staged}, OldestFirst: true}, func(e *Effect) error {
		if !e.CanOutliveSession() {
			return nil
		}
		err := s.records.enqueue(tx, e)
		if IsFinal(err) {
			return s.records.deny(tx, e, fault.From(err))
		}
		return err
	}); err != nil {
		return err
	}
	return s.end(tx, id, why, inSession)
}

// EndSessionIn ends a session, if it lives, and all that it has not sent. A rejection of one write leaves the others that it had queued.
func (s *Stopper) EndSessionIn(tx *store.Tx, id string, why api.Ending) error {
	if why.Reason == api.Rejected {
		return s.end(tx, id, why, inSession)
	}
	if err := s.stopLine(tx, id, why); err != nil {
		return err
	}
	return s.end(tx, id, why, unsent)
}

// end finishes a session's effects that are in one of the states, and marks it as ended.
func (s *Stopper) end(tx *store.Tx, id string, why api.Ending, states []string) error {
	row, err := registry.Find(tx, id)
	if err != nil {
		return err
	}
	state, reason, explanation := api.Expired, "session_ended", "Its session ended ("+why.Reason+") before it was sent."
	if why.Switch != "" { // as DenySwitchedOff would have, had its node known that the switch covers them
		state, reason, explanation = api.Denied, string(fault.SwitchedOff), why.Detail
	}
	if row.EndReason != "" {
		states = slices.DeleteFunc(slices.Clone(states), func(state string) bool { return state != api.Queued })
	}
	if len(states) > 0 {
		err = s.records.each(tx, store.EffectFilter{Session: id, States: states}, func(e *Effect) error { return s.records.finish(tx, e, state, reason, explanation) })
	}
	if err != nil || row.EndReason != "" {
		return err
	}
	return s.sessions.MarkEnded(tx, id, why)
}

// stopLine hands back the approved writes that a live session was playing, or another session would carry on at once.
func (s *Stopper) stopLine(tx *store.Tx, id string, why api.Ending) error {
	row, err := registry.Find(tx, id)
	if err != nil || row.EndReason != "" {
		return err
	}
	if _, err := tx.LatestRecord(id, registry.Replayed{}.EventKind()); errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return s.records.each(tx, store.EffectFilter{States: []string{api.Queued}, Targets: []string{row.Target}}, func(e *Effect) error {
		if !isCleared(e.Approval) {
			return nil
		}
		return s.records.giveBack(tx, e, fault.New(fault.SessionEnded, "Nothing was sent. The session that was sending the queue was stopped: %s.", why.Detail))
	})
}

// EndAllSessions ends every live session of the tenant.
func (s *Stopper) EndAllSessions(tx *store.Tx, why api.Ending) error {
	live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: math.MaxInt32})
	for i := 0; i < len(live) && err == nil; i++ {
		err = s.EndSessionIn(tx, live[i].ID, why)
	}
	return err
}

// ExpireUnsent ends what a session has not sent or, with "", what the whole tenant has not. It spares what was queued and is older than since.
func (s *Stopper) ExpireUnsent(tx *store.Tx, session string, since time.Time, reason, explanation string) error {
	return s.records.each(tx, store.EffectFilter{Session: session, States: unsent}, func(e *Effect) error {
		if e.State == api.Queued && time.UnixMilli(e.Write.At).Before(since) {
			return nil
		}
		return s.records.finish(tx, e, api.Expired, reason, explanation)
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
	err = s.records.each(tx, store.EffectFilter{States: []string{api.Prepared, api.Staged, api.Queued, api.Committing}, OldestFirst: true}, func(e *Effect) error {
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
	if e.State != api.Prepared {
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
	rows, err := tx.Effects(store.EffectFilter{Session: session, States: []string{api.Prepared, api.Staged, api.Queued, api.Committing, api.Unknown}})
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
