package console

import (
	"net"
	"net/http"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// browserKeyField is added to each form by static/browser.js, which says why.
const browserKeyField = "browser_key"

// signInCookie names the sign-in's cookie. A browser shares cookies among a host's ports, so each port's has its own name.
func signInCookie(r *http.Request) string {
	if _, port, _ := net.SplitHostPort(r.Host); port != "" {
		return cookieName + "-" + port
	}
	return cookieName
}

func token(r *http.Request) string { return cookie(r, signInCookie(r)) }

// keepSignIn sets the cookie, tied to the browser's key if the form had one.
func (c *signIns) keepSignIn(w http.ResponseWriter, r *http.Request, value string) (err error) {
	if key := r.PostFormValue(browserKeyField); key != "" {
		if value, err = c.Directory.TieSignIn(r.Context(), value, key); err != nil {
			return err
		}
	}
	c.setCookie(w, r, signInCookie(r), value, int(identity.SignInLife.Seconds()))
	return nil
}

// checkBrowser refuses a post whose sign-in is tied to a key that it does not have.
func checkBrowser(r *http.Request) error {
	if r.Method != http.MethodPost || !identity.IsTied(token(r)) || identity.IsTiedTo(token(r), r.PostFormValue(browserKeyField)) {
		return nil
	}
	return fault.New(fault.Unauthenticated, "that sign-in was made in another browser, or this one's storage has been cleared").Next("Nothing was done. Sign in again.")
}
