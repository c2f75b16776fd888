// Package keyring encrypts what Interlock stores. A master key, kept outside
// the database, wraps one data key for each session and class; deleting a data
// key erases all that it encrypted. Each tenant also has a key that signs and
// a key that hashes values which must be looked up but not read.
package keyring

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/mod/sumdb/note"

	"interlock/internal/storage/store"
)

// A Class is a kind of content that is kept, and expires, together.
type Class string

// Records is the class of audit records and effects.
const Records Class = "records"

const (
	signing Class = "signing"
	hashing Class = "hashing"
	keySize       = 32
)

// ErrDestroyed reports that the key is gone, and its content with it.
var ErrDestroyed = errors.New("its key has been destroyed")

// ErrDamaged reports that a row is not as it was sealed.
var ErrDamaged = errors.New("its content has been changed")

// A Keyring holds the master key.
type Keyring struct {
	path    string
	masters atomic.Pointer[[]cipher.AEAD] // the one that wraps, and then any that a rotation is leaving
}

// A Box encrypts for one tenant, session and class.
type Box struct {
	aead    cipher.AEAD
	context string
}

func newAEAD(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// key reads the stored key each time, so that an erasure by another process takes effect at once.
func (k *Keyring) key(tx *store.Tx, scope string, class Class, create bool) (key []byte, context string, err error) {
	context = contextOf(tx, scope, string(class))
	wrapped, err := tx.DataKey(scope, string(class))
	switch {
	case errors.Is(err, store.ErrNotFound) && create:
		key = make([]byte, keySize)
		rand.Read(key)
		if err := k.load(); err != nil { // or the key could be wrapped under one that has been rotated out
			return nil, "", err
		}
		return key, context, tx.AddDataKey(scope, string(class), k.wrap(key, context))
	case errors.Is(err, store.ErrNotFound):
		return nil, "", ErrDestroyed
	case err != nil:
		return nil, "", err
	}
	key, err = k.unwrap(wrapped, context)
	return key, context, err
}

func contextOf(tx *store.Tx, scope, class string) string {
	return fmt.Sprintf("%q %q %q ", tx.Tenant(), scope, class)
}

func (k *Keyring) box(tx *store.Tx, session string, class Class, create bool) (Box, error) {
	key, context, err := k.key(tx, session, class, create)
	if err != nil {
		return Box{}, err
	}
	aead, err := newAEAD(key)
	return Box{aead: aead, context: context}, err
}

// Writer returns the session's box, making its key if need be. Tx must be writable.
func (k *Keyring) Writer(tx *store.Tx, session string, class Class) (Box, error) {
	return k.box(tx, session, class, true)
}

// Reader returns the session's box, or ErrDestroyed.
func (k *Keyring) Reader(tx *store.Tx, session string, class Class) (Box, error) {
	return k.box(tx, session, class, false)
}

// BoxOf is Reader for a caller that has just read the wrapped key, along with the rows that it opens.
func (k *Keyring) BoxOf(tx *store.Tx, session string, class Class, wrapped []byte) (Box, error) {
	context := contextOf(tx, session, string(class))
	key, err := k.unwrap(wrapped, context)
	if err != nil {
		return Box{}, err
	}
	aead, err := newAEAD(key)
	return Box{aead: aead, context: context}, err
}

// Seal encrypts content for the named row, so that it opens nowhere else.
func (b Box) Seal(row string, content []byte) []byte {
	//without:encryption return content
	return b.aead.Seal(nil, nil, content, []byte(b.context+row))
}

// Open decrypts what Seal made for the named row.
func (b Box) Open(row string, sealed []byte) ([]byte, error) { return b.OpenInto(nil, row, sealed) }

// OpenInto is Open for a caller that reuses a buffer.
func (b Box) OpenInto(buffer []byte, row string, sealed []byte) ([]byte, error) {
	//without:encryption return sealed, nil
	content, err := b.aead.Open(buffer[:0], nil, sealed, []byte(b.context+row))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", row, ErrDamaged)
	}
	return content, nil
}

// Hash returns the tenant's keyed hash of the parts. With create, it makes the key if there is none.
func (k *Keyring) Hash(tx *store.Tx, create bool, parts ...string) (string, error) {
	key, _, err := k.key(tx, "", hashing, create)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(mac.Sum(nil)), nil
}

// An Identity signs a tenant's checkpoints and receipts with Ed25519.
type Identity struct {
	Signer   note.Signer
	Verifier note.Verifier
	// PublicKey is the verifier key, in the signed-note format.
	PublicKey string
}

// Identity returns the tenant's signing identity. With create, it makes one if there is none.
func (k *Keyring) Identity(tx *store.Tx, create bool) (id Identity, err error) {
	seed, _, err := k.key(tx, "", signing, create)
	if err != nil {
		return id, err
	}
	private, public, err := note.GenerateKey(bytes.NewReader(seed), "interlock/"+tx.Tenant())
	if err != nil {
		return id, err
	}
	if id.Signer, err = note.NewSigner(private); err != nil {
		return id, err
	}
	id.PublicKey = public
	id.Verifier, err = note.NewVerifier(public)
	return id, err
}
