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
)

// Of reads a session's records, in order.
func Of(events []audit.Event) *Timeline {
	t := &Timeline{byEffect: map[string]*Action{}}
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
		stopped := decode[event.ActionStopped](e)
		for i, a := range slices.Backward(t.Actions[max(0, len(t.Actions)-stopped.NotRun-1):]) {
			if stopped.Error != nil && i == 0 {
				a.Status, a.Error = Failed, stopped.Error.Message
			} else if i > 0 {
				a.Status, a.Error, a.notRun = Failed, "it was not run", true
			}
		}
	case "evidence." + evidence.Screenshot:
	default:
		t.note(e)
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
		Value: cmp.Or(in.Typed(), in.URL, in.App, in.Key, strings.Join(slices.Concat(in.Values, in.Paths), ", "), in.Direction), Status: Executing, Input: in, Page: r.Page,
	}
	if r.Error != nil {
		a.Status, a.Error, a.notRun = Failed, r.Error.Message, true
	} else if in.Kind == "check" {
		a.Value = fmt.Sprint(in.Checked == nil || *in.Checked)
	}
	t.Actions = append(t.Actions, a)
	return a
}

var statusOf = map[string]string{
	api.Staged: Pending, api.Committing: Executing, api.Unknown: Executing, api.Verified: Completed, api.Compensated: Completed,
	api.Prepared: Failed, api.Escalated: Failed, api.Denied: Failed, api.Expired: Failed,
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
		t.byEffect[step.Effect], cause.Effect = cause, cmp.Or(cause.Effect, step.Effect)
	}
	if a := t.byEffect[step.Effect]; a != nil && len(step.States) > 0 {
		cause = a
		if step.Name == "commit_requested" || step.Name == api.Approved { // of several writes, it follows the one that is meant
			a.Effect = step.Effect
		}
		if a.Effect == step.Effect {
			a.follow(step, &entry)
		}
	}
	cause.Followed = append(cause.Followed, entry)
}

func (a *Action) follow(step effect.Event, entry *Entry) {
	state := step.States[len(step.States)-1]
	a.Status, a.Error, a.Sent = statusOf[state], "", a.Sent || state == api.Committing
	if a.Status == Failed {
		a.Error = cmp.Or(step.Detail, step.Reason, "its write was dropped")
	}
	if step.Obstacle != nil { // the approval is spent, and nothing came of it
		a.Decision, a.DecidedBy, a.Edits, a.Error, entry.Text = "", "", nil, step.Obstacle.Message, step.Obstacle.Message
	}
	d := step.Decision
	if d == nil {
		return
	}
	entry.Text = strings.TrimSpace("by " + d.By.Name + " " + d.Note)
	if step.Name == api.Approved || step.Name == api.Rejected {
		a.Decision, a.DecidedBy, a.Edits = step.Name, d.By.Name, d.Edits
	}
	if step.Name == api.Approved {
		a.Status = Confirmed
	}
}
