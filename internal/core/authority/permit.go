package authority

import (
	"cmp"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A Need is what a session is about to do. The zero value is only to go on living.
type Need struct {
	Read, Write bool
	// Address is where to.
	Address string
	// Operation is the one that is prepared or sent; for an ad hoc write, "".
	Operation *string
	// Approver is who approved the write, and ApprovedAt when.
	Approver   *identity.Actor
	ApprovedAt time.Time
	// Grant is set for what only level 4 may do.
	Grant bool
}

// Permit returns nil if the session may do what it needs to, now. If it refuses the zero Need, the session must end.
func (a *Authority) Permit(tx *store.Tx, s Scope, need Need) error {
	target, err := a.Target(tx, s.Target, s.Revision)
	if err != nil && !fault.Is(err, fault.Conflict) { // a node that only approves has no policy
		return err
	}
	if err := a.checkSwitches(tx, s, target, need); err != nil || s.Reader {
		return err
	}
	if err := a.checkKeys(tx, s, need); err != nil || target == nil {
		return err
	}
	if inFile := a.InForce(tx.Tenant(), s.Target); inFile == nil || inFile.Revision() != s.FileRevision {
		return ended("the policy of %s has changed", s.Target)
	}
	if target.Gated() && s.Release != "" {
		if err := a.checkRelease(tx, s); err != nil {
			return err
		}
	}
	if need.Grant || need.Operation != nil && target.Operations[*need.Operation] != nil && target.Operations[*need.Operation].Level == policy.Admin {
		return a.checkGrant(tx, s)
	}
	return nil
}

func ended(format string, args ...any) error {
	return fault.New(fault.SessionEnded, format, args...).Next("What was unsent is void. Open a new session.")
}

// CheckKeys returns a SessionEnded fault if the key of a scope's agent, or of the person that it acts for, is no longer valid.
func (a *Authority) CheckKeys(tx *store.Tx, s Scope) error { return a.checkKeys(tx, s, Need{}) }

// CheckReplay returns a fault if a session's process distrusted the data folder, and this one trusts it.
func (a *Authority) CheckReplay(tx *store.Tx, session string) error {
	//without:guarded-replay return nil
	trail, err := tx.Trail(session)
	if err != nil {
		return err
	}
	return a.trust.CheckDecision(tx, identity.Actor{}, trail)
}

func (a *Authority) checkKeys(tx *store.Tx, s Scope, need Need) (err error) {
	if s.Actor, err = identity.Current(tx, s.Actor); err == nil && s.User != nil {
		var user identity.Actor
		user, err = identity.Current(tx, *s.User)
		s.User = &user
	}
	if fault.Is(err, fault.Unauthenticated) {
		return ended("%v", err)
	} else if err != nil {
		return err
	}
	if !s.covers(s.Target, need.Operation) {
		return fault.New(fault.LevelDenied, "%s is not among the operations of this key, or of the person that it acts for", cmp.Or(*cmp.Or(need.Operation, new("")), "an ad hoc write")).
			Next("Only an admin can issue a key that covers it.")
	}
	if need.Approver == nil {
		return nil
	}
	if err = a.CheckApproval(tx, *need.Approver, need.ApprovedAt); fault.Is(err, fault.Unauthenticated) {
		return fault.New(fault.ApprovalLapsed, "its approval is void, since %v", err).Next("Nothing was sent. Ask again.")
	}
	return err
}

// CheckApprover returns nil if the person may approve a write of this session now.
func (a *Authority) CheckApprover(tx *store.Tx, s Scope, person identity.Actor) error {
	if person.Reach.Ceiling() < policy.Write {
		return fault.New(fault.LevelDenied, "the key of %s stops below level 2, so it approves no write", person.Name).Next("Have someone else approve.")
	}
	return a.checkSwitches(tx, s, nil, Need{Write: true, Approver: &person})
}

// CheckApproval returns an Unauthenticated fault if an approval does not count here: its giver
// has been revoked, or showed only access to a data folder that this process does not trust.
func (a *Authority) CheckApproval(tx *store.Tx, person identity.Actor, given time.Time) error {
	err := a.trust.CheckPerson(tx, person)
	if fault.Is(err, fault.Forbidden) {
		return fault.New(fault.Unauthenticated, "%s showed only access to the data folder", person.Name).Next("Ask the owner to approve it.")
	} else if err != nil {
		return err
	}
	return identity.CheckApproval(tx, person, given)
}

func (a *Authority) checkRelease(tx *store.Tx, s Scope) error {
	r, _, err := a.releases.get(tx, s.Target+" "+s.Release)
	if err == nil && r.State != Admitted && r.State != Canary {
		return ended("its release, %.12s, is not admitted", s.Release)
	}
	return err
}
