package timeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// A record has the members of every kind that matters here.
type record struct {
	Scope                                  authority.Scope
	Action                                 surface.Action
	Element                                surface.Element
	Error, Obstacle                        *fault.Error
	Decision                               json.RawMessage
	By                                     json.RawMessage
	NotRun                                 int `json:"not_run"`
	States                                 []string
	Before, Screenshot, Class, Page, State string
	Kind, Rule, Method, URL, Effect        string
	Reason, Detail, Note, Text             string
}

// Of reads a session's records, in order.
func Of(events []audit.Event) *Timeline {
	t := &Timeline{byEffect: map[string]*Action{}}
	for _, event := range events {
		var r record
		_ = event.Decode(&r) // a member of another type than here is one that is not needed
		t.Erased = t.Erased || event.Erased
		if !event.Erased {
			t.add(event, r)
		}
	}
	return t
}

func (t *Timeline) add(event audit.Event, r record) {
	switch event.Kind {
	case "session.opened":
		t.Scope = r.Scope
	case "action", "action.refused", "person.acted":
		t.act(event, r)
	case "observation":
		if last := len(t.Actions) - 1; last >= 0 && (t.settled <= last || t.Actions[last].Sent) {
			t.Actions[last].Led, t.Actions[last].State = r.URL, r.State
		}
		t.picture(r.Screenshot, event.Time)
		t.settle()
	case "action.stopped":
		for i, a := range slices.Backward(t.Actions[max(0, len(t.Actions)-r.NotRun-1):]) {
			if r.Error != nil && i == 0 {
				a.Status, a.Error = Failed, r.Error.Message
			} else if i > 0 {
				a.Status, a.Error, a.notRun = Failed, "it was not run", true
			}
		}
	case "evidence.screenshot":
	default:
		t.note(event, r)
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

func nameIn(by json.RawMessage) (name string) {
	var person struct{ Name string }
	if json.Unmarshal(by, &name) != nil && json.Unmarshal(by, &person) == nil {
		return person.Name
	}
	return name
}

func (t *Timeline) act(event audit.Event, r record) {
	t.picture(r.Before, event.Time)
	if last := len(t.Actions) - 1; last >= 0 && t.Actions[last].Led == "" {
		t.Actions[last].Led = r.Page
	}
	t.settle()
	in, on := r.Action, r.Element
	a := &Action{
		Seq: event.Seq, Time: event.Time, Session: event.Session, Actor: t.Scope.Actor.Name, By: cmp.Or(nameIn(r.By), "agent"), Target: t.Scope.Target, Task: t.Scope.Task,
		Kind: cmp.Or(in.Kind, r.Kind, "batch"), Role: on.Role, Name: on.Name, Box: on.Box, Level: int(t.Scope.Level), Reversibility: r.Class, Before: r.Before,
		Value: cmp.Or(in.Typed(), in.URL, in.App, in.Key, strings.Join(slices.Concat(in.Values, in.Paths), ", "), in.Direction), Status: Executing, Input: in, Page: r.Page,
	}
	switch {
	case event.Kind == "action.refused" && r.Error != nil:
		a.Status, a.Error, a.notRun = Failed, r.Error.Message, true
	case event.Kind == "person.acted":
		a.Status = Completed
	case in.Kind == "check":
		a.Value = fmt.Sprint(in.Checked == nil || *in.Checked)
	}
	t.Actions = append(t.Actions, a)
}

var statusOf = map[string]string{
	effect.Staged: Pending, effect.Committing: Executing, effect.Unknown: Executing, effect.Verified: Completed, effect.Compensated: Completed,
	effect.Prepared: Failed, effect.Escalated: Failed, effect.Denied: Failed, effect.Expired: Failed,
}

func (t *Timeline) note(event audit.Event, r record) {
	entry := Entry{Seq: event.Seq, Kind: event.Kind, Rule: r.Rule, Method: r.Method, Effect: r.Effect, Text: cmp.Or(r.Detail, r.Note, r.Text, r.Reason, nameIn(r.By))}
	if r.Error != nil {
		entry.Text = r.Error.Message
	}
	if u, err := wire.ParseURL(r.URL); err == nil && r.Method != "" {
		entry.Origin, entry.Address, entry.Text = u.Origin(), u.Origin()+u.Path, r.Method+" "+r.URL
	}
	if len(t.Actions) == 0 {
		t.Opening = append(t.Opening, entry)
		return
	}
	cause := t.Actions[len(t.Actions)-1]
	if event.Kind == "effect.staged" {
		t.byEffect[r.Effect], cause.Effect = cause, cmp.Or(cause.Effect, r.Effect)
	}
	if a := t.byEffect[r.Effect]; a != nil && len(r.States) > 0 {
		cause = a
		if event.Kind == "effect.commit_requested" || event.Kind == "effect.approved" { // of several writes, it follows the one that is meant
			a.Effect = r.Effect
		}
		if a.Effect == r.Effect {
			a.follow(event.Kind, r, &entry)
		}
	}
	cause.Followed = append(cause.Followed, entry)
}

func (a *Action) follow(kind string, r record, entry *Entry) {
	state := r.States[len(r.States)-1]
	a.Status, a.Error, a.Sent = statusOf[state], "", a.Sent || state == effect.Committing
	if a.Status == Failed {
		a.Error = cmp.Or(r.Detail, r.Reason, "its write was dropped")
	}
	if kind == "effect.not_sent" && r.Obstacle != nil { // the approval is spent, and nothing came of it
		a.Decision, a.DecidedBy, a.Edits, a.Error, entry.Text = "", "", nil, r.Obstacle.Message, r.Obstacle.Message
	}
	var d effect.Decision
	if json.Unmarshal(r.Decision, &d) != nil {
		return
	}
	entry.Text = strings.TrimSpace("by " + d.By.Name + " " + d.Note)
	if kind == "effect.approved" || kind == "effect.rejected" {
		a.Decision, a.DecidedBy, a.Edits = strings.TrimPrefix(kind, "effect."), d.By.Name, d.Edits
	}
	if kind == "effect.approved" {
		a.Status = Confirmed
	}
}
