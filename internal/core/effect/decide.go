package effect

import (
	"context"
	"slices"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const (
	// approvePatience is how long Approve waits to learn that the write has left.
	approvePatience = 10 * time.Second
	// landingMargin is how long after its send deadline a write may still be taking effect.
	landingMargin = 30 * time.Second
	maxNote       = 2000
)

// decide runs a person's decision on an effect.
func (en *Engine) decide(ctx context.Context, person identity.Actor, id, note string, do func(*store.Tx, *Effect, *Decision) error) (*Effect, error) {
	if err := person.Require(identity.Approver); err != nil {
		return nil, err
	}
	if len(note) > maxNote {
		return nil, fault.New(fault.InvalidInput, "the text is longer than %d bytes", maxNote).Next("Shorten it.")
	}
	return en.update(ctx, person.Tenant, id, func(tx *store.Tx, e *Effect) error {
		if !e.within(person.Reach) {
			return notFound(id)
		}
		if err := en.Authority.CheckPerson(tx, person); err != nil {
			return err
		}
		if err := en.Authority.CheckDecision(tx, person, e.SessionID); err != nil {
			return err
		}
		if person.ID == e.Scope.Actor.ID {
			return fault.New(fault.Forbidden, "no one decides on what they proposed").Next("Have someone else decide.")
		}
		return do(tx, e, &Decision{By: person, At: audit.Timestamp(en.now().UnixMilli()), Note: strings.TrimSpace(note)})
	})
}

func tooLate(e *Effect, what string) error {
	return fault.New(fault.Conflict, "effect %s cannot be %s now: its state is %s, and its approval is %q", e.ID, what, e.State, e.Approval).Next("Look at it again.")
}

// Approve releases the write that has this digest, with the edits, and waits
// for it to leave. If it could not, the write waits for approval again and
// the error says why.
func (en *Engine) Approve(ctx context.Context, person identity.Actor, id, digest string, edits []change.Edit) (*Effect, error) {
	approved, err := en.decide(ctx, person, id, "", func(tx *store.Tx, e *Effect, d *Decision) error {
		if e.Reason == string(fault.SwitchedOff) {
			return e.NotSent()
		}
		if !e.Approvable() {
			return tooLate(e, "approved")
		}
		if by := e.Write.ByHand; by != nil && by.ID == person.ID && person.Role != identity.Admin { // an admin could issue themselves a second key
			return fault.New(fault.Forbidden, "you made this write yourself, by taking over").Next("Have someone else approve it.")
		}
		if digest != e.Write.Digest {
			return fault.New(fault.Conflict, "that digest is not of the write that is held").Next("Nothing was sent. Look at the effect again.")
		}
		if err := en.Authority.CheckApprover(tx, e.Scope, person); err != nil {
			return err
		}
		d.Digest, d.Edits = digest, edits
		if e.Rows != nil {
			return en.approveTable(tx, e, d)
		}
		if err := en.CheckSession(tx, e.SessionID); err != nil {
			return err
		}
		for _, f := range e.Write.Fields {
			if slices.ContainsFunc(edits, func(edit change.Edit) bool { return edit.Field == f.ID }) {
				d.Edited = append(d.Edited, f.Name)
			}
		}
		e.Approval, e.Decision, e.Obstacle = Approved, d, nil
		return en.move(tx, e, "approved", audit.Fields{"decision": d})
	})
	if err != nil || approved.Rows != nil {
		return approved, err
	}
	e, err := en.Await(ctx, approved, approvePatience, func(e *Effect) bool { return e.Approval != Approved || !e.Awaiting() })
	switch {
	case err != nil:
		return nil, err
	case e.State == Staged && e.Obstacle != nil:
		return e, e.Obstacle
	case e.Sent == SentNo && !e.Awaiting():
		return e, e.NotSent()
	}
	return e, nil
}

// Reject denies an unsent effect and ends its session. Its write and its operation id stay refused until Allow.
func (en *Engine) Reject(ctx context.Context, person identity.Actor, id, reason string) (*Effect, error) {
	return en.decide(store.Stopping(ctx), person, id, reason, func(tx *store.Tx, e *Effect, d *Decision) error {
		if !e.Unsent() {
			return tooLate(e, "rejected")
		}
		e.Approval, e.Decision = Rejected, d
		e.Reason, e.Explanation = Rejected, person.Name+" rejected it."
		if d.Note != "" {
			e.Explanation = person.Name + " rejected it: " + d.Note
		}
		if err := en.refuseRows(tx, e); err != nil {
			return err
		}
		if err := en.rememberRejection(tx, e); err != nil {
			return err
		}
		if err := en.move(tx, e, "rejected", audit.Fields{"decision": d}, Denied); err != nil {
			return err
		}
		return en.endSession(tx, e.SessionID, Ending{Reason: Rejected, Detail: "effect " + e.ID + ": " + e.Explanation})
	})
}

// Allow lets a rejected write, and its operation id, be tried again. The new attempt needs its own approval.
func (en *Engine) Allow(ctx context.Context, person identity.Actor, id string) (*Effect, error) {
	return en.decide(ctx, person, id, "", func(tx *store.Tx, e *Effect, d *Decision) error {
		if e.Reason != Rejected {
			return tooLate(e, "allowed again")
		}
		if err := tx.Release(e.ID, claimOperation, claimRejected); err != nil {
			return err
		}
		e.Reason = "rejection_lifted"
		return en.move(tx, e, "allowed", audit.Fields{"decision": d})
	})
}

// NotAppliedFrom returns when a person may first say that the write did not take effect.
func (e *Effect) NotAppliedFrom() time.Time {
	if e.Sending == nil { // erased, so all that is known is that no session outlives its limit
		return time.UnixMilli(e.CreatedAt).Add(policy.MaxLifetime + sendWindow + landingMargin)
	}
	return e.Sending.Deadline.Add(landingMargin)
}

// Reconcile settles an unknown or escalated effect on a person's word.
func (en *Engine) Reconcile(ctx context.Context, person identity.Actor, id string, applied bool, note string) (*Effect, error) {
	return en.decide(ctx, person, id, note, func(tx *store.Tx, e *Effect, d *Decision) error {
		if !e.Unresolved() {
			return tooLate(e, "reconciled")
		}
		if wait := e.NotAppliedFrom().Sub(en.now()); !applied && wait > 0 {
			return fault.New(fault.Conflict, "the write could still take effect").Next("Check the system again in %s.", wait.Round(time.Second)+time.Second)
		}
		e.Reconciliation = d
		if e.Readback == ReadbackPending {
			e.Readback = ReadbackNone
		}
		state := Verified
		e.Reason, e.Explanation = "", ""
		if applied {
			e.VerifiedBy = "person"
		} else {
			state, e.Reason, e.Explanation = Denied, "not_applied", person.Name+" found that it did not take effect."
		}
		return en.move(tx, e, "reconciled", audit.Fields{"applied": applied, "decision": d}, state)
	})
}
