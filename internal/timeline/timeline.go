// Package timeline reads a session's records as its actions, each with what came of it.
package timeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/change"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/surface"
	"interlock/internal/wire"
)

// Where an action stands. One that made a write follows that write.
const (
	Pending   = "pending"
	Confirmed = "confirmed"
	Executing = "executing"
	Completed = "completed"
	Failed    = "failed"
)

// An Action is one line of the trail.
type Action struct {
	Seq           int64  `json:"seq"`
	Time          string `json:"time"`
	Session       string `json:"session"`
	Actor         string `json:"actor"`
	By            string `json:"by" doc:"agent, operation, interlock, or the name of a person who took over"`
	Target        string `json:"target"`
	Task          string `json:"task"`
	Kind          string `json:"kind"`
	Role          string `json:"role,omitempty"`
	Name          string `json:"name,omitempty"`
	Box           []int  `json:"box,omitempty" doc:"Left, top, width and height, in the screenshot from before"`
	Value         string `json:"value,omitempty"`
	Level         int    `json:"level"`
	Reversibility string `json:"reversibility,omitempty"`
	Before        string `json:"screenshot_before,omitempty"`
	After         string `json:"screenshot_after,omitempty"`
	Status        string `json:"status" enum:"pending,confirmed,executing,completed,failed"`
	Error         string `json:"error,omitempty"`

	Effect    string        `json:"effect,omitempty"`
	Decision  string        `json:"decision,omitempty" doc:"approved or rejected"`
	DecidedBy string        `json:"decided_by,omitempty"`
	Edits     []change.Edit `json:"edits,omitempty"`

	// Followed is what was recorded between it and the next action.
	Followed []Entry `json:"-"`
	// Input is the action as it ran, on the page at Page. Led is the address that it led to, and State a digest of the controls there.
	Input            surface.Action `json:"-"`
	Page, Led, State string         `json:"-"`
	// Sent is set if its write left.
	Sent bool `json:"-"`
}

// An Entry is a record that is not an action, in a few words.
type Entry struct {
	Seq                  int64
	Kind, Text           string
	Rule, Method, Origin string
	Address, Effect      string
}

// A Timeline is a whole session.
type Timeline struct {
	Scope   authority.Scope
	Opening []Entry
	Actions []*Action
	Erased  bool

	settled  int // how many actions have their status
	pictured int // how many have their screenshot after
	byEffect map[string]*Action
}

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
		t.picture(r.Screenshot)
		t.settle()
	case "action.stopped":
		for i, a := range slices.Backward(t.Actions[max(0, len(t.Actions)-r.NotRun-1):]) {
			if r.Error != nil && i == 0 {
				a.Status, a.Error = Failed, r.Error.Message
			} else if i > 0 {
				a.Status, a.Error = Failed, "it was not run"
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

// picture gives a new screenshot to the actions that came before it.
func (t *Timeline) picture(handle string) {
	for ; handle != "" && t.pictured < len(t.Actions) && t.Actions[t.pictured].Before != handle; t.pictured++ {
		t.Actions[t.pictured].After = handle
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
	t.picture(r.Before)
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
		a.Status, a.Error = Failed, r.Error.Message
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
	if a.Status, a.Error, a.Sent = statusOf[state], "", a.Sent || state == effect.Committing; a.Status == Failed {
		a.Error = cmp.Or(r.Detail, r.Reason, "its write was dropped")
	}
	if kind == "effect.not_sent" && r.Obstacle != nil { // the approval is spent, and nothing came of it
		a.Decision, a.DecidedBy, a.Edits, a.Error, entry.Text = "", "", nil, r.Obstacle.Message, r.Obstacle.Message
	}
	var d effect.Decision
	if json.Unmarshal(r.Decision, &d) != nil {
		return
	}
	if entry.Text = strings.TrimSpace("by " + d.By.Name + " " + d.Note); kind == "effect.approved" || kind == "effect.rejected" {
		a.Decision, a.DecidedBy, a.Edits = strings.TrimPrefix(kind, "effect."), d.By.Name, d.Edits
	}
	if kind == "effect.approved" {
		a.Status = Confirmed
	}
}

// MaxRecords is far more than a session's limits allow.
const MaxRecords = 1_000_000

// Read returns a session's timeline to an auditor, and records that they read it.
func Read(ctx context.Context, en *effect.Engine, person identity.Actor, session string) (*Timeline, error) {
	events, err := en.Trail(ctx, person, session, 0, MaxRecords)
	return Of(events), err
}

// HeldRead reports whether a GET of this address was held as a write.
func (t *Timeline) HeldRead(address string) bool {
	u, err := wire.ParseURL(address)
	return err == nil && slices.ContainsFunc(t.Actions, func(a *Action) bool {
		return slices.ContainsFunc(a.Followed, func(e Entry) bool {
			return e.Kind == "request.hold" && strings.HasPrefix("GET "+u.String(), strings.TrimSuffix(e.Text, "…"))
		})
	})
}

// OnlyNavigated reports whether the action opened an address or an app, and made no write.
func (a *Action) OnlyNavigated() bool {
	return (a.Kind == "navigate" || a.Kind == "launch") && a.Status == Completed && a.Effect == ""
}

// IsPoint reports whether a session can be taken back to the end of this action.
func (a *Action) IsPoint() bool {
	return a.Status == Completed && (a.By == "agent" || a.By == "operation") && a.Kind != "ask_person"
}

// IsReplayable reports whether the trail holds all that it takes to do the action again.
func (a *Action) IsReplayable() bool {
	in := a.Input
	named := a.Role != "" || in.Ref == "" && in.X == nil
	return in.Kind != "" && in.Kind != "drag" && in.Typed() != change.Mask && named && a.By != "interlock"
}
