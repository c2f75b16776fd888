// Package approval keeps people's approvals. One approval covers a single write, several writes in an order,
// or a table of parameters that is approved before any write exists.
package approval

import (
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Decision records who approved, rejected or reconciled something, and when.
type Decision struct {
	By     identity.Actor `json:"by"`
	At     string         `json:"at"`
	Digest string         `json:"digest,omitempty"`
	Edits  []change.Edit  `json:"edits,omitempty"`
	Edited []string       `json:"edited,omitempty" doc:"The names of the fields that the edits set or remove"`
	Note   string         `json:"note,omitempty"`
}

// NewDecision begins a person's decision on what an agent asked for in that scope.
func NewDecision(person identity.Actor, asker authority.Scope, note string, now time.Time) (*Decision, error) {
	if person.ID == asker.Actor.ID && !asker.Round { // an admin answers for their own showing round
		return nil, fault.New(fault.Forbidden, "no one decides on what they proposed").Next("Have someone else decide.")
	}
	return &Decision{By: person, At: audit.Timestamp(now.UnixMilli()), Note: strings.TrimSpace(note)}, authority.CheckText("the note", note)
}

// Time returns when the decision was made.
func (d *Decision) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, d.At) // Interlock wrote it
	return at
}

// RejectionText says who rejected something, and why.
func (d *Decision) RejectionText() string {
	if d.Note == "" {
		return d.By.Name + " rejected it."
	}
	return d.By.Name + " rejected it: " + d.Note
}

// An Approval is a stored row and its decrypted detail.
type Approval struct {
	store.Approval
	Detail
}

// Detail is the part of an approval that erasure destroys.
type Detail struct {
	Decision *Decision `json:"decision,omitempty"`
	// Writes are what an approval of writes covers, in the order that they are to be sent.
	Writes []Write `json:"writes,omitempty"`

	// The rest is a table's.
	Scope     authority.Scope `json:"scope,omitzero"`
	Operation string          `json:"operation,omitempty"`
	// Saved is as in policy.Operation.
	Saved         string    `json:"saved,omitempty"`
	Rows          []api.Row `json:"rows,omitempty"`
	Subject       Subject   `json:"write,omitzero"`
	Postcondition string    `json:"postcondition,omitempty"`
	Explanation   string    `json:"explanation,omitempty"` // Reason, in words
	// LeftOut are the rows that the approver took out of Rows.
	LeftOut []api.Row `json:"left_out,omitempty"`
	Origin
}

// An Origin is what an approver must know of where a table's rows came from.
type Origin struct {
	// Author is the person who gave the rows, if one did.
	Author  *identity.Actor `json:"author,omitempty"`
	Warning string          `json:"warning,omitempty"`
}

// IsOwn reports whether the person gave these rows and so may not approve them. An admin could issue themselves a second key.
func (o Origin) IsOwn(person identity.Actor) bool {
	return o.Author != nil && o.Author.ID == person.ID && !person.Can(identity.Administer)
}

// A Write names one approved write.
type Write struct {
	Effect string `json:"effect"`
	Digest string `json:"digest"`
}

// A Subject is what a table asks for, in one line and as the digest that its approver names.
type Subject struct {
	Summary string `json:"summary"`
	Digest  string `json:"digest"`
}

// Erased reports whether only the outcome is left.
func (a *Approval) Erased() bool { return a.Version > 0 && a.Content == nil }

// Standing reports whether a table waits for approval, or has it.
func (a *Approval) Standing() bool { return a.State == api.Requested || a.State == api.Authorized }

// Approvable reports whether a person may approve a table.
func (a *Approval) Approvable() bool { return a.State == api.Requested && !a.Erased() }

// TooLate is the fault for a decision that the state of an effect or a table no longer allows.
func TooLate(id, state, answer, what string) error {
	return fault.New(fault.Conflict, "effect %s cannot be %s now: its state is %s, and its approval is %q", id, what, state, answer).Next("Look at it again.")
}

// NotSent is the fault for an effect or a table that has ended unsent.
func NotSent(id, state, reason, explanation string) error {
	if reason == string(fault.SwitchedOff) {
		return fault.New(fault.SwitchedOff, "%s", explanation).Next("Nothing was sent. Stop, and tell the user.")
	}
	return fault.New(fault.Conflict, "effect %s is %s (%s), and was not sent", id, state, reason).Next("%s", explanation)
}

// ErrWrongDigest is the fault for approving something other than what is held.
var ErrWrongDigest = fault.New(fault.Conflict, "that digest is not of the write that is held").Next("Nothing was sent. Look at the effect again.")

// MaySee reports whether an actor may know of an effect or a table: an agent of its own, and a person of any within their reach.
func MaySee(actor identity.Actor, askerID, target, operation string) bool {
	if actor.Role == identity.Agent {
		return actor.ID == askerID
	}
	return actor.Can(identity.Read) && actor.Reach.Covers(target, &operation)
}

// NotFound is the fault for an effect or a table that does not exist, or that the caller may not know of.
func NotFound(id string) error {
	return fault.New(fault.NotFound, "there is no effect %q", fault.Clip(id, 60)).Next("Use the id of an effect from an earlier result.")
}
