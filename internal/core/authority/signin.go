package authority

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"interlock/internal/core/identity"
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
	// Terms, if set, are those of the only policy under which it is used. See CheckUse.
	Terms string `json:"terms,omitempty"`
}

// KeepSignIn stores a sign-in, in place of any that its target had at that origin.
func (a *Authority) KeepSignIn(tx *store.Tx, s SignIn) error {
	told := s
	told.Cookies = nil
	_, err := a.Log.Append(tx, audit.Entry{Session: s.Session, Kind: "sign_in.kept", Content: told})
	if err != nil {
		return err
	}
	return a.put(tx, kindSignIn, s.Target+" "+s.Origin, s)
}

// SignInsAt returns those that are kept for a session's account at an origin, under any target's name, newest first.
func (a *Authority) SignInsAt(tx *store.Tx, scope Scope, origin string) ([]SignIn, error) {
	all, err := list[SignIn](a, tx, kindSignIn)
	slices.Reverse(all)
	return slices.DeleteFunc(all, func(s SignIn) bool {
		here := s.Origin == origin || s.Origin == "" && s.Target == scope.Target // format 1 kept no origin, but each cookie has its own
		return !here || s.Account != scope.Account || time.Now().After(s.Until)
	}), err
}

// SignIns lists those that are kept, without their cookies.
func (a *Authority) SignIns(tx *store.Tx) ([]SignIn, error) {
	all, err := list[SignIn](a, tx, kindSignIn)
	for i := range all {
		all[i].Cookies = nil
	}
	return all, err
}

// forgetSignIn destroys what is kept for a target, or for a target and an origin after a space.
func (a *Authority) forgetSignIn(tx *store.Tx, target string) error {
	return a.DropSignIns(tx, func(s SignIn) bool { return target == s.Target || target == s.Target+" "+s.Origin })
}

// DropSignIns destroys those of which gone is true, and any that is damaged, which must not hold up a kill switch.
func (a *Authority) DropSignIns(tx *store.Tx, gone func(SignIn) bool) error {
	all, err := tx.Controls(kindSignIn)
	for i := 0; i < len(all) && err == nil; i++ {
		var kept []SignIn
		if kept, err = open[SignIn](a, tx, all[i]); errors.Is(err, keyring.ErrDamaged) || err == nil && gone(kept[0]) {
			err = tx.DeleteControl(kindSignIn, all[i].ID)
		}
	}
	return err
}

// RevokeSignIn destroys what is kept for a target, on an admin's word.
func (a *Authority) RevokeSignIn(ctx context.Context, admin identity.Actor, target string) error {
	return a.administer(ctx, admin, "sign_in.forgotten", func(tx *store.Tx) (any, error) {
		if err := checkText("a target", target); err != nil {
			return target, err
		}
		return target, a.forgetSignIn(tx, target)
	})
}
