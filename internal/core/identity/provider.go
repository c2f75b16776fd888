package identity

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"interlock/internal/fault"
)

// A Provider signs people in by OpenID Connect, with the authorization code flow and PKCE.
// It keeps nothing between the two steps, so they may come to different nodes.
type Provider struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for beside openid, profile and email.
	Scopes []string
	Claims ClaimRules
	Client *http.Client
	// Agreed is set if the owner chose this provider. Otherwise its people count as whoever started the process.
	Agreed bool

	found atomic.Pointer[oidc.Provider]
}

// discover waits for the first sign-in, so that a node can start while the provider is down.
func (p *Provider) discover(ctx context.Context, callback string) (*oidc.Provider, *oauth2.Config, error) {
	if p.found.Load() == nil {
		found, err := oidc.NewProvider(oidc.ClientContext(ctx, p.Client), p.Issuer)
		if err != nil {
			return nil, nil, fault.New(fault.Unavailable, "cannot ask the identity provider: %s", fault.Clip(err.Error(), 300)).Next("Try again, or have an admin check --oidc-issuer.")
		}
		p.found.Store(found)
	}
	found := p.found.Load()
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: found.Endpoint(), RedirectURL: callback,
		Scopes: slices.Concat([]string{oidc.ScopeOpenID, "profile", "email"}, p.Scopes),
	}, nil
}

// Begin returns where to send a person, and a secret that their browser must keep for Finish.
func (p *Provider) Begin(ctx context.Context, callback string) (address, secret string, err error) {
	_, config, err := p.discover(ctx, callback)
	if err != nil {
		return "", "", err
	}
	secret = oauth2.GenerateVerifier()
	return config.AuthCodeURL(hash("state "+secret), oidc.Nonce(hash("nonce "+secret)), oauth2.S256ChallengeOption(secret)), secret, nil
}

// Finish returns the person whom the provider has sent back with this request, for Admit to check.
func (p *Provider) Finish(r *http.Request, callback, secret string) (Actor, error) {
	refuse := func(cause string) (Actor, error) {
		return Actor{}, fault.New(fault.Unauthenticated, "the sign-in failed: %s", fault.Clip(cause, 300)).Next("Start again from this page.")
	}
	ctx, query := oidc.ClientContext(r.Context(), p.Client), r.URL.Query()
	if secret == "" || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(hash("state "+secret))) != 1 {
		return refuse("it was not begun in this browser, or it took too long")
	}
	if query.Has("error") {
		return refuse("the identity provider said " + strings.TrimSpace(query.Get("error")+" "+query.Get("error_description")))
	}
	found, config, err := p.discover(ctx, callback)
	if err != nil {
		return Actor{}, err
	}
	tokens, err := config.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(secret))
	if err != nil { // whose text may quote the client's secret
		return refuse("the identity provider did not accept the code, or Interlock's client id and secret")
	}
	raw, _ := tokens.Extra("id_token").(string) // with none, verifying fails
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	var claims map[string]any
	if err == nil {
		err = token.Claims(&claims)
	}
	switch party, _ := claims["azp"].(string); {
	case err != nil:
		return refuse(err.Error())
	case token.Nonce != hash("nonce "+secret) || cmp.Or(party, p.ClientID) != p.ClientID || token.Subject == "":
		return refuse("the token was made for another sign-in")
	}
	person, err := p.Claims.person(token.Issuer, token.Subject, claims)
	person.FromFolder = !p.Agreed
	return person, err
}
