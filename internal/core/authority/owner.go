package authority

import (
	"errors"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// needsNoProof lists the changes that only stop something. Every other needs the owner, or someone they let in.
var needsNoProof = map[string]bool{"switch.thrown": true, "sign_in.forgotten": true, "addition.removed": true}

// CheckDecision returns nil if the person may decide for a session through this process. Stopping it needs no such check.
func (a *Authority) CheckDecision(tx *store.Tx, person identity.Actor, session string) error {
	row, err := tx.Session(session)
	if err != nil && !errors.Is(err, store.ErrNotFound) { // the caller reports one that is missing
		return err
	}
	return a.Trust.CheckDecision(tx, person, row)
}

// CheckApproval returns an Unauthenticated fault if an approval does not count here: its giver
// has been revoked, or showed only access to a data folder that this process does not trust.
func (a *Authority) CheckApproval(tx *store.Tx, person identity.Actor, given time.Time) error {
	err := a.Trust.CheckPerson(tx, person)
	if fault.Is(err, fault.Forbidden) {
		return fault.New(fault.Unauthenticated, "%s showed only access to the data folder", person.Name).Next("Ask the owner to approve it.")
	} else if err != nil {
		return err
	}
	return identity.CheckApproval(tx, person, given)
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
