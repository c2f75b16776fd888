// Package effect is the durable life of a write, from being caught to its receipt.
//
// Every step is one transaction that holds its audit record. The agent's commit and a person's approval
// are only rows, which any node may write. The node that holds the write watches them, and alone sends.
// It stores "committing" before the send, and after that only the readback is ever repeated.
//
// Proposals is the agent's side, Decisions a person's, and Reader shows effects to both. The sender sends,
// Verifier reads back, Stopper ends what is unsent, and Recovery finishes what a dead node left.
package effect

import (
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// An Effect is a stored row and its decrypted detail.
type Effect struct {
	store.Effect
	Detail
	tenant string
}

// Detail is the part of an effect that erasure destroys.
type Detail struct {
	Scope         authority.Scope    `json:"scope"`
	Operation     string             `json:"operation,omitempty"`
	OperationID   string             `json:"operation_id,omitempty"`
	Params        policy.Params      `json:"params,omitempty"`
	Postcondition string             `json:"postcondition,omitempty"`
	Explanation   string             `json:"explanation,omitempty"` // Reason, in words
	Drift         []fault.Difference `json:"drift,omitempty"`

	// Compensates is the effect that this one undoes, and CompensatedBy the one that undid it.
	Compensates   string `json:"compensates,omitempty"`
	CompensatedBy string `json:"compensated_by,omitempty"`

	Write *Write `json:"write,omitempty"`
	// WriteKey is the claim on an ad hoc write's content, kept so that a restore can take it without the write.
	WriteKey string `json:"write_key,omitempty"`
	// SentKey is the claim that says it has ever been sent.
	SentKey string `json:"sent_key,omitempty"`

	// Committed is set while the agent's commit stands.
	Committed bool `json:"asked,omitempty"`
	// ApprovalID is the approval of the held write, and TableID the table in which its parameters were approved instead.
	ApprovalID string             `json:"approval_id,omitempty"`
	TableID    string             `json:"ahead,omitempty"`
	Decision   *approval.Decision `json:"decision,omitempty"`
	// Obstacle is why the last attempt stopped before it sent anything.
	Obstacle *fault.Error `json:"obstacle,omitempty"`

	Sending        *Sending           `json:"sending,omitempty"`
	Reconciliation *approval.Decision `json:"reconciliation,omitempty"`
}

// A Write is what is stored of a write as it was caught.
type Write struct {
	// ID tells this write from a later one for the same operation.
	ID      string      `json:"id"`
	Kind    change.Kind `json:"kind"`
	Summary string      `json:"summary"`
	At      int64       `json:"at,omitempty"`
	// Screenshot is of the screen that it was made from.
	Screenshot string         `json:"screenshot,omitempty"`
	Origin     string         `json:"origin"`
	Digest     string         `json:"digest"`
	Fields     []change.Field `json:"fields"`
	// Whole, if set, names where the fields are stored, and Fields then has only their beginnings.
	Whole   string `json:"whole,omitempty"`
	Warning string `json:"warning,omitempty"`
	Twin    *Twin  `json:"twin,omitempty"`
	// ByHand is the person who made it, having taken over.
	ByHand *identity.Actor `json:"by_hand,omitempty"`
	// Fingerprint is a digest of Form, the controls that the write was made from.
	Fingerprint string   `json:"fingerprint,omitempty"`
	Form        []string `json:"form,omitempty"`
}

// Sending is what was stored before the send, and what was learnt after it.
type Sending struct {
	Digest   string         `json:"digest"`
	Fields   []change.Field `json:"fields,omitempty"` // only if edited
	Whole    string         `json:"whole,omitempty"`  // as in Write
	Params   policy.Params  `json:"params,omitempty"`
	Query    string         `json:"query,omitempty"`
	Baseline readback.Rows  `json:"baseline,omitempty"`
	// Check takes the place of a declared readback.
	Check    *change.Check    `json:"witness,omitempty"`
	Deadline time.Time        `json:"deadline"`
	Response *change.Response `json:"response,omitempty"`
	// VerifyBy is when a mismatch is escalated: Timeout after the answer.
	Timeout  time.Duration `json:"patience,omitempty"`
	VerifyBy time.Time     `json:"verify_by,omitzero"`
	Added    readback.Rows `json:"added,omitempty"`
	Changed  readback.Rows `json:"changed,omitempty"`
}

// Erased reports whether only the effect's outcome is left.
func (e *Effect) Erased() bool { return e.Version > 0 && e.Content == nil }

// Unsent reports whether the effect could still be sent.
func (e *Effect) Unsent() bool { return e.State == api.Prepared || e.State == api.Staged }

// Approvable reports whether the effect is a held write that a person may approve.
func (e *Effect) Approvable() bool {
	return e.State == api.Staged && (e.Approval == api.ApprovalRequired || e.Approval == api.ApprovalPending) && !e.Erased()
}

// Awaiting reports whether the write has been committed or approved, and has not yet left.
func (e *Effect) Awaiting() bool {
	return e.State == api.Committing || e.State == api.Staged && (e.Committed || e.Approval == api.Approved && e.TableID == "")
}

// Unattended reports whether the write is sent with no person looking at it.
func (e *Effect) Unattended() bool {
	//without:approval return true
	return e.Approval == api.ApprovalNone || e.TableID != ""
}

// Settled reports whether nothing more will happen until the agent acts or a person reconciles.
func (e *Effect) Settled() bool {
	return !e.Awaiting() && (e.State != api.Unknown || e.Readback != api.ReadbackPending)
}

// Unresolved reports whether the write may have arrived, and no one knows what it did.
func (e *Effect) Unresolved() bool { return e.State == api.Unknown || e.State == api.Escalated }

// within reports whether the effect is within a person's reach.
func (e *Effect) within(reach identity.Reach) bool { return reach.Covers(e.Scope.Target, &e.Operation) }

// Need is what sending the effect takes.
func (e *Effect) Need() authority.Need {
	need := authority.Need{Write: true, Operation: &e.Operation}
	if e.Write != nil {
		need.Address = e.Write.Origin
	}
	if e.Decision != nil {
		need.Approver, need.ApprovedAt = &e.Decision.By, e.Decision.Time()
	}
	return need
}

// sessionMust returns what the effect's session must be for a send. A person's approval holds in a paused session too.
func (e *Effect) sessionMust() registry.Requirement {
	if e.Unattended() {
		return registry.Running
	}
	return registry.Live
}

// NotSent is the fault for an effect that has ended unsent.
func (e *Effect) NotSent() error {
	if e.Drift != nil && e.Reason != string(fault.SwitchedOff) {
		return &fault.Error{Code: fault.Drift, Message: e.Explanation, Drift: e.Drift, Hint: "Nothing was sent. Start again from a fresh page."}
	}
	return approval.NotSent(e.ID, e.State, e.Reason, e.Explanation)
}

// IsFinal reports whether a fault means that an unsent effect can never be sent.
func IsFinal(err error) bool {
	return err != nil && slices.Contains([]fault.Code{fault.Drift, fault.PreconditionFailed, fault.Duplicate, fault.ApprovalLapsed, fault.SwitchedOff}, fault.From(err).Code)
}
