package console

import (
	"cmp"
	"net"
	"net/http"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// browserKeyField is added to each form by static/browser.js, which says why.
const browserKeyField = "browser_key"

// tiedCookie names the cookie of a sign-in that is tied to a browser's key. Each port has its own key, and so its own cookie.
func tiedCookie(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return cookieName + "-" + cmp.Or(port, "tied")
}

func token(r *http.Request) string { return cmp.Or(cookie(r, tiedCookie(r)), cookie(r, cookieName)) }

// keepSignIn sets the cookie, tied to the browser's key if the form had one.
func (c *signIns) keepSignIn(w http.ResponseWriter, r *http.Request, value string) (err error) {
	name := cookieName
	if key := r.PostFormValue(browserKeyField); key != "" {
		if value, err = c.Directory.TieSignIn(r.Context(), value, key); err != nil {
			return err
		}
		name = tiedCookie(r)
	} else if cookie(r, tiedCookie(r)) != "" { // or it would be read in place of the new one
		c.setCookie(w, r, tiedCookie(r), "", -1)
	}
	c.setCookie(w, r, name, value, int(identity.SignInLife.Seconds()))
	return nil
}

// checkBrowser refuses a post whose sign-in is tied to a key that it does not have.
func checkBrowser(r *http.Request) error {
	if r.Method != http.MethodPost || !identity.IsTied(token(r)) || identity.IsTiedTo(token(r), r.PostFormValue(browserKeyField)) {
		return nil
	}
	return fault.New(fault.Unauthenticated, "that sign-in was made in another browser, or this one's storage has been cleared").Next("Nothing was done. Sign in again.")
}
