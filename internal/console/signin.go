package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/skip2/go-qrcode"

	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/throttle"
)

// SignInURL returns the link that signs in with a one-time code, and then opens the page at next.
func SignInURL(consoleURL, code, next string) string {
	query := url.Values{"code": {code}}
	if next != "" {
		query.Set("next", next)
	}
	return consoleURL + "/signin?" + query.Encode()
}

func cookie(r *http.Request, name string) string {
	found, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

func token(r *http.Request) string { return cookie(r, cookieName) }

func (c *Console) setCookie(w http.ResponseWriter, r *http.Request, name, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: Path, MaxAge: seconds, HttpOnly: true,
		Secure: r.TLS != nil || c.Public != nil && c.Public.Scheme == "https" && cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host) == c.Public.Host, SameSite: http.SameSiteLaxMode,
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

func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	secret, next := strings.TrimSpace(r.PostFormValue("key")), destination(r.FormValue("next"))
	if code := r.URL.Query().Get("code"); r.Method == http.MethodGet && identity.IsCode(code) { // a key never goes in an address
		secret = code
	}
	if err := c.trySignIn(w, r, func() (string, error) { return c.Directory.SignIn(r.Context(), secret) }); err != nil {
		if _, notYet := c.Directory.SignedIn(r.Context(), token(r)); notYet != nil || r.Method == http.MethodPost {
			c.askToSignIn(w, next, err)
			return
		}
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
}

// trySignIn sets the cookie that try returns. Once an address has failed too often, nothing of its is tried.
func (c *Console) trySignIn(w http.ResponseWriter, r *http.Request, try func() (token string, err error)) error {
	source := throttle.Source(r)
	if err := c.failures.Take(source); err != nil {
		return err
	}
	value, err := try()
	if err == nil {
		c.failures.Refund(source)
		c.setCookie(w, r, cookieName, value, int(identity.SignInLife.Seconds()))
	}
	return err
}

func (c *Console) askToSignIn(w http.ResponseWriter, next string, cause error) {
	status, body := http.StatusUnauthorized, map[string]string{"Next": next}
	if cause != nil {
		status = fault.From(cause).Code.Status()
	}
	if c.Provider != nil { // at the address that the provider sends people back to, which must have the attempt's cookie
		body["Provider"] = c.Engine.ConsoleURL + "/oidc/start?" + url.Values{"next": {next}}.Encode()
	}
	render(w, status, "signin.html", frame{Title: "Sign in", Problem: fault.From(cause), Body: body})
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if err := c.Directory.SignOut(r.Context(), actor, token(r)); err != nil {
		return err
	}
	c.setCookie(w, r, cookieName, "", -1)
	http.Redirect(w, r, Path+"/", http.StatusSeeOther)
	return nil
}

// pair shows a one-time code that signs another device in as the same person.
func (c *Console) pair(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if c.Public == nil {
		return fault.New(fault.Conflict, "a phone cannot reach this Interlock").Next("Put a proxy or a tunnel with TLS before it, and start it with --public-url.")
	}
	code, err := c.Directory.IssueCode(r.Context(), actor)
	if err != nil {
		return err
	}
	symbol, err := qrcode.New(SignInURL(c.Engine.ConsoleURL, code, ""), qrcode.Medium)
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
		"Code": code, "Address": c.Engine.ConsoleURL, "Size": len(bitmap), "Path": path.String(),
	}})
	return nil
}
