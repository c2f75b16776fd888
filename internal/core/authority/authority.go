// Package authority is the decision point for who may do what, now. The policy
// says what is admitted; this adds what changes while Interlock runs: keys,
// switches, releases and grants. Permit reads them from the store each time, so
// a change on any node holds at once on all.
package authority

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// An Authority decides for one node.
type Authority struct {
	DB   *store.Store
	Keys *keyring.Keyring
	Log  *audit.Log
	// Build identifies this binary.
	Build string
	// Trust is this process's, in the data folder.
	Trust identity.Trust

	policy atomic.Pointer[policy.Policy]
	known  sync.Map // every target that this process has had, by targetKey
}

type targetKey struct{ tenant, name, revision string }

// Policy returns the policy in force.
func (a *Authority) Policy() *policy.Policy { return a.policy.Load() }

// SetPolicy puts a policy in force. Sessions on a target that it changes fail their next check.
func (a *Authority) SetPolicy(p *policy.Policy) {
	for name, t := range p.Targets {
		a.known.Store(targetKey{t.Tenant, name, t.Revision()}, t)
	}
	a.policy.Store(p)
}

// Filed returns the tenant's target of that name in the policy in force, or nil.
func (a *Authority) Filed(tenant, name string) *policy.Target {
	if t := a.Policy().Targets[name]; t != nil && t.Tenant == tenant {
		return t
	}
	return nil
}

// Target returns a target at some revision, which may be an earlier one. A node
// whose own policy lacks the target is not given it, since it may lack its secrets too.
func (a *Authority) Target(tx *store.Tx, name, revision string) (*policy.Target, error) {
	key := targetKey{tx.Tenant(), name, revision}
	if t, known := a.known.Load(key); known {
		return t.(*policy.Target), nil
	}
	source, found, err := get[policy.Source](a, tx, kindPolicy, name+" "+revision)
	if err != nil {
		return nil, err
	}
	if found && a.Filed(tx.Tenant(), name) != nil {
		if p, err := source.Parse(""); err == nil && p.Targets[name] != nil {
			a.known.Store(key, p.Targets[name])
			return p.Targets[name], nil
		}
	}
	return nil, fault.New(fault.Conflict, "this Interlock does not have the policy of %s that the session opened under", name).Next("Open a new session.")
}

// Keep stores a target's policy, so that its readbacks and its release outlast a change of the file.
func (a *Authority) Keep(tx *store.Tx, t *policy.Target) error {
	id := t.Name() + " " + t.Revision()
	if _, err := tx.Control(kindPolicy, id); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return a.put(tx, kindPolicy, id, t.Source())
}

// asAdmin runs a change in the transaction that finds the admin free to make it.
func (a *Authority) asAdmin(ctx context.Context, admin identity.Actor, do func(*store.Tx) error) error {
	if err := admin.Require(identity.Admin); err != nil {
		return err
	}
	return a.DB.Write(ctx, admin.Tenant, func(tx *store.Tx) error {
		if err := a.CheckAdmin(tx, admin); err != nil {
			return err
		}
		return do(tx)
	})
}

// administer is asAdmin for a change that does not record itself.
func (a *Authority) administer(ctx context.Context, admin identity.Actor, event string, do func(*store.Tx) (facts any, err error)) error {
	return a.asAdmin(ctx, admin, func(tx *store.Tx) error {
		if !needsNoProof[event] {
			if err := a.Trust.CheckLoosening(tx, admin); err != nil {
				return err
			}
		}
		facts, err := do(tx)
		if err == nil {
			_, err = a.Log.Append(tx, audit.Entry{Kind: event, Content: audit.Fields{"by": admin, "what": facts}})
		}
		return err
	})
}

// Revoke ends the key, or the sign-ins of the person, with this name or id.
func (a *Authority) Revoke(ctx context.Context, admin identity.Actor, name string) (revoked identity.Actor, err error) {
	err = a.asAdmin(store.Stopping(ctx), admin, func(tx *store.Tx) (err error) {
		revoked, err = identity.NewDirectory(a.DB, a.Log).Revoke(tx, admin, name)
		return err
	})
	return revoked, err
}

const maxText = 2000

func checkText(what, text string) error {
	if len(text) > maxText || !utf8.ValidString(text) {
		return fault.New(fault.InvalidInput, "%s must be text of at most %d bytes", what, maxText).Next("Shorten it.")
	}
	return nil
}

func now() string { return audit.Timestamp(time.Now().UnixMilli()) }
