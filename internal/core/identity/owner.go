package identity

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/go-webauthn/webauthn/webauthn"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Ownership is how the store's one owner proves who they are.
type Ownership struct {
	// Required is set once the store has had an owner, or a process that does not trust the folder.
	Required   bool                  `json:"required"`
	Passphrase *passphraseHash       `json:"passphrase,omitempty"`
	Passkeys   []webauthn.Credential `json:"passkeys,omitempty"`
	// Failures counts wrong passphrases in a row. They are kept here since each command is a new process.
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	SetAt    time.Time `json:"set_at,omitzero"`
	ResetAt  time.Time `json:"reset_at,omitzero"`
}

// Exists reports whether there is an owner.
func (o Ownership) Exists() bool { return o.Passphrase != nil || len(o.Passkeys) > 0 }

// WasJustReset reports whether the console should still say that the owner was reset.
func (o Ownership) WasJustReset() bool { return time.Since(o.ResetAt) < 30*24*time.Hour }

// ReadOwnership returns the store's ownership record. A damaged record is an error, so that it cannot pass for a store with no owner.
func ReadOwnership(tx *store.Tx) (o Ownership, err error) {
	text, err := tx.Owner()
	if err != nil || text == "" {
		return o, err
	}
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return o, fault.New(fault.Unavailable, "the record of the owner is damaged").Next("Restore a backup, or run `interlock owner reset`.")
	}
	return o, nil
}

func changeOwnership(tx *store.Tx, change func(*Ownership) error) error {
	old, err := tx.Owner()
	if err != nil {
		return err
	}
	o, err := ReadOwnership(tx)
	if err != nil {
		return err
	}
	if err := change(&o); err != nil {
		return err
	}
	return replaceOwnership(tx, old, o)
}

func replaceOwnership(tx *store.Tx, old string, o Ownership) error {
	o.Required = true
	next, _ := json.Marshal(o) // plain data
	return tx.ReplaceOwner(old, string(next))
}

// Ownership returns the store's ownership record.
func (d *Directory) Ownership(ctx context.Context) (Ownership, error) {
	return ReadOwnership(d.db.Read(ctx, DefaultTenant))
}

// TrustsFolder reports whether this process now treats anyone who can use the data folder as the owner.
func (d *Directory) TrustsFolder(ctx context.Context) (bool, error) {
	return d.Trust.Holds(d.db.Read(ctx, DefaultTenant))
}

// RequireOwner records that a process which does not trust the folder uses this store. From then on the folder alone loosens nothing.
func (d *Directory) RequireOwner(ctx context.Context) error {
	if o, err := d.Ownership(ctx); err != nil || o.Required {
		return err
	}
	return d.db.Write(ctx, DefaultTenant, func(tx *store.Tx) error {
		return changeOwnership(tx, func(*Ownership) error { return nil })
	})
}

func provenOwner(tenant string) Actor {
	owner := Owner(tenant)
	owner.FromFolder = false
	return owner
}

// IsOwner reports whether the actor has proved to be the owner.
func (a Actor) IsOwner() bool { return a.ID == ownerID && !a.FromFolder }

var (
	errOwned = fault.New(fault.Conflict, "Interlock already has an owner").
			Next("Sign in. If that was not you, or you have lost the passphrase or passkey, run `interlock owner reset`.")
	errSetupLink = fault.New(fault.Unauthenticated, "that setup link is unknown, used or expired").
			Next("Run `interlock console` in a terminal of your own for a new one.")
)

// IssueSetupCode returns a code with which to become the owner. The caller must keep it from the agent.
func (d *Directory) IssueSetupCode(ctx context.Context, tenant string) (code string, err error) {
	err = d.db.Write(ctx, tenant, func(tx *store.Tx) error {
		if o, err := ReadOwnership(tx); err != nil {
			return err
		} else if o.Exists() {
			return errOwned
		}
		code, err = d.issue(tx, kindSetup, "owner.invited", Owner(tenant), codeLife)
		return err
	})
	return code, err
}

// ExchangeSetupCode swaps a link's code for one that only the browser has, since the link may stay in its command line.
func (d *Directory) ExchangeSetupCode(ctx context.Context, code string) (fresh string, err error) {
	invited, err := d.holder(ctx, kindSetup, code, errSetupLink)
	if err != nil {
		return "", err
	}
	err = d.db.Write(ctx, invited.Tenant, func(tx *store.Tx) error {
		if err := useUp(tx, code, errSetupLink); err != nil {
			return err
		}
		fresh, err = d.issue(tx, kindSetup, "owner.link_opened", invited, codeLife)
		return err
	})
	return fresh, err
}

