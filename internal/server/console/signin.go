package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/skip2/go-qrcode"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

// signIns serves the pages on which people sign in and out, and the owner is set.
type signIns struct {
	Directory *identity.Directory
	// The rest is as in Console.
	URL, Tenant string
	Provider    *identity.Provider
	Public      *url.URL
	OpenSetup   func(ctx context.Context, next string) error

	framed               func(http.ResponseWriter, *http.Request, identity.Actor) http.ResponseWriter
	failures, challenges *throttle.Throttle
}

func newSignIns(c *Console) *signIns {
	return &signIns{
		Directory: c.Directory, URL: c.URL, Tenant: c.Tenant, Provider: c.Provider, Public: c.Public, OpenSetup: c.OpenSetup, framed: c.framed,
		failures: throttle.New("failed sign-ins from this address", 1, 10), challenges: throttle.New("passkey challenges for this address", 1, 10),
	}
}

func (c *signIns) register(pages *http.ServeMux) {
	pages.HandleFunc("GET /signin", c.signIn)
	pages.HandleFunc("POST /signin", c.signIn)
	pages.HandleFunc("GET /setup", c.openSetup)
	pages.HandleFunc("POST /setup", c.setOwner)
	pages.HandleFunc("POST /setup/open", c.sendSetupLink)
	pages.HandleFunc("POST /passkey/{use}", c.passkeyOptions)
	if c.Provider != nil {
		pages.HandleFunc("GET /oidc/start", c.leaveForProvider)
		pages.HandleFunc("GET /oidc/callback", c.returnFromProvider)
	}
	for pattern, page := range map[string]page{"POST /signout": c.signOut, "POST /pair": c.pair, "GET /access": c.access, "POST /access": c.access} {
		pages.Handle(pattern, c.signedIn(page))
	}
}

// SignInURL returns the link that signs in with a one-time code, and then opens the page at next.
func SignInURL(consoleURL, code, next string) string {
	return consoleURL + "/signin?" + withNext(url.Values{"code": {code}}, next)
}

