package console

import (
	"net/http"
	"net/url"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/session"
)

type loginPage struct {
	session.LoginReview
	Session string
	// Form is what was entered, if that was refused. Saved is set if it was not.
	Form  url.Values
	Saved bool
}

func (c *Console) reviewLogin(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderLogin(w, r, actor, nil)
}

func (c *Console) renderLogin(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) (err error) {
	p := loginPage{Session: r.PathValue("id"), Form: r.PostForm}
	if p.LoginReview, err = c.Fleet.ReviewLogin(r.Context(), actor, p.Session); err != nil {
		return c.renderSession(w, r, actor, fault.From(err))
	}
	if p.Form.Has("expect") {
		p.Expect = p.Form.Get("expect")
	}
	p.Saved = p.Replaces && r.URL.Query().Has("saved")
	render(w, statusFor(problem), "savelogin.html", frame{Title: "Save as the login", Actor: actor, Section: "sessions", Problem: problem, Body: p})
	return nil
}

// Variable returns the name that was entered for a secret. One that was refused is not shown again, since it may be the password.
func (p loginPage) Variable(i int) string {
	if names := p.Form["variable"]; i < len(names) && len(names[i]) > len(p.Prefix) && names[i][:len(p.Prefix)] == p.Prefix {
		return names[i]
	}
	return p.Prefix
}

func (c *Console) saveLogin(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Go back and try again.")
	}
	id, form := r.PathValue("id"), r.PostForm
	choice := session.LoginChoice{Digest: form.Get("digest"), Variables: form["variable"], Expect: form.Get("expect"), Admission: admissionOf(form)}
	if err := c.Fleet.SaveLogin(r.Context(), actor, id, choice); err != nil {
		return c.renderLogin(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+"/sessions/"+id+"/login?saved", http.StatusSeeOther)
	return nil
}
