package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/story"
	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// The teller follows what is done on a page, so that each write can be told in the screen's words.
type teller struct {
	*env
	form     story.Form
	controls []change.Control // of the last look
	act      story.Act
	// These are of the action that act describes: its number, the page and the place that it was done on, and what its control said.
	number, writes int
	page           string
	box            []int
	mark           signs.Mark
	// trail has the addresses that were shown lately, the latest last.
	trail []string
	// route is the way to the page as it is, and news how that page came about, until a step has been done on it.
	route routeKeeper
	news  pageNews
	// recording is set while a person has Record on.
	recording *recording
}

const maxTrail = 12

// look takes in the page as an action finds it, and returns its controls. A wait or an answer to a dialog carries on the action before.
func (t *teller) look(in input, mark signs.Mark) []change.Control {
	a, plan := in.action, in.plan
	switch {
	case a.Kind == "wait":
	case plan.Dialog != nil:
		if plan.Dialog.Kind != "beforeunload" {
			t.act.Question, t.act.Destroys = strings.TrimSpace(plan.Dialog.Text), t.act.Destroys || mark == signs.Destroys
		}
	default:
		t.noteAddress()
		shown, _ := t.surface.Location()
		news := t.gate.TakeNews()
		if t.controls = t.form.Look(plan.Controls, shown, news); news.Saved {
			t.act = story.Act{}
		}
		t.news = pageNews{opened: news.Opened || addressOf(shown) != t.page, saved: news.Saved}
		if t.canReopen(addressOf(shown)) {
			t.news.address = addressOf(shown)
		}
		t.noteAct(a, plan, mark)
		t.number, t.writes, t.page, t.box, t.mark = t.number+1, 0, addressOf(shown), plan.Element.Box, mark
	}
	return t.controls
}

// noteAct keeps the control and the record of the click before, if this one only confirms it or chooses from its menu.
func (t *teller) noteAct(a surface.Action, plan surface.Plan, mark signs.Mark) {
	on, around, before := plan.Element, plan.Surroundings, t.act
	t.act = story.Act{Row: around.Row, Selected: around.Selected, Heading: around.Heading, Destroys: mark == signs.Destroys}
	if on.Role != "" {
		t.act.Control = fmt.Sprintf("%s %q", on.Role, on.Name)
	}
	if a.Kind == "press" && around.Button != "" && strings.EqualFold(a.Key, "Enter") {
		t.act.Control = fmt.Sprintf("button %q", around.Button)
	}
	asks := strings.ContainsAny(around.Question, "?？؟") || around.InDialog && signs.IsDestructiveText(around.Question)
	confirms := asks && mark >= signs.Changes && (around.InDialog || around.Row == nil)
	switch {
	case confirms && before.Control != "" && (t.mark >= signs.MayChange || around.InDialog && before.Row != nil):
		t.act.Control, t.act.Row, t.act.Heading, t.act.Question = before.Control, before.Row, before.Heading, around.Question
		t.act.Selected, t.act.Destroys = before.Selected, t.act.Destroys || before.Destroys
	case confirms:
		t.act.Question = around.Question
	case on.Role == "menuitem" && around.Row == nil:
		t.act.Row = before.Row
	}
}

// enter notes what an input is about to put into the page, and tells the gate.
func (t *teller) enter(in input) {
	a, on := in.action, in.plan.Element
	switch {
	case slices.Contains(edits, a.Kind) || a.Kind == "press" && on.Role == "textbox" || a.Kind == "click" && slices.Contains(boxes, on.Role):
		t.form.Enter(in.plan.Ref, a.Action)
		t.controls = t.form.Controls(t.controls)
		t.gate.Show(t.controls)
	case a.Kind == "click" && (on.Role == "option" || on.Role == "menuitemradio" || on.Role == "generic" && in.plan.Surroundings.Row == nil):
		t.form.Choose(on.Name, on.Role != "generic")
	}
}

// follow adds an input to the route. No replay repeats Interlock's own, or a person's unless they record it.
func (t *teller) follow(by author, in input) {
	if record, ok := in.record.(event.Action); ok && by.isAgents() {
		t.route.add(record, t.news)
	} else if by == byPerson && t.recording != nil {
		t.recording.follow(in, t.news)
	} else if in.action.Kind != "wait" {
		t.route.restart()
	}
	t.news.opened, t.news.saved = false, false
}

// canReopen reports whether another session could load an address: that is safe, and it has no token.
func (t *teller) canReopen(address string) bool {
	u, err := wire.ParseURL(address)
	return err == nil && t.gate.MayReload(u) && t.broker.RedactURL(address) == address
}