func cookie(r *http.Request, name string) string {
	found, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

func (c *signIns) setCookie(w http.ResponseWriter, r *http.Request, name, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: Path, MaxAge: seconds, HttpOnly: true,
		Secure: r.TLS != nil || c.origin(r).Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

var ownPage = regexp.MustCompile(`^/(effects|sessions)/\w+`)

// destination keeps a sign-in from leading anywhere but to our own pages.
func destination(next string) string {
	if found := ownPage.FindString(next); found != "" {
		return found
	}
	return "/"
}

func (c *signIns) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	next := destination(r.FormValue("next"))
	if r.Method == http.MethodGet && r.URL.Query().Has("tenant") { // the owner may be signed in to another
		c.askToSignIn(w, r, next, nil)
		return
	}
	if err := c.trySignIn(w, r, func() (string, error) { return c.checkSecret(r) }); err != nil {
		if _, notYet := c.whoIs(r); notYet != nil || r.Method == http.MethodPost {
			c.askToSignIn(w, r, next, err)
			return
		}
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
}

// checkSecret returns a sign-in for whichever secret the request has. Only a one-time code may be in its address.
func (c *signIns) checkSecret(r *http.Request) (token string, err error) {
	ctx, tenant := r.Context(), cmp.Or(r.PostFormValue("tenant"), c.Tenant)
	code, passkey, passphrase := r.URL.Query().Get("code"), r.PostFormValue("passkey"), r.PostFormValue("passphrase")
	switch {
	case r.Method == http.MethodGet && identity.IsCode(code):
		return c.Directory.SignIn(ctx, code)
	case passkey != "":
		return c.Directory.SignInWithPasskey(ctx, tenant, c.origin(r), []byte(passkey))
	case passphrase != "":
		return c.Directory.SignInWithPassphrase(ctx, tenant, passphrase)
	}
	return c.Directory.SignIn(ctx, strings.TrimSpace(r.PostFormValue("key")))
}

// throttled runs a check of a secret. Once an address has failed too often, nothing of its is tried.
func (c *signIns) throttled(r *http.Request, try func() (string, error)) (string, error) {
	source := throttle.Source(r)
	if err := c.failures.Take(source); err != nil {
		return "", err
	}
	value, err := try()
	if err == nil {
		c.failures.Refund(source)
	}
	return value, err
}

// trySignIn sets the cookie that try returns.
func (c *signIns) trySignIn(w http.ResponseWriter, r *http.Request, try func() (token string, err error)) error {
	value, err := c.throttled(r, try)
	if err != nil {
		return err
	}
	return c.keepSignIn(w, r, value)
}

type signInPage struct {
	Next, Tenant, Provider string
	Owner                  identity.Ownership
	TrustsFolder           bool
}

func (c *signIns) askToSignIn(w http.ResponseWriter, r *http.Request, next string, cause error) {
	page := signInPage{Next: next, Tenant: cmp.Or(r.URL.Query().Get("tenant"), r.PostForm.Get("tenant"))}
	var err error
	if page.Owner, err = c.Directory.Ownership(r.Context()); err == nil {
		page.TrustsFolder, err = c.Directory.TrustsFolder(r.Context())
	}
	if err != nil {
		render(w, fault.Status(fault.From(err)), "problem.html", frame{Title: "That did not work", Problem: fault.From(err)})
		return
	}
	if cause == nil && page.Owner.Exists() && c.moveToLocalhost(w, r) {
		return
	}
	status := http.StatusUnauthorized
	if cause != nil {
		status = fault.Status(fault.From(cause))
	}
	if c.Provider != nil { // at the address that the provider sends people back to, which must have the attempt's cookie
		page.Provider = c.URL + "/oidc/start?" + url.Values{"next": {next}}.Encode()
	}
	render(w, status, "signin.html", frame{Title: "Sign in", Problem: fault.From(cause), Body: page})
}

func (c *signIns) signOut(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	for _, one := range append(untiedTokens(r), token(r)) {
		if err := c.Directory.SignOut(r.Context(), actor, one); err != nil {
			return err
		}
	}
	c.setCookie(w, r, signInCookie(r), "", -1)
	http.Redirect(w, r, Path+"/", http.StatusSeeOther)
	return nil
}

// pair shows a one-time code that signs another device in as the same person.
func (c *signIns) pair(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if c.Public == nil {
		return fault.New(fault.Conflict, "a phone cannot reach this Interlock").Next("Put a proxy or a tunnel with TLS before it, and start it with --public-url.")
	}
	code, err := c.Directory.IssueCode(r.Context(), actor)
	if err != nil {
		return err
	}
	symbol, err := qrcode.New(SignInURL(c.URL, code, ""), qrcode.Medium)
	if err != nil {
		return err
	}
	var path strings.Builder
	bitmap := symbol.Bitmap()
	for y, line := range bitmap {
		for x, dark := range line {
			if dark {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x, y)
			}
		}
	}
	render(w, http.StatusOK, "pair.html", frame{Title: "Pair a phone", Actor: actor, Body: map[string]any{
		"Code": code, "Address": c.URL, "Size": len(bitmap), "Path": path.String(),
	}})
	return nil
}

func (c *signIns) signedIn(serve page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		actor, err := c.whoIs(r)
		if fault.Is(err, fault.Unauthenticated) {
			c.askToSignIn(w, r, destination(r.URL.Path), nil)
			return
		}
		if err == nil {
			if err := checkBrowser(r); err != nil {
				c.askToSignIn(w, r, destination(r.URL.Path), err)
				return
			}
			w = c.framed(w, r, actor)
			err = serve(w, r, actor)
		}
		if f := fault.From(err); f != nil {
			render(w, fault.Status(f), "problem.html", frame{Title: "That did not work", Actor: actor, Problem: f})
		}
	})
}
