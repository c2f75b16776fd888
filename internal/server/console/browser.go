package console

import (
	"net"
	"net/http"
	"slices"
	"strings"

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

// untiedTokens returns the sign-ins that are tied to no browser, whichever port set them. Those of this store count on all its processes.
func untiedTokens(r *http.Request) (tokens []string) {
	const most = 50
	for _, one := range slices.Backward(r.Cookies()) { // the newest come last
		if strings.HasPrefix(one.Name, cookieName) && !identity.IsTied(one.Value) && len(tokens) < most {
			tokens = append(tokens, one.Value)
		}
	}
	return tokens
}

// whoIs returns the person who made a request. A sign-in from another port becomes this port's for the rest of the request.
func (c *signIns) whoIs(r *http.Request) (identity.Actor, error) {
	actor, err := c.Directory.SignedIn(r.Context(), token(r))
	for _, other := range untiedTokens(r) {
		if !fault.Is(err, fault.Unauthenticated) {
			break
		}
		if actor, err = c.Directory.SignedIn(r.Context(), other); err == nil {
			r.Header["Cookie"] = slices.Insert(r.Header["Cookie"], 0, signInCookie(r)+"="+other)
		}
	}
	return actor, err
}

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
