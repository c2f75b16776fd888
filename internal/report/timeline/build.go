package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/surface"
)

// Of reads a session's records, in order.
func Of(events []audit.Event) *Timeline {
	t := &Timeline{byEffect: map[string]*write{}}
	for _, e := range events {
		if t.Erased = t.Erased || e.Erased; !e.Erased {
			t.add(e)
		}
	}
	return t
}

// decode leaves out a member that has another type than T gives it.
func decode[T any](e audit.Event) T {
	content, _ := audit.Decode[T](e)
	return content
}

func (t *Timeline) add(e audit.Event) {
	switch e.Kind {
	case (registry.Opened{}).EventKind():
		t.Scope = decode[registry.Opened](e).Scope
	case event.KindAction, event.KindActionRefused:
		t.act(e, decode[event.Action](e))
	case event.KindPersonActed:
		acted := decode[event.PersonActed](e)
		if surface.Glides(acted.Kind) {
			return
		}
		a := t.act(e, event.Action{Element: acted.Element, By: acted.By.Name})
		a.Kind, a.Status = acted.Kind, Completed
	case event.KindObservation:
		seen := decode[event.Observation](e)
		if last := len(t.Actions) - 1; last >= 0 && (t.settled <= last || t.Actions[last].Sent) {
			t.Actions[last].Led, t.Actions[last].State = seen.URL, seen.State
		}
		t.picture(seen.Screenshot, e.Time)
		t.settle()
	case event.KindActionStopped:
		t.stop(decode[event.ActionStopped](e))
	case "evidence." + evidence.Screenshot:
	default:
		t.note(e)
	}
}

// stop ends a group of actions early. They were recorded together, so what seemed to follow the last followed the one that ran.
func (t *Timeline) stop(stopped event.ActionStopped) {
	group := t.Actions[max(0, len(t.Actions)-stopped.NotRun-1):]
	if len(group) == 0 {
		return
	}
	ran := group[0]
	for _, a := range group[1:] {
		for _, w := range a.writes {
			w.cause = ran
		}
		if a.Effect != "" {
			ran.Outcome = a.Outcome
		}
		ran.writes, ran.Followed = append(ran.writes, a.writes...), append(ran.Followed, a.Followed...)
		a.Outcome, a.notRun, a.writes, a.Followed = Outcome{Status: Failed, Error: "it was not run"}, true, nil, nil
	}
	if stopped.Error != nil {
		ran.Status, ran.Error = Failed, stopped.Error.Message
	}
}

func (t *Timeline) settle() {
	for ; t.settled < len(t.Actions); t.settled++ {
		if a := t.Actions[t.settled]; a.Status == Executing && a.Effect == "" {
			a.Status = Completed
		}
	}
}

// picture gives a new screenshot to the last action that ran. Those before it have none of their own.
func (t *Timeline) picture(handle, time string) {
	if handle == "" || handle == t.lastPicture {
		return
	}
	t.lastPicture = handle
	for _, a := range slices.Backward(t.Actions) {
		if a.notRun {
			continue
		}
		if a.After == "" && a.Before != handle && a.Input.Kind != "" { // no picture is kept of what a person does
			a.After, a.AfterTime = handle, time
		}
		return
	}
}

func (t *Timeline) act(e audit.Event, r event.Action) *Action {
	t.picture(r.Before, e.Time)
	if last := len(t.Actions) - 1; last >= 0 && t.Actions[last].Led == "" {
		t.Actions[last].Led = r.Page
	}
	t.settle()
	in, on := r.Action, r.Element
	a := &Action{
		Seq: e.Seq, Time: e.Time, Session: e.Session, Actor: t.Scope.Actor.Name, By: cmp.Or(r.By, "agent"), Target: t.Scope.Target, Task: t.Scope.Task,
		Kind: cmp.Or(in.Kind, "batch"), Role: on.Role, Name: on.Name, Box: on.Box, Level: int(t.Scope.Level), Reversibility: r.Class, Before: r.Before,
		Value: cmp.Or(in.Typed(), in.URL, in.App, in.Key, strings.Join(slices.Concat(in.Values, in.Paths), ", "), in.Direction), Outcome: Outcome{Status: Executing}, Input: in, Page: r.Page,
		Recorded: r, ofPlayer: t.Scope.Player,
	}
	if r.Error != nil {
		a.Status, a.Error, a.notRun = Failed, r.Error.Message, true
	} else if in.Kind == "check" {
		a.Value = fmt.Sprint(in.Checked == nil || *in.Checked)
	}
	t.Actions = append(t.Actions, a)
	return a
}

// entryOf sums up a record of any kind, from the members that many kinds share.
func entryOf(e audit.Event) Entry {
	r := decode[struct {
		Rule, Method, URL, Effect  string
		Detail, Note, Text, Reason string
		By                         identity.Actor
		Error                      *fault.Error
	}](e)
	entry := Entry{Seq: e.Seq, Kind: e.Kind, Rule: r.Rule, Method: r.Method, Effect: r.Effect}
	by, _ := e.Content["by"].(string)
	if entry.Text = cmp.Or(r.Detail, r.Note, r.Text, r.Reason, r.By.Name, by); r.Error != nil {
		entry.Text = r.Error.Message
	}
	if u, err := wire.ParseURL(r.URL); err == nil && r.Method != "" {
		entry.Origin, entry.Address, entry.Text = u.Origin(), u.Origin()+u.Path, r.Method+" "+r.URL
	}
	return entry
}

// note adds a record to the action that it follows from.
func (t *Timeline) note(e audit.Event) {
	entry := entryOf(e)
	if len(t.Actions) == 0 {
		t.Opening = append(t.Opening, entry)
		return
	}
	cause := t.Actions[len(t.Actions)-1]
	var step effect.Event
	if name, ofEffect := strings.CutPrefix(e.Kind, "effect."); ofEffect {
		step = decode[effect.Event](e)
		step.Name = name
	}
	if step.Name == "staged" {
		cause = t.lastRun()
		w := &write{cause: cause, Outcome: Outcome{Effect: step.Effect}}
		cause.writes = append(slices.DeleteFunc(cause.writes, func(earlier *write) bool { return earlier.Effect == w.Effect }), w)
		t.byEffect[step.Effect], cause.Effect = w, cmp.Or(cause.Effect, step.Effect)
	}
	if w := t.byEffect[step.Effect]; w != nil && len(step.States) > 0 {
		cause = w.cause
		w.follow(step, &entry)
		// Of several writes, the action follows the one that is meant.
		if cause.Effect == step.Effect || step.Name == "commit_requested" || step.Name == api.Approved {
			cause.Outcome = w.Outcome
		}
		cause.Sent = cause.Sent || w.sent
	}
	cause.Followed = append(cause.Followed, entry)
}

// lastRun passes over the actions that were refused, or that a stopped batch never reached.
func (t *Timeline) lastRun() *Action {
	for _, a := range slices.Backward(t.Actions) {
		if !a.notRun {
			return a
		}
	}
	return t.Actions[len(t.Actions)-1]
}
