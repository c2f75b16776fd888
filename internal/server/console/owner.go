package console

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"net/url"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

const setupCookie = "interlock-setup"

// SetupURL returns the link at which a person becomes the owner, and which then opens the page at next.
func SetupURL(consoleURL, code, next string) string {
	return consoleURL + "/setup?" + withNext(url.Values{"code": {code}}, next)
}

func withNext(query url.Values, next string) string {
	if next != "" {
		query.Set("next", next)
	}
	return query.Encode()
}

// origin is the console's, as this browser sees it.
func (c *signIns) origin(r *http.Request) *url.URL {
	switch {
	case c.Public != nil && cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host) == c.Public.Host:
		return c.Public
	case r.TLS != nil:
		return &url.URL{Scheme: "https", Host: r.Host}
	}
	return &url.URL{Scheme: "http", Host: r.Host}
}

// moveToLocalhost redirects from 127.0.0.1, since a passkey cannot belong to an IP address.
func (c *signIns) moveToLocalhost(w http.ResponseWriter, r *http.Request) (moved bool) {
	host, port, _ := net.SplitHostPort(r.Host)
	if r.Method != http.MethodGet || host != "127.0.0.1" || r.TLS != nil || c.origin(r) == c.Public {
		return false
	}
	page := url.URL{Scheme: "http", Host: net.JoinHostPort("localhost", port), Path: Path + r.URL.Path, RawQuery: r.URL.RawQuery}
	http.Redirect(w, r, page.String(), http.StatusSeeOther)
	return true
}

// setupSecret is what lets this browser set the owner's proof: a setup link that it opened, or else its sign-in.
func setupSecret(r *http.Request) string {
	if secret := cookie(r, setupCookie); secret != "" || checkBrowser(r) != nil {
		return secret
	}
	return token(r)
}

func (c *signIns) openSetup(w http.ResponseWriter, r *http.Request) {
	next, code := destination(r.FormValue("next")), r.URL.Query().Get("code")
	if code == "" {
		c.renderSetup(w, r, next, nil)
		return
	}
	if c.moveToLocalhost(w, r) {
		return
	}
	secret, err := c.throttled(r, func() (string, error) { return c.Directory.ExchangeSetupCode(r.Context(), code) })
	if err != nil {
		c.renderSetup(w, r, next, err)
		return
	}
	c.setCookie(w, r, setupCookie, secret, int(attemptLife.Seconds()))
	http.Redirect(w, r, Path+"/setup?"+withNext(url.Values{}, next), http.StatusSeeOther)
}

func (c *signIns) renderSetup(w http.ResponseWriter, r *http.Request, next string, cause error) {
	ownership, err := c.Directory.Ownership(r.Context())
	if err == nil {
		_, err = c.Directory.MaySetOwner(r.Context(), setupSecret(r))
	}
	if err != nil {
		c.askToSignIn(w, r, next, cmp.Or(cause, err))
		return
	}
	problem := fault.From(cause)
	render(w, statusFor(problem), "setup.html", frame{Title: "Set up", Problem: problem, Body: map[string]any{
		"Next": next, "Owner": ownership, "MinLength": identity.MinPassphrase,
	}})
}

func (c *signIns) setOwner(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	next := destination(r.PostFormValue("next"))
	err := c.trySignIn(w, r, func() (string, error) {
		if passkey := r.PostFormValue("passkey"); passkey != "" {
			return c.Directory.AddPasskey(r.Context(), setupSecret(r), c.origin(r), []byte(passkey))
		}
		if r.PostFormValue("passphrase") != r.PostFormValue("again") {
			return "", fault.New(fault.InvalidInput, "the two passphrases differ").Next("Type the same one twice.")
		}
		return c.Directory.SetPassphrase(r.Context(), setupSecret(r), r.PostFormValue("passphrase"))
	})
	if err != nil {
		c.renderSetup(w, r, next, err)
		return
	}
	c.setCookie(w, r, setupCookie, "", -1)
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
}

// sendSetupLink has the node open the setup in its machine's browser. Whoever asks learns nothing by it.
func (c *signIns) sendSetupLink(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	next := destination(r.PostFormValue("next"))
	if err := c.OpenSetup(r.Context(), next); err != nil {
		c.askToSignIn(w, r, next, err)
		return
	}
	render(w, http.StatusOK, "opened.html", frame{Title: "Set up"})
}

// passkeyOptions serves the challenge that a page's script gives to the browser.
func (c *signIns) passkeyOptions(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	var options any
	err := c.challenges.Take(throttle.Source(r))
	if err == nil && r.PathValue("use") == "create" {
		options, err = c.Directory.BeginPasskey(r.Context(), setupSecret(r), c.origin(r))
	} else if err == nil {
		options, err = c.Directory.BeginPasskeySignIn(r.Context(), c.Tenant, c.origin(r))
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(fault.Status(fault.From(err)))
		options = fault.From(err).Notice()
	}
	_ = json.NewEncoder(w).Encode(options)
}

// access shows how the owner signs in. Posting to it gives a one-time code, with which a command proves who runs it.
func (c *signIns) access(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ownership, code, err := c.Directory.Access(r.Context(), actor, r.Method == http.MethodPost)
	if err != nil {
		return err
	}
	render(w, http.StatusOK, "access.html", frame{Title: "Access", Actor: actor, Section: "access", Body: map[string]any{"Owner": ownership, "Code": code}})
	return nil
}
