// Package effect is the durable life of a change, from request to receipt.
//
// Every step is one transaction that holds its audit record. The agent's
// request and a person's approval are only rows, which any node may write;
// the node that holds the proposal watches them, and alone sends. It stores
// "committing" before the send, and after that only the readback is repeated.
package effect

import (
	"time"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A Scope is what was fixed when a session opened.
type Scope = authority.Scope

// An Effect is a stored row and its decrypted detail.
type Effect struct {
	store.Effect
	Detail
	tenant string
}

// Detail is the part of an effect that erasure destroys.
type Detail struct {
	Scope         Scope              `json:"scope"`
	Operation     string             `json:"operation,omitempty"`
	OperationID   string             `json:"operation_id,omitempty"`
	Params        policy.Params      `json:"params,omitempty"`
	Postcondition string             `json:"postcondition,omitempty"`
	Explanation   string             `json:"explanation,omitempty"` // Reason, in words
	Drift         []fault.Difference `json:"drift,omitempty"`

	// Rows make the effect a table: parameters for a person to approve ahead. It is never sent itself.
	Rows []Row `json:"rows,omitempty"`
	// Ahead is the table in which this effect's parameters were approved.
	Ahead string `json:"ahead,omitempty"`
	// Compensates is the effect that this one undoes, and CompensatedBy the one that undid it.
	Compensates   string `json:"compensates,omitempty"`
	CompensatedBy string `json:"compensated_by,omitempty"`

	Write *Write `json:"write,omitempty"`
	// WriteKey is the claim on an ad hoc write's content, kept so that a restore can take it without the proposal.
	WriteKey string `json:"write_key,omitempty"`
	// SentKey is the claim that says it has ever been sent.
	SentKey string `json:"sent_key,omitempty"`
	// Asked is set while the agent's commit stands.
	Asked    bool      `json:"asked,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	// Obstacle is why the last attempt stopped before it sent anything.
	Obstacle *fault.Error `json:"obstacle,omitempty"`

	Sending        *Sending  `json:"sending,omitempty"`
	Reconciliation *Decision `json:"reconciliation,omitempty"`
}

// A Write is a proposal as it was caught.
type Write struct {
	// ID tells this proposal from a later one for the same operation.
	ID      string `json:"id"`
	Summary string `json:"summary"`
	At      int64  `json:"at,omitempty"`
	// Screenshot is of the screen that it was made from.
	Screenshot string         `json:"screenshot,omitempty"`
	Origin     string         `json:"origin"`
	Digest     string         `json:"digest"`
	Fields     []change.Field `json:"fields"`
	// Whole, if set, names where the fields are stored, and Fields then has only their beginnings.
	Whole   string `json:"whole,omitempty"`
	Warning string `json:"warning,omitempty"`
	Twin    *Twin  `json:"twin,omitempty"`
	// Fixed is set if it is not a request, and so can be neither edited nor made a rule.
	Fixed bool `json:"fixed,omitempty"`
	// ByHand is the person who made it, having taken over.
	ByHand *identity.Actor `json:"by_hand,omitempty"`
	// Fingerprint is a digest of Form, the controls that the write was made from.
	Fingerprint string   `json:"fingerprint,omitempty"`
	Form        []string `json:"form,omitempty"`
}

// A Decision is a person's word.
type Decision struct {
	By     identity.Actor `json:"by"`
	At     string         `json:"at"`
	Digest string         `json:"digest,omitempty"`
	Edits  []change.Edit  `json:"edits,omitempty"`
	Edited []string       `json:"edited,omitempty" doc:"The names of the fields that the edits set or remove"`
	Note   string         `json:"note,omitempty"`
}

func (d *Decision) madeAt() time.Time {
	at, _ := time.Parse(time.RFC3339, d.At) // Interlock wrote it
	return at
}

// Sending is what was stored before the send, and what was learnt after it.
type Sending struct {
	Digest   string         `json:"digest"`
	Fields   []change.Field `json:"fields,omitempty"` // only if edited
	Whole    string         `json:"whole,omitempty"`  // as in Write
	Params   policy.Params  `json:"params,omitempty"`
	Query    string         `json:"query,omitempty"`
	Baseline readback.Rows  `json:"baseline,omitempty"`
	// Witness stands in for a declared readback.
	Witness  *change.Witness  `json:"witness,omitempty"`
	Deadline time.Time        `json:"deadline"`
	Response *change.Response `json:"response,omitempty"`
	// VerifyBy is when a mismatch is escalated: Patience after the answer.
	Patience time.Duration `json:"patience,omitempty"`
	VerifyBy time.Time     `json:"verify_by,omitzero"`
	Added    readback.Rows `json:"added,omitempty"`
	Changed  readback.Rows `json:"changed,omitempty"`
}

// Erased reports whether only the effect's outcome is left.
func (e *Effect) Erased() bool { return e.Version > 0 && e.Content == nil }

// Unsent reports whether the effect could still be sent.
func (e *Effect) Unsent() bool { return e.State == Prepared || e.State == Staged || e.Standing() }

// Standing reports whether the effect is a table that waits for approval, or has it.
func (e *Effect) Standing() bool { return e.State == Requested || e.State == Authorized }

// Approvable reports whether the effect is a held write or a table that a person may approve.
func (e *Effect) Approvable() bool {
	return (e.State == Staged || e.State == Requested) && (e.Approval == ApprovalRequired || e.Approval == ApprovalPending) && !e.Erased()
}

// Awaiting reports whether the write has been asked for or approved, and has not yet left.
func (e *Effect) Awaiting() bool {
	return e.State == Committing || e.State == Requested || e.State == Staged && (e.Asked || e.Approval == Approved && e.Ahead == "")
}

// Unwatched reports whether the write is sent with no person looking at it.
func (e *Effect) Unwatched() bool { return e.Approval == ApprovalNone || e.Ahead != "" }

// Settled reports whether nothing more will happen until the agent acts or a person reconciles.
func (e *Effect) Settled() bool {
	return !e.Awaiting() && (e.State != Unknown || e.Readback != ReadbackPending)
}

// Unresolved reports whether the write may have arrived, and no one knows what it did.
func (e *Effect) Unresolved() bool { return e.State == Unknown || e.State == Escalated }
