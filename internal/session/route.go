package session

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// maxRoute is the most steps that are kept of the way to a write.
const maxRoute = 200

// A step is an action as it can be done again, in another session.
type step struct {
	Action api.Action      `json:"action"`
	On     surface.Locator `json:"on,omitzero"`
	// Played is set for a step of an operation's, whose author has said which request is its write.
	Played bool `json:"played,omitempty"`
	// From, if not empty, is an address whose page is as this step found it, so that a replay may begin here.
	From string `json:"from,omitempty"`
	// Wrote is set if it made a write of its own. A replay that passes it leaves it out.
	Wrote bool `json:"wrote,omitempty"`
}

// stepOf returns a recorded action as a step, or says why it cannot be done again.
func stepOf(record event.Action) (s step, why string) {
	a, on := record.Action, record.Element
	byPoint := a.X != nil && a.Y != nil
	switch {
	case a.Kind == "extract": // it only read and scrolled; its clicks are steps of their own
		return step{Action: api.Action{Kind: "wait", Seconds: 0.01}}, ""
	case a.Typed() == change.Mask || strings.Contains(a.Typed(), "••••"):
		return s, "a value that was typed for it is masked, and so is not kept"
	case change.TokenMask.MatchString(a.URL):
		return s, "it was reached by an address with a token, which is not kept"
	case a.Kind == "drag":
		return s, "a drag led to it"
	case byPoint && a.Kind != "scroll" && (on.Role == "" || on.Role == "generic"), a.Ref != "" && on.Role == "":
		return s, "a click on a point of the screen led to it, and named no control"
	case a.Ref != "" || byPoint && a.Kind != "scroll" || record.Anchor != nil || a.Kind != "navigate" && a.Kind != "press" && a.Kind != "type" && a.Kind != "scroll":
		s.On = surface.Locator{Role: on.Role, Name: on.Name, Anchor: record.Anchor}
	}
	a.Ref, a.X, a.Y = "", nil, nil
	s.Action, s.Played = a, record.By == string(byOperation)
	return s, ""
}

// continues reports whether a step only carries on the action before it.
func (s step) continues() bool { return s.Action.Kind == "wait" || s.Action.Kind == "dialog" }

// A route is the way to a write: its steps, and the pages that were shown before it, the latest first.
type route struct {
	Steps []step   `json:"steps"`
	Pages []string `json:"pages,omitempty"`
}

// ways returns the runs of steps that may lead to the write, shortest first. A longer one gives a page the state that it takes from the one before.
func (r route) ways() (ways [][]step) {
	const short = 2
	for i, s := range slices.Backward(r.Steps) {
		isWrite := s.From == "" && s.Wrote && i != lastAct(r.Steps) // an address that was held
		if !isWrite && (i == 0 || s.From != "" && len(ways) < short) {
			ways = append(ways, r.Steps[i:])
		}
	}
	return ways
}

// lastAct returns the place of the action that ends the steps, before any wait or dialog that carries it on.
func lastAct(steps []step) int {
	last := len(steps) - 1
	for last > 0 && steps[last].continues() {
		last--
	}
	return last
}

// A routeKeeper follows a session's inputs, and so knows the way to any write that they make.
type routeKeeper struct {
	steps []step
	// why says why steps is empty, if no replay could reach the page as it is.
	why string
	// resumable is set if the next step may do without those before it on its page: they ended in a write, or were a person's.
	resumable bool
}

// A pageNews is how the page that a step finds has come about.
type pageNews struct {
	// address is "" if it cannot be loaded again.
	address string
	// opened is set if it is another page than the last step's, and saved if the app has taken a write since.
	opened, saved bool
}

// add notes an input that is about to run.
func (k *routeKeeper) add(record event.Action, page pageNews) {
	s, why := stepOf(record)
	switch {
	case s.continues() && why == "":
		if len(k.steps) > 0 {
			k.steps = append(k.steps, s)
		}
		return
	case s.Action.Kind == "navigate":
		*k = routeKeeper{steps: []step{s}, resumable: true} // it may be held, and leave the page as it is
		return
	case page.saved: // no replay crosses a write that was sent
		k.restart()
	case page.opened && page.address != "":
		k.dropWritten()
	}
	justNavigated := len(k.steps) == 1 && k.steps[0].Action.URL == page.address
	if (page.opened || k.resumable) && !justNavigated {
		s.From = page.address
	}
	switch k.resumable = false; {
	case why != "":
		*k = routeKeeper{why: why}
	case len(k.steps) > 0 || s.From != "":
		k.steps, k.why = append(k.steps, s), ""
	case k.why == "":
		k.why = "its page cannot be opened again by its address"
	}
	k.trim()
}

// dropWritten forgets the steps that led to an earlier write, once its page has been left.
func (k *routeKeeper) dropWritten() {
	for i, s := range slices.Backward(k.steps) {
		if s.Wrote {
			k.steps = k.steps[i+1:]
			break
		}
	}
	for len(k.steps) > 0 && k.steps[0].From == "" && k.steps[0].Action.Kind != "navigate" {
		k.steps = k.steps[1:]
	}
}

func (k *routeKeeper) trim() {
	if len(k.steps) <= maxRoute {
		return
	}
	if next := slices.IndexFunc(k.steps[1:], func(s step) bool { return s.From != "" }); next >= 0 {
		k.steps = k.steps[1+next:]
	} else {
		*k = routeKeeper{why: "too many steps led to it since a page was last opened"}
	}
}

// undo forgets the last step, which failed and made no write.
func (k *routeKeeper) undo() {
	if last := len(k.steps) - 1; last >= 0 {
		k.steps, k.resumable = k.steps[:last], k.steps[last].From != ""
	}
}

// restart forgets the way so far, after input that no replay repeats.
func (k *routeKeeper) restart() { *k = routeKeeper{resumable: true} }

// toWrite returns the way to a write that has just been caught, or says why there is none.
func (k *routeKeeper) toWrite(pages []string) (encoded json.RawMessage, why string) {
	if len(k.steps) == 0 {
		if k.why == "" {
			return nil, "no step of the agent's led to it"
		}
		return nil, k.why
	}
	encoded, _ = json.Marshal(route{k.steps, pages}) // plain data
	for i := lastAct(k.steps); i < len(k.steps); i++ {
		k.steps[i].Wrote = !slices.Contains(edits, k.steps[i].Action.Kind)
	}
	// A write that a field makes by itself may only refresh the form.
	k.resumable = k.resumable || k.steps[lastAct(k.steps)].Wrote
	return encoded, ""
}

// onlyRead notes that the last action's request was no write after all.
func (k *routeKeeper) onlyRead() {
	for i := max(0, lastAct(k.steps)); i < len(k.steps); i++ {
		k.steps[i].Wrote = false
	}
}

// A Step is a step of the way to a write, for those who make an operation of it.
type Step = step

// WayTo returns the steps that led to a write, less those that made writes of their own, and the pages before it, the latest first.
func WayTo(encoded json.RawMessage) (steps []Step, pages []string, err error) {
	var way route
	if err := json.Unmarshal(encoded, &way); err != nil {
		return nil, nil, err
	}
	for i, s := range way.Steps {
		if !s.Wrote || i >= lastAct(way.Steps) {
			steps = append(steps, s)
		}
	}
	return steps, way.Pages, nil
}
