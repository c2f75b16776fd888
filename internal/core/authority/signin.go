package authority

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// MaxKeptSignIn is the longest that a person's sign-in is kept.
const MaxKeptSignIn = 30 * 24 * time.Hour

// A SignIn is the cookies of a person's sign-in, which later sessions on its target and account start with.
type SignIn struct {
	Target string `json:"target"`
	// Origin is the target's first. Every app that --allow admits has the same name, so that alone would not tell them apart.
	Origin  string          `json:"origin,omitempty"`
	Account string          `json:"account"`
	By      string          `json:"by"`
	Session string          `json:"session"`
	Until   time.Time       `json:"until"`
	Cookies json.RawMessage `json:"cookies,omitempty"`
	// Storage is what its pages kept in the browser, where some apps have their token.
	Storage json.RawMessage `json:"storage,omitempty"`
	// Name is a digest of the name that was signed in with, where the gate could tell.
	Name string `json:"name,omitempty"`
	// Terms, if set, are those of the only policy under which it is used. See CheckUse.
	Terms string `json:"terms,omitempty"`
}

// SignIns are the sign-ins that people have kept.
type SignIns struct{ a *Authority }

// SignIns returns the kept sign-ins.
func (a *Authority) SignIns() SignIns { return SignIns{a} }

// Keep stores a person's sign-in, in place of any that its target had at that origin.
func (s SignIns) Keep(ctx context.Context, person identity.Actor, kept SignIn) error {
	logged := kept
	logged.Cookies, logged.Storage, logged.Name = nil, nil, ""
	command := Command{Needs: identity.Decide, Class: Decides, Sessions: []string{kept.Session}}
	return s.a.Apply(ctx, person, command, func(tx *store.Tx) (audit.Entry, error) {
		return audit.Entry{Session: kept.Session, Content: SignInKept{logged}}, s.a.signIns.put(tx, kept.Target+" "+kept.Origin, kept)
	})
}

// At returns those that are kept for a session's account at an origin, under any target's name, newest first.
func (s SignIns) At(ctx context.Context, scope Scope, origin string) ([]SignIn, error) {
	all, err := s.a.signIns.list(s.a.db.Read(ctx, scope.Actor.Tenant))
	slices.Reverse(all)
	return slices.DeleteFunc(all, func(kept SignIn) bool {
		here := kept.Origin == origin || kept.Origin == "" && kept.Target == scope.Target // format 1 kept no origin, but each cookie has its own
		return !here || kept.Account != scope.Account || time.Now().After(kept.Until)
	}), err
}

// List returns them to an admin, without their cookies.
func (s SignIns) List(ctx context.Context, admin identity.Actor) ([]SignIn, error) {
	if err := admin.Require(identity.Administer); err != nil {
		return nil, err
	}
	all, err := s.a.signIns.list(s.a.db.Read(ctx, admin.Tenant))
	for i := range all {
		all[i].Cookies, all[i].Storage, all[i].Name = nil, nil, ""
	}
	return all, err
}

// Drop destroys those of which gone is true, and any that is damaged, which must not hold up a kill switch.
func (s SignIns) Drop(tx *store.Tx, gone func(SignIn) bool) error {
	all, err := tx.Controls(s.a.signIns.kind)
	for i := 0; i < len(all) && err == nil; i++ {
		var kept []SignIn
		if kept, err = s.a.signIns.open(tx, all[i]); errors.Is(err, keyring.ErrDamaged) || err == nil && gone(kept[0]) {
			err = s.a.signIns.delete(tx, all[i].ID)
		}
	}
	return err
}

// Forget destroys what is kept for a target, or for a target and an origin after a space.
func (s SignIns) Forget(ctx context.Context, admin identity.Actor, target string) error {
	_, err := changeSetting(ctx, s.a, admin, AdminStops, "sign_in.forgotten", func(tx *store.Tx) (string, error) {
		if err := CheckText("a target", target); err != nil {
			return target, err
		}
		return target, s.Drop(tx, func(kept SignIn) bool { return target == kept.Target || target == kept.Target+" "+kept.Origin })
	})
	return err
}

// BindTo ties a sign-in to the policy of the session that keeps it, if that session's process distrusts the data folder.
func (s *SignIn) BindTo(scope Scope) {
	if scope.Guarded {
		s.Terms = scope.Terms
	}
}

// CheckUse returns nil if a session may start with the sign-in. Otherwise an agent with a
// shell could start a process of its own, with a policy that asks no one, and write as the person.
func (s *SignIn) CheckUse(scope Scope) *fault.Error {
	if s.Terms == "" || scope.Guarded && s.Terms == scope.Terms {
		return nil
	}
	return fault.New(fault.NeedsPerson, "the kept sign-in was not used, since it was kept under another policy, or this process trusts the data folder").
		Next("Ask the user to take over, sign in, and keep the sign-in again.")
}
