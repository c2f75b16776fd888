// Package registry keeps the stored side of sessions: that one lives, is paused or has ended, and its audit records.
// Any node can read and change that. The sandbox itself belongs to package session, on one node.
package registry

import (
	"context"
	"errors"
	"time"

	"interlock/api"
	"interlock/internal/core/alert"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Config is what the registry works with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Evidence  *evidence.Locker
	Authority *authority.Authority
	Alerts    *alert.Alerter
	// Changed is fired when a session is paused, resumed or ended.
	Changed *pulse.Pulse
}

// Sessions reads and changes the state of sessions. Its callers check who asks.
type Sessions struct{ c Config }

// New returns the sessions of a store.
func New(c Config) *Sessions { return &Sessions{c} }

// NotFound is the fault for a session that does not exist, or that the caller may not know of.
func NotFound(id string) error {
	return fault.New(fault.NotFound, "there is no session %q", fault.Clip(id, 60)).Next("Use the id that open_session returned.")
}

// Find returns a session's row.
func Find(tx *store.Tx, id string) (store.Session, error) {
	row, err := tx.Session(id)
	if errors.Is(err, store.ErrNotFound) {
		return row, NotFound(id)
	}
	return row, err
}

// Row is Find outside a transaction.
func (s *Sessions) Row(ctx context.Context, tenant, id string) (store.Session, error) {
	return Find(s.c.DB.Read(ctx, tenant), id)
}

// Live lists up to limit of the live sessions of an actor or, with "", of the whole tenant.
func (s *Sessions) Live(ctx context.Context, tenant, actor string, limit int) ([]store.Session, error) {
	return s.c.DB.Read(ctx, tenant).Sessions(store.SessionFilter{State: "live", Actor: actor, Limit: limit})
}

// Status returns a session as people see it.
func (s *Sessions) Status(ctx context.Context, tenant, id string) (api.Session, error) {
	return s.StatusIn(s.c.DB.Read(ctx, tenant), id)
}

// StatusIn is Status inside a transaction.
func (s *Sessions) StatusIn(tx *store.Tx, id string) (api.Session, error) {
	row, err := Find(tx, id)
	if err != nil {
		return api.Session{}, err
	}
	v := api.Session{ID: row.ID, Target: row.Target, Actor: row.ActorID, OpenedAt: audit.Timestamp(row.OpenedAt), State: "running"}
	switch {
	case row.EndReason != "":
		v.State, v.Ended = "ended", &api.Ending{Reason: row.EndReason, Detail: "its data has been erased"}
		if err = s.c.Keys.OpenJSON(tx, row.ID, "session", row.Content, v.Ended); errors.Is(err, keyring.ErrDestroyed) {
			err = nil
		}
	case row.Paused():
		v.State, v.Paused = "paused", &api.Pause{}
		err = s.c.Keys.OpenJSON(tx, row.ID, "pause", row.Pause, v.Paused)
	}
	return v, err
}

// A Requirement is the state that a session must be in.
type Requirement int

// The requirements.
const (
	// Live is any state but ended. It is enough to look, and for a person's approval.
	Live Requirement = iota
	// Running is live, and not paused but for a sign-in. An action needs that.
	Running
)

// Check returns nil if the session meets the requirement, and else a fault that says why not.
func (s *Sessions) Check(ctx context.Context, tenant, id string, wanted Requirement) error {
	return s.CheckIn(s.c.DB.Read(ctx, tenant), id, wanted)
}

// CheckIn is Check inside a transaction.
func (s *Sessions) CheckIn(tx *store.Tx, id string, wanted Requirement) error {
	v, err := s.StatusIn(tx, id)
	switch {
	case err != nil:
		return err
	case v.Paused != nil && v.Paused.Reason != api.PausedForSignIn && wanted == Running:
		return PausedFault(id, *v.Paused)
	case v.Ended == nil:
		return nil
	}
	ended := fault.New(fault.SessionEnded, "the session has ended (%s): %s", v.Ended.Reason, v.Ended.Detail)
	switch {
	case v.Ended.Switch != "" && s.c.Authority.HasSwitch(tx, v.Ended.Switch):
		return fault.New(fault.SwitchedOff, "%v", ended).Next("Stop, and tell the user. Only an admin can lift the switch.")
	case v.Ended.Reason == api.Rejected:
		return ended.Next("Tell the user, and do not try that write again unless they ask.")
	}
	return ended.Next("Call open_session to start another.")
}

// PausedFault is what acting in a paused session gets.
func PausedFault(session string, why api.Pause) *fault.Error {
	return fault.New(fault.NeedsPerson, "the session is paused (%s): %s", why.Reason, why.Detail).
		Next("Tell the user. You can still look; a person lets you act again in the console, or with `interlock session resume %s`.", session)
}

// MarkPaused pauses a live session. The first reason stands, unless it is a sign-in, which stops nothing. By is nil if Interlock itself pauses it.
func (s *Sessions) MarkPaused(tx *store.Tx, id string, why api.Pause, by *identity.Actor) error {
	waits, err := s.waitsForSignIn(tx, id)
	if waits {
		_, err = tx.ResumeSession(id)
	}
	if err != nil {
		return err
	}
	sealed, err := s.c.Keys.SealJSON(tx, id, "pause", why)
	if err != nil {
		return err
	}
	if changed, err := tx.PauseSession(id, sealed); err != nil || !changed {
		return err
	}
	return s.logChange(tx, id, paused{why, by})
}

func (s *Sessions) waitsForSignIn(tx *store.Tx, id string) (bool, error) {
	v, err := s.StatusIn(tx, id)
	return err == nil && v.Paused != nil && v.Paused.Reason == api.PausedForSignIn, err
}

// MarkResumed lifts a pause, if there is one.
func (s *Sessions) MarkResumed(tx *store.Tx, id, detail string, by identity.Actor) error {
	if changed, err := tx.ResumeSession(id); err != nil || !changed {
		return err
	}
	return s.logChange(tx, id, resumed{detail, by})
}

// MarkOpened stores a new session, if its scope is permitted, with a lease until that time.
func (s *Sessions) MarkOpened(tx *store.Tx, scope authority.Scope, target *policy.Target, lease time.Time) error {
	if err := s.c.Authority.Permit(tx, scope, authority.Need{}); err != nil {
		return err
	}
	if err := tx.AddSession(scope.Row(lease.UnixMilli())); err != nil {
		return err
	}
	if len(target.Operations) > 0 {
		if err := s.c.Authority.StorePolicy(tx, target); err != nil {
			return err
		}
	}
	_, err := s.c.Log.Append(tx, audit.Entry{Session: scope.Session, Content: Opened{scope}})
	return err
}

// MarkEnded ends a live session. Call it through effect.Stopper, which ends the session's unsent effects too.
func (s *Sessions) MarkEnded(tx *store.Tx, id string, why api.Ending) error {
	content, err := s.c.Keys.SealJSON(tx, id, "session", why)
	if err != nil {
		return err
	}
	if _, err := tx.EndSession(id, why.Reason, content); err != nil {
		return err
	}
	return s.logChange(tx, id, Ended{why})
}

func (s *Sessions) logChange(tx *store.Tx, id string, content audit.Content) error {
	tx.AfterCommit(s.c.Changed.Fire)
	_, err := s.c.Log.Append(tx, audit.Entry{Session: id, Content: content})
	return err
}
