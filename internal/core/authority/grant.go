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

// Grants are the sessions' grants of level 4.
type Grants struct{ a *Authority }

// Grants returns the grants.
func (a *Authority) Grants() Grants { return Grants{a} }

// Give gives a live session level 4, once. It takes effect when someone watches.
func (s Grants) Give(ctx context.Context, admin identity.Actor, session, rollbackPlan string, life time.Duration) (Grant, error) {
	g := Grant{Session: session, By: admin.Name, RollbackPlan: strings.TrimSpace(rollbackPlan), Until: time.Now().Add(cmp.Or(life, MaxGrant))}
	return changeSetting(ctx, s.a, admin, AdminLoosens, "grant.given", func(tx *store.Tx) (Grant, error) {
		if row, err := tx.Session(session); err != nil || row.EndReason != "" {
			return g, fault.New(fault.NotFound, "there is no live session %q", fault.Clip(session, 60)).Next("A grant is for one session, once it is open.")
		}
		if g.RollbackPlan == "" {
			return g, fault.New(fault.InvalidInput, "a grant needs a rollback plan").Next("Say how what is done will be undone.")
		}
		if life < 0 || life > MaxGrant {
			return g, fault.New(fault.InvalidInput, "a grant lasts 30 minutes at most").Next("Give a shorter time.")
		}
		if given, err := s.a.grants.has(tx, session); err != nil {
			return g, err
		} else if given {
			return g, fault.New(fault.Conflict, "session %s has had its grant, which cannot be extended", session).Next("Watch it to keep it in force, or grant a new session.")
		}
		if err := CheckText("a rollback plan", g.RollbackPlan); err != nil {
			return g, err
		}
		return g, s.a.grants.put(tx, session, g)
	})
}

// Watch says that a person is watching a granted session, for the next WatchLease. Only the start of a watch is logged.
func (s Grants) Watch(ctx context.Context, admin identity.Actor, session string) (g Grant, err error) {
	command := Command{Needs: identity.Administer, Class: Decides, Sessions: []string{session}, ExemptsOwner: true}
	err = s.a.Apply(ctx, admin, command, func(tx *store.Tx) (entry audit.Entry, err error) {
		if g, _, err = s.a.grants.get(tx, session); err != nil {
			return entry, err
		}
		if row, _ := tx.Session(session); time.Now().After(g.Until) || row.EndReason != "" { // one that is missing has no grant
			return entry, fault.New(fault.NotFound, "session %q has ended, or has no grant that still runs", fault.Clip(session, 60)).
				Next("A live session that has had none gets one with `interlock grant SESSION --rollback PLAN`.")
		}
		if g.Watcher != admin.Name || time.Now().After(g.WatchedUntil) {
			entry = audit.Entry{Session: session, Content: grantWatched{admin, g}}
		}
		g.Watcher, g.WatchedUntil = admin.Name, time.Now().Add(WatchLease)
		return entry, s.a.grants.put(tx, session, g)
	})
	return g, err
}

func (a *Authority) checkGrant(tx *store.Tx, s Scope) error {
	g, given, err := a.grants.get(tx, s.Session)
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
