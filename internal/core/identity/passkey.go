package identity

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// passkeyUser is the owner as WebAuthn sees them.
type passkeyUser struct {
	id       []byte
	passkeys []webauthn.Credential
}

func (u passkeyUser) WebAuthnID() []byte                         { return u.id }
func (passkeyUser) WebAuthnName() string                         { return "Interlock owner" }
func (passkeyUser) WebAuthnDisplayName() string                  { return "Interlock owner" }
func (u passkeyUser) WebAuthnCredentials() []webauthn.Credential { return u.passkeys }

// relyingParty takes answers from that origin alone, so a page on another port of the host cannot pass one on.
func relyingParty(origin *url.URL) (*webauthn.WebAuthn, error) {
	party, err := webauthn.New(&webauthn.Config{
		RPID: origin.Hostname(), RPDisplayName: "Interlock", RPOrigins: []string{origin.String()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementPreferred, UserVerification: protocol.VerificationRequired,
		},
	})
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "a passkey needs a host name, and this page is at %s", origin.Host).Next("Open the console at localhost or its --public-url, or use a passphrase.")
	}
	return party, nil
}

func passkeyRefused(cause error) error {
	return fault.New(fault.Unauthenticated, "the passkey was not accepted: %s", fault.Clip(cause.Error(), 200)).Next("Try again from this page.")
}

// keepChallenge stores it, since the answer may come to another node.
func (d *Directory) keepChallenge(ctx context.Context, tenant string, session *webauthn.SessionData) error {
	state, _ := json.Marshal(session) // plain data
	now := time.Now()
	return d.db.Write(ctx, tenant, func(tx *store.Tx) error {
		return tx.AddCredential(store.Credential{
			SecretHash: hash(session.Challenge), Kind: kindChallenge, Reach: string(state), CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(codeLife).UnixMilli(),
		})
	})
}

// takeChallenge returns a stored challenge, which works only once.
func (d *Directory) takeChallenge(ctx context.Context, challenge string) (session webauthn.SessionData, err error) {
	stale := passkeyRefused(errors.New("its challenge is unknown, used or expired"))
	kept, err := d.db.Credential(ctx, kindChallenge, hash(challenge))
	if errors.Is(err, store.ErrNotFound) || err == nil && kept.ExpiresAt < time.Now().UnixMilli() {
		return session, stale
	} else if err != nil {
		return session, err
	}
	if err := json.Unmarshal([]byte(kept.Reach), &session); err != nil {
		return session, err
	}
	return session, d.db.Write(ctx, kept.Tenant, func(tx *store.Tx) error { return useUp(tx, challenge, stale) })
}

// BeginPasskey returns the options for navigator.credentials.create, for a secret that MaySetOwner takes.
func (d *Directory) BeginPasskey(ctx context.Context, secret string, origin *url.URL) (any, error) {
	by, err := d.MaySetOwner(ctx, secret)
	if err != nil {
		return nil, err
	}
	party, err := relyingParty(origin)
	if err != nil {
		return nil, err
	}
	// A new id each time, or the passkey of another data folder on this host would be overwritten.
	options, session, err := party.BeginRegistration(passkeyUser{id: []byte(store.NewID("u"))})
	if err != nil {
		return nil, err
	}
	return options.Response, d.keepChallenge(ctx, by.Tenant, session)
}

// AddPasskey stores the passkey that the browser made, and signs the owner in.
func (d *Directory) AddPasskey(ctx context.Context, secret string, origin *url.URL, answer []byte) (token string, err error) {
	by, err := d.MaySetOwner(ctx, secret)
	if err != nil {
		return "", err
	}
	party, err := relyingParty(origin)
	if err != nil {
		return "", err
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes(answer)
	if err != nil {
		return "", passkeyRefused(err)
	}
	session, err := d.takeChallenge(ctx, parsed.Response.CollectedClientData.Challenge)
	if err != nil {
		return "", err
	}
	passkey, err := party.CreateCredential(passkeyUser{id: session.UserID}, session, parsed)
	if err != nil {
		return "", passkeyRefused(err)
	}
	return d.setOwner(ctx, by, secret, "passkey", func(o *Ownership) { o.Passkeys = append(o.Passkeys, *passkey) })
}

// BeginPasskeySignIn returns the options for navigator.credentials.get.
func (d *Directory) BeginPasskeySignIn(ctx context.Context, tenant string, origin *url.URL) (any, error) {
	party, err := relyingParty(origin)
	if err != nil {
		return nil, err
	}
	o, err := d.Ownership(ctx)
	if err != nil {
		return nil, err
	}
	options, session, err := party.BeginLogin(passkeyUser{id: []byte(ownerID), passkeys: o.Passkeys})
	if err != nil {
		return nil, passkeyRefused(err)
	}
	return options.Response, d.keepChallenge(ctx, tenant, session)
}

// SignInWithPasskey gives the owner a console sign-in to a tenant.
func (d *Directory) SignInWithPasskey(ctx context.Context, tenant string, origin *url.URL, answer []byte) (token string, err error) {
	party, err := relyingParty(origin)
	if err != nil {
		return "", err
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes(answer)
	if err != nil {
		return "", passkeyRefused(err)
	}
	session, err := d.takeChallenge(ctx, parsed.Response.CollectedClientData.Challenge)
	if err != nil {
		return "", err
	}
	parsed.Response.UserHandle = nil // every stored passkey is the owner's, whichever id it was made under
	err = d.db.Write(ctx, DefaultTenant, func(tx *store.Tx) error {
		return changeOwnership(tx, func(o *Ownership) error {
			used, err := party.ValidateLogin(passkeyUser{id: []byte(ownerID), passkeys: o.Passkeys}, session, parsed)
			if err != nil {
				return passkeyRefused(err)
			}
			if used.Authenticator.CloneWarning {
				return passkeyRefused(errors.New("its counter has gone back, so it may have been copied"))
			}
			for i := range o.Passkeys {
				if bytes.Equal(o.Passkeys[i].ID, used.ID) {
					o.Passkeys[i] = *used
				}
			}
			return nil
		})
	})
	if err != nil {
		return "", err
	}
	return d.signInOwner(ctx, tenant)
}
