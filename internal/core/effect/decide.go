package effect

import (
	"context"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const (
	// approveWait is how long Approve waits to learn that a write has left.
	approveWait = 10 * time.Second
	// landingMargin is how long after its send deadline a write may still be taking effect.
	landingMargin = 30 * time.Second
	// MaxApproved is the most writes that one approval covers.
	MaxApproved = 200
)

// Decisions is a person's side of an effect: approving, rejecting and reconciling it.
type Decisions struct {
	records   *records
	reader    *Reader
	sessions  *registry.Sessions
	approvals approval.Writes
	stopper   *Stopper
}

// decide runs a person's decision on some effects, as they are inside the transaction.
func (d *Decisions) decide(ctx context.Context, person identity.Actor, ids []string, note string, do func(*store.Tx, []*Effect, approval.Decision) error) ([]*Effect, error) {
	effects, sessions := make([]*Effect, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		e, err := d.reader.Get(ctx, person, id)
		if err != nil {
			return nil, err
		}
		sessions[i] = e.SessionID
	}
	err := d.records.authority.Apply(ctx, person, authority.Deciding(sessions...), func(tx *store.Tx) (_ audit.Entry, err error) {
		var decision *approval.Decision
		for i := 0; i < len(ids) && err == nil; i++ {
			if effects[i], err = d.records.load(tx, ids[i]); err == nil {
				decision, err = approval.NewDecision(person, effects[i].Scope, note, d.records.now())
			}
		}
		if err == nil {
			err = do(tx, effects, *decision)
		}
		return authority.Recorded, err
	})
	return effects, err
}

func (d *Decisions) decideOne(ctx context.Context, person identity.Actor, id, note string, do func(*store.Tx, *Effect, *approval.Decision) error) (*Effect, error) {
	effects, err := d.decide(ctx, person, []string{id}, note, func(tx *store.Tx, effects []*Effect, decision approval.Decision) error {
		return do(tx, effects[0], &decision)
	})
	if err != nil {
		return nil, err
	}
	return effects[0], nil
}

func tooLate(e *Effect, what string) error { return approval.TooLate(e.ID, e.State, e.Approval, what) }

// A Choice is one write that a person approves: the digest that they saw, and their edits.
type Choice struct {
	ID, Digest string
	Edits      []change.Edit
}

// Approve releases held writes, to be sent in this order, and waits a while for those that are not queued to leave. If it refuses one, it releases none.
// A write that could not be sent waits for approval again, with all after it. The error says why, and comes with the effects.
func (d *Decisions) Approve(ctx context.Context, person identity.Actor, choices ...Choice) ([]*Effect, error) {
	var ids []string
	var writes []approval.Write
	for _, c := range choices {
		ids, writes = append(ids, c.ID), append(writes, approval.Write{Effect: c.ID, Digest: c.Digest})
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))); distinct != len(ids) || distinct == 0 || distinct > MaxApproved {
		return nil, fault.New(fault.InvalidInput, "an approval lists 1 to %d effects, each once", MaxApproved).Next("Nothing was sent. Correct the list.")
	}
	effects, err := d.decide(ctx, person, ids, "", func(tx *store.Tx, effects []*Effect, decision approval.Decision) error {
		for i, e := range effects {
			if err := d.checkApprovable(tx, e, person, choices[i].Digest); err != nil {
				return err
			}
		}
		id, err := d.approvals.Give(tx, effects[0].Scope, decision, writes)
		for i := 0; i < len(effects) && err == nil; i++ {
			effects[i].Place = i
			err = d.markApproved(tx, effects[i], id, decision, choices[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return effects, d.awaitSends(ctx, effects)
}

func (d *Decisions) checkApprovable(tx *store.Tx, e *Effect, person identity.Actor, digest string) error {
	if e.Reason == string(fault.SwitchedOff) {
		return e.NotSent()
	}
	if !e.Approvable() {
		return tooLate(e, "approved")
	}
	if e.Write.ReadOnly {
		return fault.New(fault.LevelDenied, "this session may not write there, so the request cannot be approved as a write").Next("Let it through as a read, or reject it.")
	}
	if err := checkOwnWrite(e, person); err != nil {
		return err
	}
	if err := checkDigest(e, digest); err != nil {
		return err
	}
	if err := d.records.authority.CheckApprover(tx, e.Scope, person); err != nil || e.State == api.Queued {
		return err
	}
	return d.sessions.CheckIn(tx, e.SessionID, registry.Live)
}

// checkOwnWrite keeps a person from approving what they made themselves. An admin could issue themselves a second key.
func checkOwnWrite(e *Effect, person identity.Actor) error {
	if by := e.Write.ByHand; by != nil && by.ID == person.ID && !person.Can(identity.Administer) {
		return fault.New(fault.Forbidden, "you made this write yourself, by taking over").Next("Have someone else approve it.")
	}
	return nil
}

// checkDigest makes sure that the person approves the write that they saw.
func checkDigest(e *Effect, digest string) error {
	//without:digest return nil
	if digest != e.Write.Digest {
		return approval.ErrWrongDigest
	}
	return nil
}

func (d *Decisions) markApproved(tx *store.Tx, e *Effect, approvalID string, decision approval.Decision, c Choice) error {
	decision.Digest, decision.Edits = c.Digest, c.Edits
	for _, f := range e.Write.Fields {
		if slices.ContainsFunc(c.Edits, func(edit change.Edit) bool { return edit.Field == f.ID }) {
			decision.Edited = append(decision.Edited, f.Name)
		}
	}
	if e.Approval, e.ApprovalID, e.Decision, e.Obstacle = api.Approved, approvalID, &decision, nil; e.State == api.Queued {
		tx.AfterCommit(d.records.approved.Fire)
	}
	return d.records.move(tx, e, Event{Name: api.Approved, Approval: approvalID, Decision: &decision})
}

// awaitSends brings the effects up to date, and returns why the first that was not sent was not.
func (d *Decisions) awaitSends(ctx context.Context, effects []*Effect) (notSent error) {
	deadline := time.Now().Add(approveWait)
	for i, approved := range effects {
		e, err := d.records.await(ctx, approved, time.Until(deadline), func(e *Effect) bool { return e.Approval != api.Approved || !e.Awaiting() || e.WasQueued() })
		if err != nil {
			return err
		}
		switch effects[i] = e; {
		case notSent != nil || e.WasQueued():
		case e.State == api.Staged && e.Obstacle != nil:
			notSent = e.Obstacle
		case e.Sent == api.SentNo && !e.Awaiting():
			notSent = e.NotSent()
		}
	}
	return notSent
}

// Reject denies an unsent effect and ends its session. Its write and its operation id stay refused until Allow.
func (d *Decisions) Reject(ctx context.Context, person identity.Actor, id, reason string) (*Effect, error) {
	return d.decideOne(store.Stopping(ctx), person, id, reason, func(tx *store.Tx, e *Effect, decision *approval.Decision) error {
		if !e.Unsent() {
			return tooLate(e, "rejected")
		}
		e.Approval, e.Decision, e.Reason, e.Explanation = api.Rejected, decision, api.Rejected, decision.RejectionText()
		if err := d.records.rememberRejection(tx, e); err != nil {
			return err
		}
		if err := d.records.move(tx, e, Event{Name: api.Rejected, Decision: decision}, api.Denied); err != nil {
			return err
		}
		return d.stopper.EndSessionIn(tx, e.SessionID, api.Ending{Reason: api.Rejected, Detail: "effect " + e.ID + ": " + e.Explanation})
	})
}

// Allow lets a rejected write, and its operation id, be tried again. The new attempt needs its own approval.
func (d *Decisions) Allow(ctx context.Context, person identity.Actor, id string) (*Effect, error) {
	return d.decideOne(ctx, person, id, "", func(tx *store.Tx, e *Effect, decision *approval.Decision) error {
		if e.Reason != api.Rejected {
			return tooLate(e, "allowed again")
		}
		if err := tx.Release(e.ID, claim.Operation, claim.Rejected); err != nil {
			return err
		}
		e.Reason = "rejection_lifted"
		return d.records.move(tx, e, Event{Name: "allowed", Decision: decision})
	})
}

// NotAppliedFrom returns when a person may first say that the write did not take effect.
func (e *Effect) NotAppliedFrom() time.Time {
	if e.Sending == nil { // erased, so all that is known is that no session outlives its limit
		return time.UnixMilli(e.CreatedAt).Add(policy.MaxLifetime + sendWindow + landingMargin)
	}
	if found := e.Sending.Reread; e.refused() && e.Readback != api.ReadbackPending && (found == nil || found.Found == nil) {
		return time.Time{} // the app has said so itself
	}
	return e.Sending.Deadline.Add(landingMargin)
}

// Reconcile records a person's answer to whether an unknown or escalated write took effect.
func (d *Decisions) Reconcile(ctx context.Context, person identity.Actor, id string, applied bool, note string) (*Effect, error) {
	return d.decideOne(ctx, person, id, note, func(tx *store.Tx, e *Effect, decision *approval.Decision) error {
		if applied && e.State == api.Verified && e.VerifiedBy == "reread" { // a program that always confirms may come second
			return nil
		}
		if !e.Unresolved() {
			return tooLate(e, "reconciled")
		}
		if wait := e.NotAppliedFrom().Sub(d.records.now()); !applied && wait > 0 {
			return fault.New(fault.Conflict, "the write could still take effect").Next("Check the system again in %s.", wait.Round(time.Second)+time.Second)
		}
		if e.Reconciliation = decision; e.Readback == api.ReadbackPending {
			e.Readback = api.ReadbackNone
		}
		state := api.Verified
		if applied {
			e.VerifiedBy, e.Reason, e.Explanation = "person", "", ""
		} else {
			state, e.Reason, e.Explanation = api.Denied, "not_applied", person.Name+" found that it did not take effect."
		}
		return d.records.move(tx, e, Event{Name: "reconciled", Applied: &applied, Decision: decision}, state)
	})
}
