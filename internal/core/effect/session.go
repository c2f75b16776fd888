package effect

import (
	"context"
	"errors"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// NoSession is the fault for a session that the caller may not know of.
func NoSession(id string) error {
	return fault.New(fault.NotFound, "there is no session %q", fault.Clip(id, 60)).Next("Use the id that open_session returned.")
}

func findSession(tx *store.Tx, id string) (store.Session, error) {
	row, err := tx.Session(id)
	if errors.Is(err, store.ErrNotFound) {
		return row, NoSession(id)
	}
	return row, err
}

// A SessionView is a session as people see it.
type SessionView struct {
	ID       string  `json:"id"`
	Target   string  `json:"target"`
	Actor    string  `json:"actor_id"`
	OpenedAt string  `json:"opened_at"`
	State    string  `json:"state" enum:"running,paused,ended"`
	Paused   *Pause  `json:"paused,omitempty"`
	Ended    *Ending `json:"ended,omitempty"`
}

// Status returns a session to a caller that has already checked who asks.
func (en *Engine) Status(tx *store.Tx, id string) (SessionView, error) {
	row, err := findSession(tx, id)
	if err != nil {
		return SessionView{}, err
	}
	v := SessionView{ID: row.ID, Target: row.Target, Actor: row.ActorID, OpenedAt: audit.Timestamp(row.OpenedAt), State: "running"}
	switch {
	case row.EndReason != "":
		v.State, v.Ended = "ended", &Ending{Reason: row.EndReason, Detail: "its data has been erased"}
		if err = en.unseal(tx, row.ID, "session", row.Content, v.Ended); errors.Is(err, keyring.ErrDestroyed) {
			err = nil
		}
	case row.Paused():
		v.State, v.Paused = "paused", &Pause{}
		err = en.unseal(tx, row.ID, "pause", row.Pause, v.Paused)
	}
	return v, err
}

// CheckSession returns nil if the session lives, and else a fault that says why it ended.
func (en *Engine) CheckSession(tx *store.Tx, id string) error {
	v, err := en.Status(tx, id)
	if err != nil {
		return err
	}
	return en.refusalAfter(tx, v.Ended)
}

// CheckActive is CheckSession for an action, which a pause also refuses.
func (en *Engine) CheckActive(tx *store.Tx, id string) error {
	v, err := en.Status(tx, id)
	switch {
	case err != nil:
		return err
	case v.Paused != nil:
		return v.Paused.Refusal(id)
	}
	return en.refusalAfter(tx, v.Ended)
}

// refusalAfter returns nil if there has been no ending.
func (en *Engine) refusalAfter(tx *store.Tx, ending *Ending) error {
	if ending == nil {
		return nil
	}
	ended := fault.New(fault.SessionEnded, "the session has ended (%s): %s", ending.Reason, ending.Detail)
	switch {
	case ending.Switch != "" && en.Authority.HasSwitch(tx, ending.Switch):
		return fault.New(fault.SwitchedOff, "%v", ended).Next("Stop, and tell the user. Only an admin can lift the switch.")
	case ending.Reason == Rejected:
		return ended.Next("Tell the user, and do not try that write again unless they ask.")
	}
	return ended.Next("Call open_session to start another.")
}

// An Ending is why a session ended.
type Ending struct {
	Reason string `json:"reason" enum:"done,duration,idle,actions,error,told_to_stop,rejected,violation"`
	Detail string `json:"detail"`
	// Switch is the kill switch that ended it, if one did.
	Switch string `json:"switch,omitempty"`
}

// EndSession records a session's end, if it lived, and ends what it had not sent.
func (en *Engine) EndSession(ctx context.Context, tenant, id string, why Ending) error {
	return en.write(store.Stopping(ctx), tenant, func(tx *store.Tx) error { return en.endSession(tx, id, why) })
}

func (en *Engine) endSession(tx *store.Tx, id string, why Ending) error {
	if row, err := findSession(tx, id); err != nil || row.EndReason != "" {
		return err
	}
	unsent, err := en.loadUndamaged(tx, store.EffectFilter{Session: id, States: []State{Prepared, Staged}})
	for i := 0; i < len(unsent) && err == nil; i++ {
		if why.Switch != "" { // as SwitchOff would have, had its node known that the switch covers it
			err = en.finish(tx, unsent[i], Denied, string(fault.SwitchedOff), why.Detail)
		} else {
			err = en.finish(tx, unsent[i], Expired, "session_ended", "Its session ended ("+why.Reason+") before it was sent.")
		}
	}
	if err != nil {
		return err
	}
	content, err := en.seal(tx, id, "session", why)
	if err != nil {
		return err
	}
	if _, err := tx.EndSession(id, why.Reason, content); err != nil {
		return err
	}
	_, err = en.Log.Append(tx, audit.Entry{Session: id, Kind: "session.ended", Content: why})
	return err
}
