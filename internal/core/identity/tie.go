package identity

import (
	"context"
	"strings"

	"interlock/internal/storage/store"
)

// TieSignIn swaps a fresh sign-in for one that ends in the hash of a browser's key.
// That ending is part of the secret, so whoever has only the sign-in can neither take it off nor learn the key.
func (d *Directory) TieSignIn(ctx context.Context, token, browserKey string) (tied string, err error) {
	c, err := d.db.Credential(ctx, kindSignIn, hash(token))
	if err != nil {
		return "", err
	}
	tied = token + "." + hash(browserKey)
	c.SecretHash = hash(tied)
	return tied, d.db.Write(ctx, c.Tenant, func(tx *store.Tx) error {
		if err := useUp(tx, token, store.ErrNotFound); err != nil {
			return err
		}
		return tx.AddCredential(c)
	})
}

// IsTied reports whether a sign-in came from TieSignIn.
func IsTied(token string) bool { return strings.Contains(token, ".") }

// IsTiedTo reports whether it is tied to this key.
func IsTiedTo(token, browserKey string) bool { return strings.HasSuffix(token, "."+hash(browserKey)) }
