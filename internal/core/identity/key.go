package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const keyHolder = "a" // the prefix of the id of an actor who has a key

// A Key describes an API key, without its secret.
type Key struct {
	Actor
	Reach   Reach  `json:"reach"`
	Created string `json:"created_at"`
	Expires string `json:"expires_at,omitempty"`
}

// A KeySpec says what key to make. In its Reach, For holds names.
type KeySpec struct {
	Name  string
	Role  Role
	Reach Reach
	Life  time.Duration // 0 for no end
	// Proven is set if the owner, or an admin they let in, asks for it.
	Proven bool
}

func (s KeySpec) check() error {
	invalid := func(cause, next string) error { return fault.New(fault.InvalidInput, "%s", cause).Next("%s", next) }
	switch r := s.Reach; {
	case !slices.Contains([]Role{Agent, Approver, Auditor, Admin, User}, s.Role):
		return invalid(fmt.Sprintf("%q is not a role", s.Role), "Use --role agent, approver, auditor, admin or user.")
	case strings.TrimSpace(s.Name) == "" || len(s.Name) > 100 || strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return invalid("a key needs a name of 1 to 100 printable characters", "Give it with --name.")
	case r.Ceiling() < policy.Observe || r.Ceiling() > policy.Admin:
		return invalid("a key's level is from 0 to 4", "Correct --level.")
	case s.Life < 0:
		return invalid("a key cannot expire in the past", "Correct --expires.")
	case r.For != nil && s.Role != Agent:
		return invalid("only an agent acts for someone", "Leave out --for, or use --role agent.")
	case s.Role == Admin && (r.Targets != nil || r.Operations != nil || r.Level != nil):
		return invalid("an admin's key covers its whole tenant", "Narrow an approver's or an auditor's key instead.")
	}
	return nil
}

// CreateKey returns a new key. Its name is unique in the tenant, since records name people by it.
func (d *Directory) CreateKey(ctx context.Context, tenant string, spec KeySpec) (secret string, err error) {
	if err := cmp.Or(CheckTenant(tenant), spec.check()); err != nil {
		return "", err
	}
	err = d.db.Write(ctx, tenant, func(tx *store.Tx) error {
		if _, err := named(tx, spec.Name); !fault.Is(err, fault.NotFound) {
			return cmp.Or(err, error(fault.New(fault.Conflict, "tenant %q already has a key named %q", tenant, spec.Name).Next("Choose another --name, or revoke that one.")))
		}
		actor := Actor{Tenant: tenant, ID: store.NewID(keyHolder), Name: spec.Name, Role: spec.Role, Reach: spec.Reach, FromFolder: !spec.Proven && spec.Role != Agent}
		actor.Reach.For = nil
		for _, name := range spec.Reach.For {
			user, err := named(tx, name)
			if err == nil && user.Role == Agent {
				err = fault.New(fault.InvalidInput, "%q is an agent, and an agent acts for a person", name).Next("Name a key with another role, such as user.")
			}
			if err != nil {
				return err
			}
			actor.Reach.For = append(actor.Reach.For, user.ID)
		}
		secret, err = d.issue(tx, kindKey, "key.created", actor, spec.Life)
		return err
	})
	return secret, err
}

func keys(tx *store.Tx) (live []Key, err error) {
	stored, err := tx.Credentials(kindKey)
	for _, c := range stored {
		actor, valid := actorOf(c)
		key := Key{Actor: actor, Reach: actor.Reach, Created: audit.Timestamp(c.CreatedAt)}
		if c.ExpiresAt > 0 {
			key.Expires = audit.Timestamp(c.ExpiresAt)
		}
		if valid {
			live = append(live, key)
		}
	}
	return live, err
}

func named(tx *store.Tx, name string) (Actor, error) {
	live, err := keys(tx)
	if i := slices.IndexFunc(live, func(k Key) bool { return k.Name == name || k.ID == name }); i >= 0 {
		return live[i].Actor, nil
	}
	return Actor{}, cmp.Or(err, error(fault.New(fault.NotFound, "tenant %q has no key named %q", tx.Tenant(), fault.Clip(name, 100)).Next("`interlock key list` lists them.")))
}

// Keys lists the tenant's keys that are still good.
func (d *Directory) Keys(ctx context.Context, admin Actor) ([]Key, error) {
	if err := admin.Require(Administer); err != nil {
		return nil, err
	}
	live, err := keys(d.db.Read(ctx, admin.Tenant))
	return append([]Key{}, live...), err
}

// Revoke ends a key and its console sign-ins. Its sessions, and its approvals of what is unsent, fail their next check.
// A person from a Provider loses their sign-ins and approvals likewise, but can sign in again.
// The caller has checked, in the same transaction, that by may do this.
func (d *Directory) Revoke(tx *store.Tx, by Actor, name string) (Actor, error) {
	revoked, err := named(tx, name)
	if fault.Is(err, fault.NotFound) {
		revoked, err = findOIDCPerson(tx, name, err)
	}
	if err != nil {
		return Actor{}, err
	}
	return revoked, d.revoke(tx, revoked, by)
}

func (d *Directory) revoke(tx *store.Tx, actor, by Actor) error {
	if _, err := d.log.Append(tx, audit.Entry{Content: keyRevoked{actor, by}}); err != nil {
		return err
	}
	if err := tx.DeleteActor(actor.ID); err != nil || !actor.isFromOIDC() {
		return err
	}
	return tx.AddCredential(store.Credential{SecretHash: hash(rand.Text()), Kind: kindRevocation, ActorID: actor.ID, CreatedAt: time.Now().UnixMilli()})
}

// Current returns the actor with this id as their key now stands, or a fault if it has been revoked or has expired.
// An actor with no key, from the data folder or an OIDC login, is returned unchanged.
func Current(tx *store.Tx, actor Actor) (Actor, error) {
	//without:revocation return actor, nil
	if !strings.HasPrefix(actor.ID, keyHolder+"_") {
		return actor, nil
	}
	c, err := tx.CredentialOf(actor.ID, kindKey)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Actor{}, err
	}
	if current, valid := actorOf(c); err == nil && valid {
		return current, nil
	}
	return Actor{}, fault.New(fault.Unauthenticated, "the key of %s has been revoked, or has expired", cmp.Or(actor.Name, actor.ID)).Next("Ask an admin for a new one.")
}

func actorOf(c store.Credential) (actor Actor, valid bool) {
	actor = Actor{Tenant: c.Tenant, ID: c.ActorID, Name: c.Name, Role: Role(c.Role), FromFolder: c.FromFolder && Role(c.Role) != Agent}
	return actor, json.Unmarshal([]byte(c.Reach), &actor.Reach) == nil && (c.ExpiresAt == 0 || c.ExpiresAt >= time.Now().UnixMilli())
}

// Known returns the actors that have a key or have signed in, and those that need neither.
func Known(tx *store.Tx) ([]Actor, error) {
	known := []Actor{Owner(tx.Tenant()), StdioAgent(tx.Tenant()), Runner(tx.Tenant())}
	for _, kind := range []string{kindKey, kindSignIn, kindOIDCLogin} {
		credentials, err := tx.Credentials(kind)
		if err != nil {
			return nil, err
		}
		for _, c := range credentials {
			known = append(known, Actor{Tenant: c.Tenant, ID: c.ActorID, Name: c.Name})
		}
	}
	return known, nil
}
