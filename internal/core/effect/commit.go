package effect

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// unattendedPatience is how long Commit waits for an outcome that needs no person.
const unattendedPatience = 5 * time.Second

// Commit asks for a held write to be sent and, if no person must decide, waits a while for its outcome. It is safe to repeat.
func (en *Engine) Commit(ctx context.Context, agent identity.Actor, id string) (*Effect, error) {
	return en.CommitUntil(ctx, agent, id, unattendedPatience, (*Effect).Settled)
}

// CommitUntil is Commit for a caller that chooses what to wait for.
func (en *Engine) CommitUntil(ctx context.Context, agent identity.Actor, id string, patience time.Duration, done func(*Effect) bool) (*Effect, error) {
	if _, err := en.Get(ctx, agent, id); err != nil {
		return nil, err
	}
	asksPerson := false
	e, err := en.update(ctx, agent.Tenant, id, func(tx *store.Tx, e *Effect) error {
		if e.State != Staged || e.Awaiting() {
			return nil
		}
		if e.Unwatched() { // a person who approves has the last word, paused or not
			if err := en.CheckActive(tx, e.SessionID); err != nil {
				return err
			}
		}
		e.Asked, e.Obstacle = true, nil
		if e.Approval == ApprovalRequired {
			e.Approval, asksPerson = ApprovalPending, true
		}
		return en.move(tx, e, "commit_requested", audit.Fields{"digest": e.Write.Digest})
	})
	if err == nil && asksPerson {
		en.tellOf(e, "approval", "is waiting for approval")
	}
	if err == nil && e.Unwatched() {
		e, err = en.Await(ctx, e, patience, done)
	}
	switch {
	case err != nil:
		return nil, err
	case e.State == Prepared:
		return e, fault.New(fault.InvalidAction, "effect %s has no held write yet", id).Next("Fill in the form and submit it, then commit.")
	case e.State == Staged && !e.Awaiting() && e.Obstacle != nil:
		return e, e.Obstacle
	case e.Sent == SentNo && !e.Unsent():
		return e, e.NotSent()
	}
	return e, nil
}

// NotSent is the fault for an effect that has ended unsent.
func (e *Effect) NotSent() error {
	if e.Reason == string(fault.SwitchedOff) {
		return fault.New(fault.SwitchedOff, "%s", e.Explanation).Next("Nothing was sent. Stop, and tell the user.")
	}
	if e.Drift != nil {
		return &fault.Error{Code: fault.Drift, Message: e.Explanation, Drift: e.Drift, Hint: "Nothing was sent. Start again from a fresh page."}
	}
	return fault.New(fault.Conflict, "effect %s is %s (%s), and was not sent", e.ID, e.State, e.Reason).Next("%s", e.Explanation)
}

// Ends reports whether a fault means that an unsent effect can never be sent.
func Ends(err error) bool {
	return err != nil && slices.Contains([]fault.Code{fault.Drift, fault.PreconditionFailed, fault.Duplicate, fault.ApprovalLapsed, fault.SwitchedOff}, fault.From(err).Code)
}

// released reports whether all who must agree to the send have done so.
func (e *Effect) released() bool {
	if e.State != Staged {
		return false
	}
	if e.Unwatched() {
		return e.Asked
	}
	return e.Approval == Approved && e.Decision != nil && e.Decision.Digest == e.Write.Digest
}

// watch is the one goroutine that can send p.
func (en *Engine) watch(ctx context.Context, e *Effect, p Caught) error {
	defer p.Drop()
	held := e.Write.ID
	isOurs := func(e *Effect) bool { return e.State == Staged && e.Write != nil && e.Write.ID == held }
	for {
		next, err := en.Await(ctx, e, time.Hour, func(e *Effect) bool { return !isOurs(e) || e.released() })
		if err == nil && !isOurs(next) {
			return nil
		}
		if err == nil && next.released() {
			var sent *Effect
			err = recovered(func() (err error) {
				sent, err = en.attempt(ctx, next, p)
				return err
			})
			if sent != nil {
				return errors.Join(err, en.verify(ctx, sent))
			}
			err = en.turnBack(ctx, next, fault.From(err))
		}
		if err != nil && !pulse.Sleep(ctx, time.Second) { // the store may come back
			return err
		}
	}
}

// turnBack hands an unsent write back to whoever released it, with the reason.
func (en *Engine) turnBack(ctx context.Context, released *Effect, obstacle *fault.Error) error {
	_, err := en.update(ctx, released.tenant, released.ID, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.Version != released.Version:
			return nil
		case Ends(obstacle):
			return en.deny(tx, e, obstacle)
		case !e.Unwatched():
			e.Approval, e.Asked, e.Decision = ApprovalPending, true, nil
		default:
			e.Asked = false
		}
		if e.Obstacle = obstacle; e.Write.Twin != nil && obstacle.Message == e.Write.warning() {
			e.Write.Twin.Unseen = false
		}
		return errors.Join(tx.Release(e.ID, claimQuery), en.move(tx, e, "not_sent", audit.Fields{"obstacle": obstacle}))
	})
	return err
}
