// Package effect is the durable life of a write, from being caught to its receipt.
//
// Every step is one transaction that holds its audit record. The agent's commit and a person's approval
// are only rows, which any node may write. The node that holds the write watches them, and alone sends.
// It stores "committing" before the send, and after that only the readback is ever repeated.
//
// Proposals is the agent's side, Decisions a person's, and Reader shows effects to both. The sender sends,
// Verifier reads back, Stopper ends what is unsent, and Recovery finishes what a dead node left.
// A write that outlives its page waits in the Queue, and is sent when a Player has made it again for its Line.
package effect

import (
	"cmp"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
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
	Scope     authority.Scope `json:"scope"`
	Operation string          `json:"operation,omitempty"`
	// Saved is as in policy.Operation.
	Saved         string             `json:"saved,omitempty"`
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
	// Place is its position among the writes of that approval.
	Place int `json:"place,omitempty"`
	// AsRead is set if that decision was to let it through as a read.
	AsRead bool `json:"as_read,omitempty"`
	// Purpose is why the agent says that it makes the write.
	Purpose string `json:"purpose,omitempty"`
	// Obstacle is why the last attempt stopped before it sent anything.
	Obstacle *fault.Error `json:"obstacle,omitempty"`
	// Replay is set if the write can wait in the queue, and NoReplay says why another cannot.
	Replay   *Replay `json:"replay,omitempty"`
	NoReplay string  `json:"no_replay,omitempty"`

	Sending        *Sending           `json:"sending,omitempty"`
	Reconciliation *approval.Decision `json:"reconciliation,omitempty"`
}

// A Write is what is stored of a write as it was caught.
type Write struct {
	// ID tells this write from a later one for the same operation.
	ID      string      `json:"id"`
	Kind    change.Kind `json:"kind"`
	Summary string      `json:"summary"`
	Query   string      `json:"query,omitempty"`
	At      int64       `json:"at,omitempty"`
	Told
	// Likely, ReadOnly and AfterSave are as in change.Change.
	Likely    string `json:"likely,omitempty"`
	ReadOnly  bool   `json:"read_only,omitempty"`
	AfterSave bool   `json:"after_save,omitempty"`
	// Shapes are what remembering it would cover, if anything. With HasCode it can only be remembered as one to drop.
	Shapes  []shape.Shape `json:"shapes,omitempty"`
	HasCode bool          `json:"has_code,omitempty"`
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

// Told is a write in the screen's words.
type Told struct {
	Subject api.Subject  `json:"subject,omitzero"`
	Changes []api.Change `json:"changes,omitempty"`
	// IsNew is set if it makes a record, so that Subject.Record names only its form.
	IsNew bool `json:"is_new,omitempty"`
	// Box is where the control is in the screenshot.
	Box []int `json:"box,omitempty"`
	// Act is the same for the writes that one action made, and Order counts them.
	Act   string `json:"act,omitempty"`
	Order int    `json:"order,omitempty"`
}

// Line names the write as a request line does.
func (w *Write) Line() string { return w.Summary + w.Query }

// Sending is what was stored before the send, and what was learnt after it.
type Sending struct {
	Digest string `json:"digest"`
	// Replayed is the digest of a queued write as it was caught again, with its new tokens and before any edit.
	Replayed string         `json:"replayed,omitempty"`
	Fields   []change.Field `json:"fields,omitempty"`  // only if edited, or of a call
	Whole    string         `json:"whole,omitempty"`   // as in Write
	Changes  []api.Change   `json:"changes,omitempty"` // likewise
	// Rereads is set if the app's pages were read just before, to be read again. Reread is what that found.
	Rereads bool        `json:"rereads,omitempty"`
	Reread  *api.Reread `json:"reread,omitempty"`
	// MustShow is set if its operation says that the reread will show it, so that anything less escalates.
	MustShow bool           `json:"must_show,omitempty"`
	Returned map[string]any `json:"returned,omitempty"`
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
func (e *Effect) Unsent() bool { return slices.Contains(unsent, e.State) }

// Approvable reports whether the effect is a held write that a person may approve.
func (e *Effect) Approvable() bool {
	return (e.State == api.Staged || e.State == api.Queued) && (e.Approval == api.ApprovalRequired || e.Approval == api.ApprovalPending) && !e.Erased()
}

// Awaiting reports whether the write has been committed or approved, and has not yet left.
func (e *Effect) Awaiting() bool {
	return e.State == api.Committing || e.State == api.Queued || e.State == api.Staged && (e.Committed || e.Approval == api.Approved && e.TableID == "")
}

// onItsWay reports whether a write that was given this approval will go, or be turned back, with no one's help.
func (e *Effect) onItsWay(approvalID string) bool {
	return e.ApprovalID == approvalID && e.Awaiting() && (e.State != api.Queued || e.Obstacle == nil)
}

// edited reports whether what was sent has an approver's edits.
func (e *Effect) edited() bool {
	if e.IsCall() {
		return e.Sending != nil && e.Decision != nil && len(e.Decision.Edits) > 0
	}
	return e.Sending != nil && e.Write != nil && e.Sending.Digest != cmp.Or(e.Sending.Replayed, e.Write.Digest)
}

// SameAct reports whether one action made both writes.
func (e *Effect) SameAct(other *Effect) bool {
	return e.SessionID == other.SessionID && e.Write != nil && other.Write != nil && e.Write.Act != "" && e.Write.Act == other.Write.Act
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
	if e.AsRead || e.Decision == nil && e.LikelyReads() {
		need = authority.Need{Read: true}
	}
	if e.Write != nil {
		need.Address = e.Write.Origin
	}
	if e.Decision != nil {
		need.Approver, need.ApprovedAt = &e.Decision.By, e.Decision.Time()
	}
	return need
}

// sendingSession returns the session that has the write now.
func (e *Effect) sendingSession() string {
	if e.WasQueued() {
		return e.Replay.Player
	}
	return e.SessionID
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
	if e.Reason == string(fault.AlreadySo) {
		return policy.ErrAlreadySo
	}
	return approval.NotSent(e.ID, e.State, e.Reason, e.Explanation)
}

// IsFinal reports whether a fault means that an unsent effect can never be sent.
func IsFinal(err error) bool {
	return err != nil && slices.Contains([]fault.Code{fault.Drift, fault.PreconditionFailed, fault.AlreadySo, fault.Duplicate, fault.ApprovalLapsed, fault.SwitchedOff}, fault.From(err).Code)
}

// LikelyReads reports whether a person is asked about the effect as a read.
func (e *Effect) LikelyReads() bool {
	return e.Operation == "" && e.Write != nil && e.Write.Likely == api.LikelyRead
}

// Passable reports whether a person may let it through as a read.
func (e *Effect) Passable() bool {
	return e.Approvable() && e.State == api.Staged && e.Operation == "" && e.Write.Kind == change.Request
}
