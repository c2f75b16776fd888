package identity

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

const (
	oidcPrefix = "o" // the prefix of the id of a person who signs in by OIDC
	// MaxApprovalLife is the longest that a person's approval stands. They are known, and so can be revoked, for that long after their sign-in.
	MaxApprovalLife = 7 * 24 * time.Hour
)

func (a Actor) isFromOIDC() bool { return strings.HasPrefix(a.ID, oidcPrefix+"_") }

func (r Role) mayApprove() bool { return Actor{Role: r}.Can(Decide) }

// Admit gives a console sign-in to a person whom a Provider has just signed in. What it says now replaces
// what it said before, so a person who has lost every role, or the right to approve, is first revoked.
func (d *Directory) Admit(ctx context.Context, person Actor) (token string, err error) {
	err = d.db.Write(ctx, person.Tenant, func(tx *store.Tx) error {
		if err := d.Trust.CheckPerson(tx, person); fault.Is(err, fault.Forbidden) {
			return fault.New(fault.Forbidden, "Interlock's owner has not agreed to this identity provider").Next("Have them restart `interlock serve` with INTERLOCK_ADMIN_KEY set.")
		} else if err != nil {
			return err
		}
		earlier, err := tx.CredentialOf(person.ID, kindOIDCLogin)
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = nil
		case err != nil:
		case person.Role == "" || Role(earlier.Role).mayApprove() && !person.Role.mayApprove():
			err = d.revoke(tx, person, Actor{Tenant: person.Tenant, Name: "the identity provider"})
		default:
			_, err = tx.DeleteCredential(earlier.SecretHash)
		}
		if err != nil || person.Role == "" {
			return err
		}
		if _, err := d.issue(tx, kindOIDCLogin, "person.vouched_for", person, SignInLife+MaxApprovalLife); err != nil {
			return err
		}
		token, err = d.issue(tx, kindSignIn, "console.signed_in", person, SignInLife)
		return err
	})
	if err == nil && person.Role == "" {
		return "", fault.New(fault.Forbidden, "the identity provider gives %s no role here", person.Name).
			Next("Ask an admin to add you to a group that --oidc-role names, and to check --oidc-role-claim.")
	}
	return token, err
}

// currentOIDCPerson returns a person as of their last OIDC login, so that pairing more devices does not extend it.
func currentOIDCPerson(tx *store.Tx, person Actor, refusal error) (Actor, error) {
	c, err := tx.CredentialOf(person.ID, kindOIDCLogin)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Actor{}, err
	}
	if current, valid := actorOf(c); err == nil && valid && time.Since(time.UnixMilli(c.CreatedAt)) < SignInLife {
		return current, nil
	}
	return Actor{}, refusal
}

// findOIDCPerson finds such a person by name or id.
func findOIDCPerson(tx *store.Tx, name string, missing error) (Actor, error) {
	people, err := tx.Credentials(kindOIDCLogin)
	for _, c := range people {
		if person, valid := actorOf(c); valid && (person.Name == name || person.ID == name) {
			return person, nil
		}
	}
	return Actor{}, cmp.Or(err, missing)
}

// CheckApproval returns an Unauthenticated fault if the person has been revoked since they gave an approval.
// An OIDC user may sign in again, but that does not restore their approvals.
func CheckApproval(tx *store.Tx, person Actor, given time.Time) error {
	if !person.isFromOIDC() {
		_, err := Current(tx, person)
		return err
	}
	revocation, err := tx.CredentialOf(person.ID, kindRevocation)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil || revocation.CreatedAt < given.UnixMilli():
		return err
	}
	return fault.New(fault.Unauthenticated, "the sign-in of %s has been revoked", person.Name).Next("Ask for approval again.")
}
