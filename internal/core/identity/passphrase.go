package identity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

const (
	// MinPassphrase is in characters. It is long since the agent can read the hash, and guess offline.
	MinPassphrase = 12
	freeGuesses   = 5
	longestWait   = time.Minute
)

type passphraseHash struct {
	Salt string `json:"salt"`
	Hash []byte `json:"argon2id"`
}

// stretch uses RFC 9106's second recommended setting. Keyboards differ in how they compose accents, hence the normal form.
func stretch(passphrase, salt string) []byte {
	return argon2.IDKey(norm.NFKC.Bytes([]byte(passphrase)), []byte(salt), 3, 64<<10, 4, 32)
}

// SetPassphrase sets the owner's passphrase, for a secret that MaySetOwner takes, and signs them in.
func (d *Directory) SetPassphrase(ctx context.Context, secret, passphrase string) (token string, err error) {
	by, err := d.MaySetOwner(ctx, secret)
	if err != nil {
		return "", err
	}
	if utf8.RuneCountInString(passphrase) < MinPassphrase {
		return "", fault.New(fault.InvalidInput, "the passphrase is shorter than %d characters", MinPassphrase).Next("Use four or more unrelated words.")
	}
	salt := rand.Text()
	hashed := &passphraseHash{Salt: salt, Hash: stretch(passphrase, salt)}
	return d.setOwner(ctx, by, secret, "passphrase", func(o *Ownership) { o.Passphrase, o.Failures, o.RetryAt = hashed, 0, time.Time{} })
}

// SignInWithPassphrase gives the owner a console sign-in to a tenant.
func (d *Directory) SignInWithPassphrase(ctx context.Context, tenant, passphrase string) (token string, err error) {
	if err := d.checkPassphrase(ctx, passphrase); err != nil {
		return "", err
	}
	return d.signInOwner(ctx, tenant)
}

// checkPassphrase counts each try as wrong before it hashes, so that tries made at once are all counted.
func (d *Directory) checkPassphrase(ctx context.Context, passphrase string) error {
	var stored passphraseHash
	err := d.db.Write(ctx, DefaultTenant, func(tx *store.Tx) error {
		return changeOwnership(tx, func(o *Ownership) error {
			if o.Passphrase == nil {
				return fault.New(fault.Unauthenticated, "the owner has set no passphrase").Next("Sign in to the console with the passkey. Its Access page gives a code for commands.")
			}
			if wait := time.Until(o.RetryAt); wait > 0 {
				return fault.New(fault.LimitReached, "there have been %d wrong passphrases in a row", o.Failures).
					Next("Try again in %s. If they were not yours, stop the agent.", wait.Truncate(time.Second)+time.Second)
			}
			if o.Failures++; o.Failures >= freeGuesses {
				o.RetryAt = time.Now().Add(min(longestWait, 5*time.Second<<min(o.Failures-freeGuesses, 10)))
			}
			stored = *o.Passphrase
			return nil
		})
	})
	if err != nil {
		return err
	}
	if subtle.ConstantTimeCompare(stretch(passphrase, stored.Salt), stored.Hash) != 1 {
		return fault.New(fault.Unauthenticated, "that is not the owner's passphrase").Next("Try again. If it is lost, run `interlock owner reset`.")
	}
	return d.db.Write(ctx, DefaultTenant, func(tx *store.Tx) error {
		return changeOwnership(tx, func(o *Ownership) error {
			o.Failures, o.RetryAt = 0, time.Time{}
			return nil
		})
	})
}