// wayTo returns the steps that would make a held request again, or says why none would.
func (t *teller) wayTo(c change.Change) (steps json.RawMessage, why string) {
	if c.Likely == api.LikelyRead {
		return nil, ""
	}
	steps, why = t.route.toWrite(slices.DeleteFunc(t.pages(), func(address string) bool { return !t.canReopen(address) }))
	switch {
	case t.person != nil && t.recording == nil:
		return nil, "a person made it without pressing Record"
	case t.gate.HasSaved():
		return nil, "it follows from a write that has been sent, which no replay repeats"
	case slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.Masked && f.Value != "" && f.In != change.InHeader }):
		return nil, "it has a masked value, which is not kept"
	}
	return steps, why
}

// forget has the next steps told as if they were a session's first, after these pages.
func (t *teller) forget(pages []string) {
	*t = teller{env: t.env, trail: slices.Clone(pages)}
	slices.Reverse(t.trail)
	for _, address := range pages {
		if u, err := wire.ParseURL(address); err == nil {
			t.gate.NoteOpened(u)
		}
	}
}

var boxes = []string{"checkbox", "radio", "switch"}

// addressOf drops a fragment that only names a place on its page.
func addressOf(shown string) string {
	if page, fragment, _ := strings.Cut(shown, "#"); !strings.ContainsAny(fragment, "/=") {
		return page
	}
	return shown
}

func (t *teller) noteAddress() {
	if shown, _ := t.surface.Location(); strings.HasPrefix(shown, "http") {
		t.trail = append(slices.DeleteFunc(t.trail, func(address string) bool { return address == addressOf(shown) }), addressOf(shown))
		t.trail = t.trail[max(0, len(t.trail)-maxTrail):]
	}
}

// catchUp reads the controls again after an edit, whose write may have come before any further look.
func (t *teller) catchUp(ctx context.Context) {
	if t.recording != nil {
		t.recording.finish(ctx)
	}
	if web, isWeb := t.surface.(surface.Web); isWeb && t.form.Editing() {
		if controls, err := web.Controls(ctx); err == nil { // a page that waits cannot say
			t.form.Correct(controls)
		}
	}
}

// tell returns the story of a held request. Alone is set if it is the only likely write that was caught with it.
func (t *teller) tell(held *gate.Held, alone bool) story.Story {
	c, act := held.Change(), t.act
	if c.AfterSave { // the press has had its write
		act = story.Act{Heading: act.Heading}
	}
	if c.Likely == api.LikelyRead {
		return story.Story{Subject: api.Subject{Control: act.Control}}
	}
	page, _ := wire.ParseURL(strings.Replace(t.page, "#", "/", 1)) // an app of one page has its route there
	link := policy.LinkOf(wire.Request{URL: page})
	act.NamesRecord, act.IsNew, act.Alone = link.HasID() || c.IsMessage, link.OpensNewForm(), alone && t.writes == 0
	act.Destroys = act.Destroys && act.Alone || shape.Of(c).Destroys(c)
	s := t.form.Tell(act, c.Fields, t.gate.Document(held.DocumentKey()))
	for i := range s.Values { // a mask may cover where the page shows a document's old value
		s.Values[i].Private = s.Values[i].Private || s.Values[i].Path != "" && len(t.target.Mask) > 0
	}
	if c.AfterSave { // what it only quotes has been saved
		s.Values = slices.DeleteFunc(s.Values, func(v story.Value) bool { return v.Field == "" || v.Hidden })
	}
	return s
}

// told returns a story as it is stored, with no secret in it.
func (t *teller) told(s story.Story, c change.Change) effect.Told {
	subject := api.Subject{Control: t.redactText("", s.Control), Record: fault.Clip(t.redactText("", s.Record), 1000), Question: t.redactText("", s.Question)}
	if c.Likely != api.LikelyRead {
		t.writes++
	}
	return effect.Told{
		Subject: subject, Changes: s.Changes(c.Fields, t.redactText), IsNew: !s.Existing && !s.Destroys && s.Rows == nil && len(s.Values) > 0,
		Box: t.box, Act: strconv.Itoa(t.number), Order: t.writes,
	}
}

// redactText hides secrets, tokens and card numbers in a value. Its label may say that a number is no card's.
func (e *env) redactText(label, text string) string {
	return signs.MaskCards(signs.Field{Label: label, Value: e.broker.Page.Mask(e.broker.Scrubber().String(text))})
}

// maxPages is how many of the pages that led to a write are read again.
const maxPages = 3

// pages returns those that led to the last action and may be loaded again, the latest first.
func (t *teller) pages() (addresses []string) {
	for _, address := range slices.Backward(t.trail) {
		u, err := wire.ParseURL(address)
		if err == nil && len(addresses) < maxPages && t.gate.MayReload(u) && !policy.LinkOf(wire.Request{URL: u}).OpensNewForm() {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
