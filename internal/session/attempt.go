package session

import (
	"fmt"

	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// An attempt is the latest action of the agent or an operation, and how far it got. Recovery goes by it.
type attempt struct {
	action surface.Action
	plan   surface.Plan
	played int // steps of the operation that have run, this one included

	started  bool // an input was recorded and run, whoever gave it
	ran      bool // the action's input was given
	broke    bool // and failed
	wrote    bool // the gate caught a write
	lostPage bool // the page was replaced by an error
	byPage   bool // the gate refused what the page did by itself
}

// begin notes an input as it is refused, or starts to run.
func (p *pipeline) begin(by author, in input, runs bool) {
	if !by.isAgents() {
		p.last = attempt{started: runs}
		return
	}
	p.last = attempt{action: in.action, plan: in.plan, started: runs, ran: runs, played: p.last.played}
	if runs && p.operation.playing != "" {
		p.last.played++
	}
	p.progress.track(in.action, event.Recent{Action: in.record.(event.Action).Action, Element: in.plan.Element, Ran: runs})
}

// causedByPage reports whether the gate refused something that the page did by itself during the attempt.
func (a attempt) causedByPage(navigation bool) bool {
	if navigation {
		return a.action.Kind == "wait"
	}
	return a.action.Kind != "press" && a.action.Kind != "dialog" && (a.action.Kind != "click" || a.plan.Element.Role != "button")
}

// expectation says in words what should have happened.
func (a attempt) expectation() string {
	on := a.plan.Element
	switch {
	case a.action.Kind == "":
		return "the action is allowed, and runs"
	case a.action.Kind == "navigate":
		return fault.Clip(a.action.URL, 200) + " opens"
	case a.action.Kind == "wait":
		return "what is waited for appears"
	case on.Role == "" && a.action.Step != nil:
		on.Role, on.Name = a.action.Step.Role, a.action.Step.Name
	case on.Role == "":
		return a.action.Kind + " takes effect"
	}
	return fmt.Sprintf("%s %q takes the %s", on.Role, on.Name, a.action.Kind)
}
