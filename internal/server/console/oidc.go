package console

import (
	"net/http"
	"strings"
	"time"

	"interlock/internal/core/identity"
)

const (
	attemptCookie = "interlock-attempt"
	attemptLife   = 10 * time.Minute
)

func (c *signIns) callbackURL() string { return c.URL + "/oidc/callback" }

// leaveForProvider ties the attempt to this browser, so that no one can be handed another's sign-in.
func (c *signIns) leaveForProvider(w http.ResponseWriter, r *http.Request) {
	next := destination(r.URL.Query().Get("next"))
	address, secret, err := c.Provider.Begin(r.Context(), c.callbackURL())
	if err != nil {
		c.askToSignIn(w, r, next, err)
		return
	}
	c.setCookie(w, r, attemptCookie, secret+":"+next, int(attemptLife.Seconds()))
	http.Redirect(w, r, address, http.StatusSeeOther)
}

func (c *signIns) returnFromProvider(w http.ResponseWriter, r *http.Request) {
	secret, next, _ := strings.Cut(cookie(r, attemptCookie), ":")
	c.setCookie(w, r, attemptCookie, "", -1)
	err := c.trySignIn(w, r, func() (token string, err error) {
		var person identity.Actor
		if person, err = c.Provider.Finish(r, c.callbackURL(), secret); err != nil {
			return "", err
		}
		return c.Directory.Admit(r.Context(), person)
	})
	if err != nil {
		c.askToSignIn(w, r, destination(next), err)
		return
	}
	http.Redirect(w, r, Path+destination(next), http.StatusSeeOther)
}
