package identity

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// The kinds of credential, which are also their secrets' prefixes.
const (
	kindKey    = "ilk"
	kindCode   = "ilc"
	kindSignIn = "ils"
	kindSetup  = "ilo" // lets its holder become the owner
	// No one is given the secrets of these.
	kindOIDCLogin  = "ilv" // a provider's latest word on a person
	kindChallenge  = "ilw" // what a passkey is to sign
	kindRevocation = "ilr" // when such a person was last revoked
)

const (
	codeLife = 10 * time.Minute
	// SignInLife is how long a console sign-in lasts.
	SignInLife = 12 * time.Hour
)

// CheckTenant returns a fault unless name can name a tenant.
func CheckTenant(name string) error {
	if policy.IsPlainName(name) {
		return nil
	}
	return fault.New(fault.InvalidInput, "%q cannot name a tenant", fault.Clip(name, 80)).
		Next("Use up to 63 letters, digits, dots, dashes and underscores.")
}

// A Directory issues and checks credentials.
type Directory struct {
	// Trust is this process's, in the data folder.
	Trust Trust

	db  *store.Store
	log *audit.Log
}

// NewDirectory returns the directory of a store.
func NewDirectory(db *store.Store, log *audit.Log) *Directory { return &Directory{db: db, log: log} }

// Authenticate returns the holder of a key.
func (d *Directory) Authenticate(ctx context.Context, key string) (Actor, error) {
	return d.holder(ctx, kindKey, key, fault.New(fault.Unauthenticated, "the key is missing, unknown, expired or revoked").
		Next("Send `Authorization: Bearer KEY`, with a key from `interlock key create`."))
}

// IssueCode returns a code that signs the actor in to the console once.
func (d *Directory) IssueCode(ctx context.Context, actor Actor) (code string, err error) {
	if err := CheckTenant(actor.Tenant); err != nil {
		return "", err
	}
	err = d.db.Write(ctx, actor.Tenant, func(tx *store.Tx) error {
		code, err = d.issue(tx, kindCode, "console.invited", actor, codeLife)
		return err
	})
	return code, err
}

// IsCode tells a one-time code from a key.
func IsCode(secret string) bool { return strings.HasPrefix(secret, kindCode) }

// SignIn exchanges a one-time code or a person's key for a console sign-in.
func (d *Directory) SignIn(ctx context.Context, secret string) (token string, err error) {
	refusal := fault.New(fault.Unauthenticated, "that link or key is unknown, used or expired").
		Next("Run `interlock console` for a new link.")
	kind := kindKey
	if IsCode(secret) {
		kind = kindCode
	}
	actor, err := d.holder(ctx, kind, secret, refusal)
	if err != nil {
		return "", err
	}
	if err := actor.Require(Read); err != nil {
		return "", err
	}
	if err := d.Trust.CheckPerson(d.db.Read(ctx, actor.Tenant), actor); err != nil {
		return "", err
	}
	err = d.db.Write(ctx, actor.Tenant, func(tx *store.Tx) error {
		if kind == kindCode {
			if err := useUp(tx, secret, refusal); err != nil {
				return err
			}
		}
		token, err = d.issue(tx, kindSignIn, "console.signed_in", actor, SignInLife)
		return err
	})
	return token, err
}

// SignedIn returns the holder of a console sign-in.
func (d *Directory) SignedIn(ctx context.Context, token string) (Actor, error) {
	refusal := fault.New(fault.Unauthenticated, "you are not signed in").Next("Run `interlock console`.")
	actor, err := d.holder(ctx, kindSignIn, token, refusal)
	if err == nil {
		err = d.Trust.CheckPerson(d.db.Read(ctx, actor.Tenant), actor)
	}
	if fault.Is(err, fault.Forbidden) { // it was made on a process that trusts the folder
		return Actor{}, refusal
	}
	return actor, err
}

// SignOut ends a console sign-in.
func (d *Directory) SignOut(ctx context.Context, actor Actor, token string) error {
	return d.db.Write(ctx, actor.Tenant, func(tx *store.Tx) error {
		_, err := tx.DeleteCredential(hash(token))
		return err
	})
}

func (d *Directory) issue(tx *store.Tx, kind, event string, actor Actor, life time.Duration) (string, error) {
	secret, now := kind+"_"+strings.ToLower(rand.Text()), time.Now()
	reach, _ := json.Marshal(actor.Reach) // plain data
	credential := store.Credential{
		Reach: string(reach), FromFolder: actor.FromFolder,
		SecretHash: hash(secret), Kind: kind, ActorID: actor.ID, Name: actor.Name, Role: string(actor.Role), CreatedAt: now.UnixMilli(),
	}
	if life > 0 {
		credential.ExpiresAt = now.Add(life).UnixMilli()
	}
	if _, err := d.log.Append(tx, audit.Entry{Content: issued{event, actor, actor.Reach, credential.ExpiresAt}}); err != nil {
		return "", err
	}
	return secret, tx.AddCredential(credential)
}

func (d *Directory) holder(ctx context.Context, kind, secret string, refusal error) (Actor, error) {
	c, err := d.db.Credential(ctx, kind, hash(secret))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Actor{}, err
	}
	actor, valid := actorOf(c)
	if err != nil || !valid {
		return Actor{}, refusal
	}
	if actor.isFromOIDC() {
		return currentOIDCPerson(d.db.Read(ctx, actor.Tenant), actor, refusal)
	}
	if kind != kindKey { // it lasts no longer than the key that it came from
		return Current(d.db.Read(ctx, actor.Tenant), actor)
	}
	return actor, nil
}

// useUp deletes a secret that works once, or returns the refusal if it is gone already.
func useUp(tx *store.Tx, secret string, refusal error) error {
	unused, err := tx.DeleteCredential(hash(secret))
	if err == nil && !unused {
		return refusal
	}
	return err
}

// hash needs no salt or stretching: every secret has 128 random bits.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Authorize is Authenticate for a key that must have a permission. A server calls it before it reads a request's body.
func (d *Directory) Authorize(ctx context.Context, key string, p Permission) (Actor, error) {
	actor, err := d.Authenticate(ctx, key)
	if err != nil {
		return Actor{}, err
	}
	return actor, actor.Require(p)
}

// Access returns how the owner signs in, to an admin. With withCode it adds a one-time code, by which a command proves who runs it.
func (d *Directory) Access(ctx context.Context, admin Actor, withCode bool) (o Ownership, code string, err error) {
	if err := admin.Require(Administer); err != nil {
		return o, "", err
	}
	if o, err = d.Ownership(ctx); err == nil && withCode {
		code, err = d.IssueCode(ctx, admin)
	}
	return o, code, err
}
