// Package timeline reads a session's records as its actions, each with what came of it.
package timeline

import (
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/report/event"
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
	By            string `json:"by" doc:"agent, operation, replay, interlock, or the name of a person who took over"`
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
	Outcome

	// Followed is what was recorded between it and the next action.
	Followed []Entry `json:"-"`
	// Input is the action as it ran, on the page at Page. Led is the address that it led to, and State a digest of the controls there.
	Input            api.Action `json:"-"`
	Page, Led, State string     `json:"-"`
	// Recorded is the action as it was recorded.
	Recorded event.Action `json:"-"`
	// Sent is set if its write left.
	Sent bool `json:"-"`
	// AfterTime is when After was recorded.
	AfterTime string `json:"-"`

	notRun bool
	// ofPlayer is set in a session that played the queue, in which no agent could carry on.
	ofPlayer bool
	writes   []*write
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

	settled     int // how many actions have their status
	lastPicture string
	byEffect    map[string]*write
}

// MaxRecords is far more than a session's limits allow.
const MaxRecords = 1_000_000

// Read returns a session's timeline to an auditor, and records that they read it.
func Read(ctx context.Context, sessions *oversight.Sessions, person identity.Actor, session string) (*Timeline, error) {
	events, err := sessions.Trail(ctx, person, session, 0, MaxRecords)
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
	return a.Status == Completed && (a.By == "agent" || a.By == "operation" || a.By == "replay") && !a.ofPlayer && a.Kind != "ask_person"
}
