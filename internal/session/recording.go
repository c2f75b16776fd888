package session

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// A recording turns a person's input into steps of the route, while they have Record on.
//
// It keeps no keys. It notes which field they are editing, and reads what that holds before their next input.
type recording struct {
	*env
	pipeline *pipeline
	// login gets the steps too, and outlasts the recording. HasLogin is set once it has a whole sign-in.
	login    *shownLogin
	hasLogin *atomic.Bool
	// news is what has become of the page since the last step.
	news pageNews
	// edit is the field that the last input may have changed.
	edit *edit
	// entered is a click into a text field. It becomes a step only if it opened something that is then clicked.
	entered *input
	// unnamed is set if the last input was a click on nothing that a step could name.
	unnamed bool
	// pressedAt is where the mouse went down for the last step, while it is still down.
	pressedAt *surface.Action
}

type edit struct {
	plan surface.Plan
	// typed is set if text went into it, and follows if the keyboard may have moved on to another radio button.
	typed, follows bool
	// expected is what it will hold, if that is known without reading it.
	expected *api.Action
}

// closeEdit makes a step of the field that was being edited. Focus is where the keyboard is now, if that is known.
func (r *recording) closeEdit(ctx context.Context, focus surface.Plan) {
	r.noteSignIns()
	e := r.edit
	if r.edit = nil; e == nil {
		return
	}
	if e.follows && focus.Element.Role == "radio" && focus.Field != nil {
		e.plan, e.typed = focus, true
	}
	now, read := e.plan.Field.Read(ctx)
	switch {
	case read:
	case e.expected != nil:
		now = *e.expected
	case focus.Field != nil && locatorOf(focus).isSame(locatorOf(e.plan)): // the page has drawn it anew
		now = focus.Field.Holds
	default:
		r.breakOff("the page went on before what was entered in " + e.plan.Element.Role + " could be read")
		return
	}
	if now.Checked != nil && !*now.Checked && e.plan.Element.Role == "radio" {
		r.breakOff("a radio button was chosen by a key, and the page went on before that could be read")
	} else if e.typed || !reflect.DeepEqual(now, e.plan.Field.Holds) {
		r.entered = nil
		r.add(now, e.plan)
	}
}

// add makes a step. A masked value makes none, and leaves no way to a write from that page.
func (r *recording) add(a api.Action, plan surface.Plan) {
	route, news := &r.pipeline.teller.route, r.news
	r.news.opened, r.news.saved = false, false
	r.login.add(r.life.ctx, r.env, a, plan, news)
	on := surface.Action{Action: a, Step: &surface.Locator{Role: plan.Element.Role}}
	record := event.Action{Action: r.pipeline.asLogged(on, plan, false), Element: plan.Element, Anchor: r.pipeline.loggedAnchor(on, plan), By: string(byPerson)}
	record.Element.Name = r.broker.Scrubber().String(plan.Element.Name)
	hides := func(text string) bool { return r.redactText(plan.Element.Name, text) != text }
	if entersData(a.Kind) && (plan.Element.Masked || plan.Element.Credential || hides(a.Typed()) || slices.ContainsFunc(a.Values, hides)) {
		record.Action.Text = new(change.Mask)
	}
	if s, why := stepOf(record); why != "" || news.opened || news.saved || !route.amend(s) {
		route.add(record, news)
	}
}

// noteSignIns takes in the requests by which the person has signed in. No replay repeats what led to them.
func (r *recording) noteSignIns() {
	if made := r.gate.TakeSignIns(); made != nil {
		r.login.noteRequests(made, r.gate.Account())
		r.hasLogin.Store(r.login.end > 0)
		r.pipeline.teller.route.restart()
	}
}

func (r *recording) breakOff(why string) { r.pipeline.teller.route = routeKeeper{why: why} }

// finish brings the route up to date for a write that has just been caught.
func (r *recording) finish(ctx context.Context) {
	if r.closeEdit(ctx, surface.Plan{}); r.unnamed {
		r.breakOff("a click on a point of the screen led to it, and named no control")
	}
}

// A place names an element well enough to tell whether two steps are on the same one.
type place surface.Locator

func locatorOf(plan surface.Plan) place {
	return place{Role: plan.Element.Role, Name: plan.Element.Name, Anchor: plan.Anchor}
}

func (p place) isSame(other place) bool {
	a, b := p.Anchor, other.Anchor
	return p.Role == other.Role && a != nil && b != nil && a.Field == b.Field && a.ID == b.ID && a.Value == b.Value && a.Place == b.Place
}

// amend gives an earlier entry in the same field its new value, and reports whether there was one with only entries since.
func (k *routeKeeper) amend(s step) bool {
	for i, earlier := range slices.Backward(k.steps) {
		switch {
		case !entersData(s.Action.Kind) || !entersData(earlier.Action.Kind) || k.resumable:
			return false
		case earlier.Action.Kind == s.Action.Kind && place(earlier.On).isSame(place(s.On)):
			k.steps[i].Action = s.Action
			return true
		case earlier.From != "" || s.Action.Kind != "fill": // a choice may decide what the fields after it offer
			return false
		}
	}
	return false
}
