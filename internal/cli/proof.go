package cli

import (
	"context"
	"errors"
	"os"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
)

func (o *options) canProve() bool { return o.adminKey != "" || isTerminal(os.Stdin) }

// prove returns the owner, or an admin they let in, by --admin-key or by asking at the terminal.
func (o *options) prove(ctx context.Context, s *node.Storage, what string) (identity.Actor, error) {
	if !o.canProve() {
		return identity.Actor{}, fault.New(fault.Forbidden, "%s needs Interlock's owner, or an admin they let in", what).
			Next("Nothing was done. Run it in a terminal, which asks for the owner's passphrase, or set INTERLOCK_ADMIN_KEY to an admin's key.")
	}
	secret := o.adminKey
	if secret == "" {
		var err error
		if secret, err = readSecret("The owner's passphrase, or a code from the console's Access page: "); err != nil {
			return identity.Actor{}, err
		}
	}
	return s.Directory.Prove(ctx, o.tenant, secret)
}

// asOwner runs do as whoever can use the data folder. If that is refused for want of proof, it gets proof and runs it again.
func (o *options) asOwner(ctx context.Context, s *node.Storage, do func(identity.Actor) error) error {
	if err := do(identity.Owner(o.tenant)); !errors.Is(err, identity.ErrNeedsProof) {
		return err
	}
	admin, err := o.prove(ctx, s, "this command")
	if err != nil {
		return err
	}
	return do(admin)
}

// settleTrust decides how far a new node trusts the data folder. Two flags would let a stranger in, so an owner must agree to them.
func (o *options) settleTrust(ctx context.Context, s *node.Storage, provider *identity.Provider) error {
	ownership, err := s.Directory.Ownership(ctx)
	if err != nil {
		return err
	}
	asksTrust := o.trustFolder && o.trust != identity.TrustForOwnWork
	s.Directory.Trust = o.trust
	if asksTrust {
		s.Directory.Trust = identity.TrustWhileUnowned
	}
	if s.Directory.Trust == identity.TrustNever {
		return s.Directory.RequireOwner(ctx)
	}
	if !ownership.Exists() || !asksTrust && provider == nil {
		return nil
	}
	flag := "--oidc-issuer"
	if asksTrust {
		flag = "--trust-data-folder"
	}
	if _, err := o.prove(ctx, s, "this store has an owner, so "+flag); err != nil {
		return err
	}
	if asksTrust {
		s.Directory.Trust = identity.TrustAgreed
	}
	if provider != nil {
		provider.Agreed = true
	}
	return nil
}
