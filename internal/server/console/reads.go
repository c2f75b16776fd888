package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

type readsPage struct {
	Targets []string
	// Questions are by target. Round is the showing round that has just ended, if the page follows one.
	Questions  map[string][]question
	Round      string
	Remembered []authority.Addition
}

type question struct {
	authority.Question
	Family string
	// These are the boxes that are ticked.
	Reads, Drops bool
}

func (c *Console) reads(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderReads(w, r, actor, nil)
}

func (c *Console) renderReads(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	ctx, a := r.Context(), c.Core.Authority
	p := readsPage{Questions: map[string][]question{}, Round: r.URL.Query().Get("round")}
	open, err := a.Shapes().Questions(ctx, actor)
	if err == nil {
		p.Remembered, err = a.Additions().List(ctx, actor)
	}
	if err != nil {
		return err
	}
	p.Remembered = slices.DeleteFunc(p.Remembered, func(added authority.Addition) bool { return added.Shape == nil })
	slices.SortStableFunc(open, func(a, b authority.Question) int { return strings.Compare(a.Shape.String(), b.Shape.String()) })
	for _, q := range open {
		// An agent can make a page send anything, so only what a person saw is ticked for them.
		p.Questions[q.Target] = append(p.Questions[q.Target], question{q, familyOf(q.Shape), q.Round && q.Likely == api.LikelyRead, q.Round && q.Own && q.Likely != api.LikelyRead})
	}
	for _, name := range a.Policy().Names(actor.Tenant) {
		if a.Policy().Targets[name].RemembersReads() && actor.Reach.Covers(name, nil) {
			p.Targets = append(p.Targets, name)
		}
	}
	render(w, statusFor(problem), "reads.html", frame{Title: "Reads", Actor: actor, Section: "reads", Problem: problem, Body: p})
	return nil
}

func (c *Console) readsCommand(w http.ResponseWriter, r *http.Request, actor identity.Actor) (err error) {
	ctx, next := r.Context(), "/reads"
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Go back and try again.")
	}
	switch r.PathValue("command") {
	case "round":
		var session string
		session, err = c.Fleet.ShowRound(ctx, actor, r.PostForm.Get("target"))
		next = "/sessions/" + session
	case "answer":
		err = c.answer(ctx, actor, r.PostForm)
	case "forget":
		_, err = c.Core.Authority.Additions().Remove(ctx, actor, r.PostForm.Get("id"))
	default:
		return fault.New(fault.NotFound, "there is no such command")
	}
	if err != nil {
		return c.renderReads(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
	return nil
}

// answer remembers the ticked shapes, and takes the others that were listed off the list. One that is refused stays on it.
func (c *Console) answer(ctx context.Context, admin identity.Actor, form url.Values) (refusal error) {
	shapes := c.Core.Authority.Shapes()
	open, err := shapes.Questions(ctx, admin)
	if err != nil {
		return err
	}
	var done []string
	for _, q := range open {
		var err error
		reads, drops := slices.Contains(form["read"], q.ID), slices.Contains(form["drop"], q.ID)
		switch {
		case reads && (drops || q.HasCode):
			err = fault.New(fault.InvalidInput, "%s cannot be both dropped and let through", fault.Clip(q.Shape.String(), 200)).Next("Tick one box.")
		case reads:
			err = shapes.Remember(ctx, admin, q.Target, authority.RulesFor([]shape.Shape{q.Shape}, authority.OnlyReads, form.Has("widen"))...)
		case drops:
			err = shapes.Remember(ctx, admin, q.Target, authority.RulesFor([]shape.Shape{q.Shape}, authority.AlwaysDrop, false)...)
		}
		if refusal = cmp.Or(refusal, err); err == nil && slices.Contains(form["listed"], q.ID) {
			done = append(done, q.ID)
		}
	}
	c.Core.Decisions.PassRemembered(ctx, admin)
	return cmp.Or(shapes.Dismiss(ctx, admin, done), refusal)
}

func (c *Console) exportReads(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	text, err := c.Core.Authority.Shapes().Export(r.Context(), actor)
	if err != nil {
		return err
	}
	attach(w, "application/yaml", "shapes.yaml")
	_, _ = w.Write(text)
	return nil
}

// openQuestions counts the likely reads that pages went without. Only an admin can answer for them.
func (c *Console) openQuestions(ctx context.Context, actor identity.Actor) (count int, err error) {
	if !actor.Can(identity.Administer) {
		return 0, nil
	}
	open, err := c.Core.Authority.Shapes().Questions(ctx, actor)
	return len(slices.DeleteFunc(open, func(q authority.Question) bool { return q.Likely != api.LikelyRead })), err
}
