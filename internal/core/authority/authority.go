// Package authority decides who may do what, now. The policy says what is admitted; this adds what changes
// while Interlock runs: keys, kill switches, releases and grants. It reads them from the store each time, so
// a change on any node holds at once on all.
//
// Permit is asked about all that a session does, and Apply runs all that a person changes.
package authority

import (
	"context"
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

// Config is what an Authority works with.
type Config struct {
	DB   *store.Store
	Keys *keyring.Keyring
	Log  *audit.Log
	// Build identifies this binary.
	Build string
	// Trust says how far this process trusts the data folder.
	Trust identity.Trust
}

// An Authority decides for one node.
type Authority struct {
	db    *store.Store
	keys  *keyring.Keyring
	log   *audit.Log
	build string
	trust identity.Trust

	policy atomic.Pointer[policy.Policy]
	known  sync.Map // every target that this process has had, by targetKey
	parsed sync.Map // saved operations, by a digest of their target and text

	policies  table[policy.Source]
	switches  table[Switch]
	releases  table[Release]
	grants    table[Grant]
	additions table[Addition]
	writes    table[writeShape]
	signIns   table[SignIn]
	incidents table[Incident]
	retention table[Retention]

	operations table[SavedOperation]
	admissions table[policy.Admission]
	logins     table[SavedLogin]
}

// New returns an authority with a policy in force.
func New(c Config, p *policy.Policy) *Authority {
	a := &Authority{
		db: c.DB, log: c.Log, build: c.Build, trust: c.Trust,
		policies: table[policy.Source]{c.Keys, "policy"}, switches: table[Switch]{c.Keys, "switch"}, releases: table[Release]{c.Keys, "release"},
		grants: table[Grant]{c.Keys, "grant"}, additions: table[Addition]{c.Keys, "addition"}, signIns: table[SignIn]{c.Keys, "sign-in"},
		writes: table[writeShape]{c.Keys, "write-shape"}, keys: c.Keys,
		incidents: table[Incident]{c.Keys, "incident"}, retention: table[Retention]{c.Keys, "retention"},
		operations: table[SavedOperation]{c.Keys, "operation"}, admissions: table[policy.Admission]{c.Keys, "admission"},
		logins: table[SavedLogin]{c.Keys, "login"},
	}
	a.SetPolicy(p)
	return a
}

// Revoke ends the key, or the sign-ins of the person, with this name or id.
func (a *Authority) Revoke(ctx context.Context, admin identity.Actor, name string) (revoked identity.Actor, err error) {
	err = a.Apply(ctx, admin, AdminStops, func(tx *store.Tx) (_ audit.Entry, err error) {
		revoked, err = identity.NewDirectory(a.db, a.log).Revoke(tx, admin, name)
		return Recorded, err
	})
	return revoked, err
}

const maxText = 2000

// CheckText refuses a note or a name that is too long, or is not text.
func CheckText(what, text string) error {
	if len(text) > maxText || !utf8.ValidString(text) {
		return fault.New(fault.InvalidInput, "%s must be text of at most %d bytes", what, maxText).Next("Shorten it.")
	}
	return nil
}

func now() string { return audit.Timestamp(time.Now().UnixMilli()) }

// Current returns an actor as their key now stands, or an Unauthenticated fault.
func (a *Authority) Current(ctx context.Context, actor identity.Actor) (identity.Actor, error) {
	return identity.Current(a.db.Read(ctx, actor.Tenant), actor)
}
