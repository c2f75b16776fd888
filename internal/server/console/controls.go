package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

type controlsPage struct {
	Switches  []thrown
	Kinds     []switchKind
	Additions []authority.Addition
	SignIns   []authority.SignIn
	Logins    []authority.SavedLogin
	Incidents []authority.Incident
}

func (c *Console) controls(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderControls(w, r, actor, nil)
}

func (c *Console) renderControls(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	ctx, a := r.Context(), c.Core.Authority
	p, page := controlsPage{}, frame{Title: "Controls", Actor: actor, Section: "controls", Problem: problem}
	var errs [6]error
	var switches []authority.Switch
	var choices map[string][]string
	switches, errs[0] = a.Switches().List(ctx, actor)
	p.Incidents, errs[1] = a.Incidents().List(ctx, actor)
	if page.Can(identity.Administer) {
		p.Additions, errs[2] = a.Additions().List(ctx, actor)
		p.SignIns, errs[3] = a.SignIns().List(ctx, actor)
		p.Logins, errs[5] = a.Logins().List(ctx, actor)
		choices, errs[4] = a.Switches().Choices(ctx, actor)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	for _, one := range switches {
		p.Switches = append(p.Switches, thrown{one})
	}
	for _, kind := range switchKinds {
		kind.Choices = choices[kind.Scope]
		p.Kinds = append(p.Kinds, kind)
	}
	slices.Reverse(p.Incidents)
	p.Additions = slices.DeleteFunc(p.Additions, func(added authority.Addition) bool { return added.Shape != nil })
	page.Body = p
	render(w, statusFor(problem), "controls.html", page)
	return nil
}

func (c *Console) control(w http.ResponseWriter, r *http.Request, actor identity.Actor) (err error) {
	ctx, a, value := r.Context(), c.Core.Authority, r.PostFormValue
	switch r.PathValue("command") {
	case "switch-off":
		_, err = c.Core.Incidents.SwitchOff(ctx, actor, authority.Switch{Scope: value("scope"), Value: cmp.Or(strings.TrimSpace(value("other")), value("value")), Reason: value("reason")})
	case "lift":
		_, err = a.Switches().Lift(ctx, actor, value("id"))
	case "asset":
		_, err = a.Additions().AddOrigin(ctx, actor, value("target"), value("origin"), true)
	case "remove":
		_, err = a.Additions().Remove(ctx, actor, value("id"))
	case "remove-login":
		err = a.Logins().Remove(ctx, actor, value("id"))
	case "forget":
		err = a.SignIns().Forget(ctx, actor, value("target"))
	default:
		return fault.New(fault.NotFound, "there is no such control")
	}
	if err != nil {
		return c.renderControls(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+"/controls", http.StatusSeeOther)
	return nil
}
