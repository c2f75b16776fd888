package authority

import (
	"cmp"
	"context"
	"strings"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const (
	// MaxGrant is the longest that a session has level 4, in all.
	MaxGrant = 30 * time.Minute
	// WatchLease is how long a grant stands after its watcher last showed that they are there.
	WatchLease = 10 * time.Second
)

// A Grant gives one session level 4, while a person watches.
type Grant struct {
	Session      string    `json:"session"`
	By           string    `json:"by"`
	RollbackPlan string    `json:"rollback_plan"`
	Until        time.Time `json:"expires_at"`
	Watcher      string    `json:"watcher,omitempty"`
	WatchedUntil time.Time `json:"watched_until,omitzero"`
}

// Grant gives a live session level 4, once. It takes effect when someone watches.
func (a *Authority) Grant(ctx context.Context, admin identity.Actor, session, rollbackPlan string, life time.Duration) (g Grant, err error) {
	g = Grant{Session: session, By: admin.Name, RollbackPlan: strings.TrimSpace(rollbackPlan), Until: time.Now().Add(cmp.Or(life, MaxGrant))}
	err = a.administer(ctx, admin, "grant.given", func(tx *store.Tx) (any, error) {
		if row, err := tx.Session(session); err != nil || row.EndReason != "" {
			return nil, fault.New(fault.NotFound, "there is no live session %q", fault.Clip(session, 60)).Next("A grant is for one session, once it is open.")
		}
		if g.RollbackPlan == "" {
			return nil, fault.New(fault.InvalidInput, "a grant needs a rollback plan").Next("Say how what is done will be undone.")
		}
		if life < 0 || life > MaxGrant {
			return nil, fault.New(fault.InvalidInput, "a grant lasts 30 minutes at most").Next("Give a shorter time.")
		}
		if _, given, err := get[Grant](a, tx, kindGrant, session); err != nil || given {
			return nil, cmp.Or(err, error(fault.New(fault.Conflict, "session %s has had its grant, which cannot be extended", session).Next("Watch it to keep it in force, or grant a new session.")))
		}
		if err := checkText("a rollback plan", g.RollbackPlan); err != nil {
			return g, err
		}
		return g, a.put(tx, kindGrant, session, g)
	})
	return g, err
}

// Watch says that a person is watching a granted session, for the next WatchLease.
func (a *Authority) Watch(ctx context.Context, admin identity.Actor, session string) (g Grant, err error) {
	err = a.asAdmin(ctx, admin, func(tx *store.Tx) (err error) {
		if err := a.CheckDecision(tx, admin, session); err != nil {
			return err
		}
		row, _ := tx.Session(session) // one that is missing has no grant
		if g, _, err = get[Grant](a, tx, kindGrant, session); err == nil && (time.Now().After(g.Until) || row.EndReason != "") {
			err = fault.New(fault.NotFound, "session %q has ended, or has no grant that still runs", fault.Clip(session, 60)).Next("A live session that has had none gets one with `interlock grant SESSION --rollback PLAN`.")
		}
		if err == nil && (g.Watcher != admin.Name || time.Now().After(g.WatchedUntil)) {
			_, err = a.Log.Append(tx, audit.Entry{Session: session, Kind: "grant.watched", Content: audit.Fields{"by": admin, "grant": g}})
		}
		g.Watcher, g.WatchedUntil = admin.Name, time.Now().Add(WatchLease)
		if err != nil {
			return err
		}
		return a.put(tx, kindGrant, session, g)
	})
	return g, err
}

func (a *Authority) checkGrant(tx *store.Tx, s Scope) error {
	g, given, err := get[Grant](a, tx, kindGrant, s.Session)
	denied := func(why string) *fault.Error { return fault.New(fault.LevelDenied, "this needs level 4, and %s", why) }
	switch now := time.Now(); {
	case err != nil:
		return err
	case s.Level < policy.Admin:
		return denied("the session's key stops below it").Next("Only an admin can issue a key that reaches it.")
	case !given:
		return denied("the session has no grant").Next("An admin can give one, and watch, with `interlock grant %s --rollback PLAN`.", s.Session)
	case now.After(g.Until):
		return denied("the session's grant has run out").Next("A new session needs a new grant.")
	case now.After(g.WatchedUntil):
		return denied("no one is watching").Next("An admin can watch with `interlock grant %s`.", s.Session)
	}
	return nil
}
