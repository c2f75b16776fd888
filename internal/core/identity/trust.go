package identity

import (
	"errors"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// Trust says when a process treats anyone who can use the data folder as the owner.
// Most agents have a shell as the user who started them, and so can use it.
type Trust int

// The kinds of trust.
const (
	// TrustUntilOwned lasts until the store first has an owner. It is that of serve, run and the commands.
	TrustUntilOwned Trust = iota
	// TrustNever is that of `interlock mcp`.
	TrustNever
	// TrustWhileUnowned is --trust-data-folder on a store with no owner.
	TrustWhileUnowned
	// TrustForOwnWork is the demo's. It covers only the process's own sessions, so it needs no one's agreement.
	TrustForOwnWork
	// TrustAgreed is --trust-data-folder with the owner's agreement.
	TrustAgreed
)

func (t Trust) holds(o Ownership) bool {
	switch t {
	case TrustUntilOwned:
		return !o.Exists() && o.ResetAt.IsZero()
	case TrustWhileUnowned:
		return !o.Exists()
	case TrustForOwnWork, TrustAgreed:
		return true
	default:
		return false
	}
}

// Holds reports whether the process trusts the folder now. It stops as soon as an owner is set.
func (t Trust) Holds(tx *store.Tx) (bool, error) {
	o, err := ReadOwnership(tx)
	return err == nil && t.holds(o), err
}

// CheckPerson returns nil if this process accepts the person's decisions.
func (t Trust) CheckPerson(tx *store.Tx, person Actor) error {
	if !person.FromFolder {
		return nil
	}
	o, err := ReadOwnership(tx)
	if err != nil || t.holds(o) {
		return err
	}
	return o.refusal(person)
}

// CheckDecision returns nil if the person may, through this process, decide for a session: approve, resume, take over or erase.
func (t Trust) CheckDecision(tx *store.Tx, person Actor, session store.Trail) error {
	o, err := ReadOwnership(tx)
	switch trusts := t.holds(o); {
	case err != nil:
		return err
	case session.Guarded && trusts:
		return fault.New(fault.Forbidden, "session %s belongs to a process that does not trust the data folder, and this one does", session.ID).
			Next("Nothing was done. The owner decides in that process's console; `interlock console` finds it.")
	case person.FromFolder && !trusts:
		return o.refusal(person)
	}
	return nil
}

// CheckLoosening returns nil if the person may loosen what every process on the store obeys, such as a switch.
func (t Trust) CheckLoosening(tx *store.Tx, person Actor) error {
	if !person.FromFolder || t == TrustAgreed {
		return nil
	}
	o, err := ReadOwnership(tx)
	if err != nil || !o.Required && t.holds(o) {
		return err
	}
	return o.refusal(person)
}

// ErrNeedsProof is the cause of a refusal that the owner's proof would lift.
var ErrNeedsProof = errors.New("this needs the owner")

func (o Ownership) refusal(person Actor) error {
	if !o.Exists() {
		return fault.New(fault.Forbidden, "this needs Interlock's owner, and there is none yet").
			Next("Nothing was done. To become the owner, run `interlock owner setup` in a terminal of your own while Interlock runs.")
	}
	return fault.New(fault.Forbidden, "this needs Interlock's owner or someone they let in, and %q has shown only access to the data folder", person.Name).
		Next("Nothing was done. Sign in as the owner, or have them make you a new key with `interlock key create`.").Because(ErrNeedsProof)
}
