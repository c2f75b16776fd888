package authority

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A SavedLogin is a sign-in that a person showed, kept as the login of a target whose policy has none. It holds no secret.
type SavedLogin struct {
	ID     string `json:"id"`
	Target string `json:"target"`
	// Base tells apart the apps that --allow admits, which all have one name.
	Base string `json:"base"`
	// Text is what would stand under login in the policy, and Secrets are the sources that it names.
	Text    string   `json:"text"`
	Secrets []string `json:"secrets"`
	// Account is as SignIn's Name.
	Account string `json:"account,omitempty"`
	By      string `json:"by"`
	At      string `json:"at"`
}

// Logins are those that admins have saved. They change no terms and end no session.
type Logins struct{ a *Authority }

// Logins returns the saved logins.
func (a *Authority) Logins() Logins { return Logins{a} }

// Save stores a login that has been rehearsed, in place of any that the target had. The admission record is needed only if it has none.
func (l Logins) Save(ctx context.Context, admin identity.Actor, t *policy.Target, text, account string, admission policy.Admission) (SavedLogin, error) {
	return changeSetting(ctx, l.a, admin, AdminLoosens, "login.saved", func(tx *store.Tx) (SavedLogin, error) {
		with, err := t.WithLogin(text, account)
		if err != nil {
			return SavedLogin{}, err
		}
		saved := SavedLogin{
			ID: appKey(t), Target: t.Name(), Base: t.Base(), Text: text, Secrets: (&policy.Target{Login: with.Login}).Secrets(), Account: account, By: admin.Name, At: now(),
		}
		return saved, cmp.Or(l.a.Operations().Admit(tx, admin, t, admission), l.a.logins.put(tx, saved.ID, saved))
	})
}

// Remove takes a login away from the sessions that open afterwards.
func (l Logins) Remove(ctx context.Context, admin identity.Actor, id string) error {
	_, err := changeSetting(ctx, l.a, admin, AdminStops, "login.removed", func(tx *store.Tx) (SavedLogin, error) {
		removed, found, err := l.a.logins.get(tx, id)
		if err == nil && !found {
			err = fault.New(fault.NotFound, "that login is not saved").Next("Reload this page.")
		}
		if err != nil {
			return removed, err
		}
		return removed, l.a.logins.delete(tx, id)
	})
	return err
}

// List returns all of them, to an admin.
func (l Logins) List(ctx context.Context, admin identity.Actor) ([]SavedLogin, error) {
	if err := admin.Require(identity.Administer); err != nil {
		return nil, err
	}
	return l.a.logins.list(l.a.db.Read(ctx, admin.Tenant))
}

// Of returns the login that a target's sessions sign in with, if that is a saved one. Otherwise its Text is "".
func (l Logins) Of(ctx context.Context, t *policy.Target) (SavedLogin, error) {
	if t.CheckSavingLogin() != nil {
		return SavedLogin{}, nil //nolint:nilerr // its policy has the last word
	}
	saved, _, err := l.a.logins.get(l.a.db.Read(ctx, t.Tenant), appKey(t))
	return saved, err
}

// YAML returns a target's saved login as it would stand under the key login, not indented, or "" if it has none. It needs no policy.
func (l Logins) YAML(ctx context.Context, tenant, target, base string) (string, error) {
	saved, _, err := l.a.logins.get(l.a.db.Read(ctx, tenant), keyOfApp(target, base))
	return saved.Text, err
}

// Extend returns the target with its saved login, unless it has a login, and notes that one's secrets in the scope of a session about to open.
func (l Logins) Extend(ctx context.Context, t *policy.Target, scope *Scope) (*policy.Target, error) {
	if t.Login == nil {
		saved, err := l.Of(ctx, t)
		if err != nil || saved.Text == "" {
			return t, err
		}
		if t, err = t.WithLogin(saved.Text, saved.Account); err != nil {
			return nil, fault.From(err).Next("An admin can remove the saved login under Controls, and show it again.")
		}
	}
	if _, saved := t.Login.Saved(); saved {
		scope.LoginSecrets = secretsOf(&policy.Target{Login: t.Login})
	}
	return t, nil
}

// secrets lists the sources of all the tenant's saved logins. A failed lookup gives none, since they only help to spell a switch.
func (l Logins) secrets(tx *store.Tx) (sources []string) {
	all, _ := l.a.logins.list(tx)
	for _, saved := range all {
		sources = append(sources, saved.Secrets...)
	}
	return slices.Compact(slices.Sorted(slices.Values(sources)))
}
