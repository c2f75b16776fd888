package timeline

import (
	"cmp"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/effect"
)

// An Outcome is what came of an action, or of one of its writes.
type Outcome struct {
	Status string `json:"status" enum:"pending,confirmed,executing,completed,failed"`
	Error  string `json:"error,omitempty"`

	Effect    string             `json:"effect,omitempty"`
	Decision  string             `json:"decision,omitempty" doc:"approved, rejected or sent_back"`
	DecidedBy string             `json:"decided_by,omitempty"`
	Edits     []change.NamedEdit `json:"edits,omitempty"`
	// These tell the write as its approver saw it.
	Record  string       `json:"record,omitempty"`
	Changes []api.Change `json:"changes,omitempty"`
}

// A write is one that an action caused.
type write struct {
	Outcome
	cause  *Action
	fields []change.Field
	sent   bool
}

var statusOf = map[string]string{
	api.Staged: Pending, api.Queued: Pending, api.Committing: Executing, api.Unknown: Executing, api.Verified: Completed, api.Compensated: Completed, api.Passed: Completed,
	api.Prepared: Failed, api.Escalated: Failed, api.Denied: Failed, api.Expired: Failed,
}

func (w *write) follow(step effect.Event, entry *Entry) {
	state := step.States[len(step.States)-1]
	w.Status, w.Error, w.sent = statusOf[state], "", w.sent || state == api.Committing
	if w.Status == Pending && w.Decision == api.Approved && step.Obstacle == nil {
		w.Status = Confirmed
	}
	if w.Status == Failed {
		w.Error = cmp.Or(step.Detail, step.Reason, "its write was dropped")
	}
	if step.Write != nil {
		w.Record, w.Changes, w.fields = step.Write.Subject.Record, step.Write.Changes, step.Write.Fields
	}
	if step.Sending != nil && step.Sending.Changes != nil {
		w.Changes = step.Sending.Changes
	}
	if step.Obstacle != nil { // the approval is spent, and nothing came of it
		w.Decision, w.DecidedBy, w.Edits, w.Error, entry.Text = "", "", nil, step.Obstacle.Message, step.Obstacle.Message
	}
	d := step.Decision
	if d == nil {
		return
	}
	entry.Text = strings.TrimSpace("by " + d.By.Name + " " + d.Note)
	if step.Name == api.Approved || step.Name == api.Rejected || step.Name == api.SentBack {
		w.Decision, w.DecidedBy, w.Edits = step.Name, d.By.Name, change.NameEdits(d.Edits, w.fields)
	}
	if step.Name == api.Approved {
		w.Status = Confirmed
	}
}

// lines returns the action once for each of its writes that was sent or decided, so that an export leaves none out.
func (a *Action) lines() (lines []Action) {
	for _, w := range a.writes {
		if w.Effect == a.Effect {
			lines = append(lines, *a)
		} else if w.sent || w.Decision != "" {
			line := *a
			line.Outcome = w.Outcome
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return []Action{*a}
	}
	return lines
}