// MaySetOwner returns who holds a setup code, or the owner's own sign-in. Either may set a passphrase or add a passkey.
func (d *Directory) MaySetOwner(ctx context.Context, secret string) (Actor, error) {
	if !strings.HasPrefix(secret, kindSignIn) {
		return d.holder(ctx, kindSetup, secret, errSetupLink)
	}
	actor, err := d.SignedIn(ctx, secret)
	if err == nil && !actor.IsOwner() {
		return Actor{}, fault.New(fault.Forbidden, "only the owner can change how the owner signs in").Next("Sign in with the owner's passkey or passphrase.")
	}
	return actor, err
}

// setOwner stores a new proof, ends the owner's other sign-ins, and returns a fresh one.
func (d *Directory) setOwner(ctx context.Context, by Actor, secret, how string, set func(*Ownership)) (token string, err error) {
	err = d.db.Write(ctx, by.Tenant, func(tx *store.Tx) error {
		if err := useUp(tx, secret, errSetupLink); err != nil {
			return err
		}
		err := changeOwnership(tx, func(o *Ownership) error {
			if o.Exists() && !by.IsOwner() {
				return errOwned
			}
			set(o)
			o.SetAt = time.Now()
			return nil
		})
		if err != nil {
			return err
		}
		if _, err := d.log.Append(tx, audit.Entry{Content: ownerSet{how}}); err != nil {
			return err
		}
		if err := tx.DeleteActor(ownerID); err != nil {
			return err
		}
		token, err = d.issue(tx, kindSignIn, "console.signed_in", provenOwner(by.Tenant), SignInLife)
		return err
	})
	return token, err
}

func (d *Directory) signInOwner(ctx context.Context, tenant string) (token string, err error) {
	if err := CheckTenant(tenant); err != nil {
		return "", err
	}
	err = d.db.Write(ctx, tenant, func(tx *store.Tx) error {
		token, err = d.issue(tx, kindSignIn, "console.signed_in", provenOwner(tenant), SignInLife)
		return err
	})
	return token, err
}

// Prove returns the owner, or an admin they let in, for a command. The secret is the passphrase, an admin's key or a one-time code.
func (d *Directory) Prove(ctx context.Context, tenant, secret string) (Actor, error) {
	kind, _, _ := strings.Cut(secret, "_")
	if kind != kindKey && kind != kindCode {
		if err := d.checkPassphrase(ctx, secret); err != nil {
			return Actor{}, err
		}
		return provenOwner(tenant), nil
	}
	refusal := fault.New(fault.Unauthenticated, "that key or code is unknown, used or expired, or is another tenant's").Next("Get a new code on the console's Access page.")
	admin, err := d.holder(ctx, kind, secret, refusal)
	if err != nil {
		return Actor{}, err
	}
	if admin.IsOwner() {
		admin = provenOwner(tenant)
	}
	if admin.Tenant != tenant {
		return Actor{}, refusal
	}
	if err := TrustNever.CheckPerson(d.db.Read(ctx, tenant), admin); err != nil {
		return Actor{}, err
	}
	if err := admin.Require(Administer); err != nil || kind == kindKey {
		return admin, err
	}
	code, err := d.db.Credential(ctx, kindCode, hash(secret))
	if err != nil {
		return Actor{}, refusal
	}
	return admin, d.db.Write(ctx, code.Tenant, func(tx *store.Tx) error { return useUp(tx, secret, refusal) })
}

// DropLetIn signs out the tenant's people, and makes their keys count as made from the folder. It is part of a reset.
func (d *Directory) DropLetIn(tx *store.Tx) error {
	if _, err := d.log.Append(tx, audit.Entry{Content: ownerReset{}}); err != nil {
		return err
	}
	return tx.DemoteCredentials(kindSignIn, kindCode, kindSetup)
}

// ForgetOwner ends a reset. The caller has ended, in every tenant, everything that the owner authorised.
func (d *Directory) ForgetOwner(ctx context.Context) error {
	return d.db.Write(ctx, DefaultTenant, func(tx *store.Tx) error {
		old, err := tx.Owner()
		if err != nil {
			return err
		}
		return replaceOwnership(tx, old, Ownership{ResetAt: time.Now()})
	})
}
