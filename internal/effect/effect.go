// Package effect is the durable life of a change, from request to receipt.
//
// Every step is one transaction that holds its audit record. The agent's
// request and a person's approval are only rows, which any node may write;
// the node that holds the proposal watches them, and alone sends. It stores
// "committing" before the send, and after that only the readback is repeated.
package effect

import (
	"time"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/readback"
	"interlock/internal/store"
)

// A Scope is what was fixed when a session opened.
type Scope struct {
	Session  string         `json:"session"`
	Actor    identity.Actor `json:"actor"`
	Task     string         `json:"task,omitempty"`
	Target   string         `json:"target"`
	Account  string         `json:"account,omitempty"`
	Resource string         `json:"resource,omitempty"`
	Revision string         `json:"policy_revision"`
	Release  string         `json:"release"`
	Expires  time.Time      `json:"expires_at"`
}

// An Effect is a stored row and its decrypted detail.
type Effect struct {
	store.Effect
	Detail
	tenant string
}

// Detail is the part of an effect that erasure destroys.
type Detail struct {
	Scope         Scope         `json:"scope"`
	Operation     string        `json:"operation,omitempty"`
	OperationID   string        `json:"operation_id,omitempty"`
	Params        policy.Params `json:"params,omitempty"`
	Postcondition string        `json:"postcondition,omitempty"`
	Explanation   string        `json:"explanation,omitempty"` // Reason, in words

	Write *Write `json:"write,omitempty"`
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
	ID      string         `json:"id"`
	Summary string         `json:"summary"`
	Digest  string         `json:"digest"`
	Fields  []change.Field `json:"fields"`
	Warning string         `json:"warning,omitempty"`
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

// Sending is what was stored before the send, and what was learnt after it.
type Sending struct {
	Digest   string           `json:"digest"`
	Fields   []change.Field   `json:"fields,omitempty"` // only if edited
	Params   policy.Params    `json:"params,omitempty"`
	Query    string           `json:"query,omitempty"`
	Baseline readback.Rows    `json:"baseline,omitempty"`
	Deadline time.Time        `json:"deadline"`
	Response *change.Response `json:"response,omitempty"`
	// VerifyBy is when a mismatch is escalated.
	VerifyBy time.Time     `json:"verify_by,omitzero"`
	Added    readback.Rows `json:"added,omitempty"`
}

// Erased reports whether only the effect's outcome is left.
func (e *Effect) Erased() bool { return e.Version > 0 && e.Content == nil }

// Unsent reports whether the effect could still be sent.
func (e *Effect) Unsent() bool { return e.State == Prepared || e.State == Staged }

// Approvable reports whether the effect is a held write that a person may approve.
func (e *Effect) Approvable() bool {
	return e.State == Staged && (e.Approval == ApprovalRequired || e.Approval == ApprovalPending)
}

// Awaiting reports whether the write has been asked for or approved, and has not yet left.
func (e *Effect) Awaiting() bool {
	return e.State == Committing || e.State == Staged && (e.Asked || e.Approval == Approved)
}

// Settled reports whether nothing more will happen until the agent acts or a person reconciles.
func (e *Effect) Settled() bool {
	return !e.Awaiting() && (e.State != Unknown || e.Readback != ReadbackPending)
}

// Unresolved reports whether the write may have arrived, and no one knows what it did.
func (e *Effect) Unresolved() bool { return e.State == Unknown || e.State == Escalated }

// A View is an effect as agents and people see it.
type View struct {
	ID            string           `json:"id"`
	Session       string           `json:"session"`
	State         string           `json:"state"`
	Reason        string           `json:"reason,omitempty"`
	Detail        string           `json:"detail,omitempty" doc:"The reason, in words"`
	Target        string           `json:"target,omitempty"`
	Operation     string           `json:"operation,omitempty"`
	OperationID   string           `json:"operation_id,omitempty"`
	Params        map[string]any   `json:"params,omitempty"`
	Postcondition string           `json:"postcondition,omitempty"`
	Digest        string           `json:"digest,omitempty" doc:"Of the write as it was caught"`
	CreatedAt     string           `json:"created_at"`
	ExpiresAt     string           `json:"expires_at,omitempty"`
	Summary       string           `json:"summary,omitempty"`
	Fields        []change.Field   `json:"fields" doc:"As caught or, once sent, as sent"`
	Edited        bool             `json:"edited,omitempty" doc:"The approver changed what was sent"`
	Warning       string           `json:"warning,omitempty"`
	Approval      string           `json:"approval" enum:"none,required,pending,approved,rejected"`
	ApprovalURL   string           `json:"approval_url,omitempty" doc:"Carries no authority"`
	Sent          string           `json:"sent" enum:"no,maybe,yes"`
	Response      *change.Response `json:"response,omitempty"`
	Readback      string           `json:"readback" enum:"none,pending,matched,mismatched"`
	VerifiedBy    string           `json:"verified_by,omitempty" enum:"readback,person"`
	Erased        bool             `json:"erased,omitempty"`
}

// View returns the effect's public shape.
func (en *Engine) View(e *Effect) View {
	v := View{
		ID: e.ID, Session: e.SessionID, State: e.State, Reason: e.Reason, Detail: e.Explanation, Target: e.Scope.Target,
		Operation: e.Operation, OperationID: e.OperationID, Params: e.Params, Postcondition: e.Postcondition,
		CreatedAt: audit.Timestamp(e.CreatedAt), Fields: []change.Field{}, Approval: e.Approval, Sent: e.Sent,
		Readback: e.Readback, VerifiedBy: e.VerifiedBy, Erased: e.Erased(),
	}
	if !e.Erased() {
		v.ExpiresAt = audit.Timestamp(e.Scope.Expires.UnixMilli())
	}
	if e.Approval != ApprovalNone || e.Unresolved() {
		v.ApprovalURL = en.ConsoleURL + "/effects/" + e.ID
	}
	if w := e.Write; w != nil {
		v.Digest, v.Summary, v.Fields, v.Warning = w.Digest, w.Summary, w.Fields, w.Warning
	}
	if e.Obstacle != nil && e.State == Staged {
		v.Reason, v.Detail = string(e.Obstacle.Code), e.Obstacle.Message
	}
	if s := e.Sending; s != nil {
		v.Params, v.Response = s.Params, s.Response
		if v.Edited = s.Digest != v.Digest; v.Edited {
			v.Fields = append([]change.Field{}, s.Fields...)
		}
	}
	return v
}
