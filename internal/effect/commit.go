package effect

import (
	"context"
	"errors"
	"time"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/store"
)

const (
	// sendWindow is how long after "committing" a write may still be leaving.
	sendWindow = 30 * time.Second
	// unattendedPatience is how long Commit waits for an outcome that needs no person.
	unattendedPatience = 5 * time.Second
	// obstaclePatience is how long a busy or failing readback source is retried before a send.
	obstaclePatience = 3 * time.Second
)

// Commit asks for a held write to be sent. It is safe to repeat.
func (en *Engine) Commit(ctx context.Context, agent identity.Actor, id string) (*Effect, error) {
	if _, err := en.Get(ctx, agent, id); err != nil {
		return nil, err
	}
	e, err := en.update(ctx, agent.Tenant, id, func(tx *store.Tx, e *Effect) error {
		if e.State != Staged || e.Awaiting() {
			return nil
		}
		if e.Asked, e.Obstacle = true, nil; e.Approval == ApprovalRequired {
			e.Approval = ApprovalPending
		}
		return en.move(tx, e, "commit_requested", audit.Fields{"digest": e.Write.Digest})
	})
	if err == nil && e.Approval == ApprovalNone {
		e, err = en.Await(ctx, e, unattendedPatience, (*Effect).Settled)
	}
	switch {
	case err != nil:
		return nil, err
	case e.State == Prepared:
		return e, fault.New(fault.InvalidAction, "effect %s has no held write yet", id).Next("Fill in the form and submit it, then commit.")
	case e.State == Staged && !e.Awaiting() && e.Obstacle != nil:
		return e, e.Obstacle
	case e.Sent == SentNo && !e.Unsent():
		return e, fault.New(fault.Conflict, "effect %s is %s (%s), and was not sent", id, e.State, e.Reason).Next("%s", e.Explanation)
	}
	return e, nil
}

// released reports whether all who must agree to the send have done so.
func (e *Effect) released() bool {
	if e.State != Staged {
		return false
	}
	return e.Approval == ApprovalNone && e.Asked || e.Approval == Approved && e.Decision != nil && e.Decision.Digest == e.Write.Digest
}

// watch is the one goroutine that can send p.
func (en *Engine) watch(ctx context.Context, e *Effect, p change.Proposal) error {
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
			if sent, err = en.attempt(ctx, next, p); sent != nil {
				return errors.Join(err, en.verify(ctx, sent))
			}
			err = en.turnBack(ctx, next, fault.From(err))
		}
		if err != nil && !pause(ctx, time.Second) { // the store may come back
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// turnBack hands an unsent write back to whoever released it, with the reason.
func (en *Engine) turnBack(ctx context.Context, released *Effect, obstacle *fault.Error) error {
	_, err := en.update(ctx, released.tenant, released.ID, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.Version != released.Version:
			return nil
		case obstacle.Code == preconditionFailed || obstacle.Code == fault.Duplicate:
			return en.finish(tx, e, Denied, string(obstacle.Code), obstacle.Message)
		case e.Approval == Approved:
			e.Approval, e.Asked, e.Decision = ApprovalPending, true, nil
		default:
			e.Asked = false
		}
		e.Obstacle = obstacle
		return errors.Join(tx.Release(e.ID, claimQuery), en.move(tx, e, "not_sent", audit.Fields{"obstacle": obstacle}))
	})
	return err
}

const preconditionFailed fault.Code = "precondition_failed"

// attempt trusts nothing that was checked earlier. It returns an effect only if the write may have left.
func (en *Engine) attempt(ctx context.Context, e *Effect, caught change.Proposal) (*Effect, error) {
	target, op, err := en.operation(e)
	if err != nil {
		return nil, err
	}
	p, sending, err := en.finalise(e, op, caught)
	if err != nil {
		return nil, err
	}
	if op != nil && op.Readback != nil {
		if err := en.takeBaseline(ctx, e, target, op.Readback, sending); err != nil {
			return nil, err
		}
	}
	sender, err := p.Connect(ctx)
	if err != nil {
		return nil, err
	}
	// The monotonic clock starts before the record, so a stalled node cannot send late.
	sendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendWindow)
	defer cancel()
	sending.Deadline = en.now().Add(sendWindow)
	committed, err := en.update(ctx, e.tenant, e.ID, func(tx *store.Tx, now *Effect) error {
		if now.Version != e.Version {
			return store.ErrChanged
		}
		return en.spend(tx, now, op, sending, caught.Change(), p.Change())
	})
	if err != nil {
		sender.Abandon()
		return nil, err
	}
	response, sendErr := sender.Send(sendCtx)
	answered, err := en.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if p.Change().Local && e.State == Committing {
			e.Sent, e.VerifiedBy = SentYes, "person"
			return en.move(tx, e, Verified, nil, Unknown, Verified)
		}
		return en.afterSend(tx, e, response, sendErr)
	})
	if err != nil {
		return committed, err // Recover will move it on
	}
	return answered, nil
}

// finalise applies the approver's edits, and checks the result against the operation once more.
func (en *Engine) finalise(e *Effect, op *policy.Operation, caught change.Proposal) (p change.Proposal, s *Sending, err error) {
	if caught.Change().Digest != e.Write.Digest || e.Approval == ApprovalNone && (op == nil || !op.Unattended()) {
		return nil, nil, fault.New(fault.Conflict, "the write is not the one that was released")
	}
	p, s = caught, &Sending{Params: e.Params}
	if e.Decision != nil && len(e.Decision.Edits) > 0 {
		if p, err = caught.Edit(e.Decision.Edits); err != nil {
			return nil, nil, err
		}
		s.Fields = p.Change().Shown()
	}
	s.Digest = p.Change().Digest
	if op != nil {
		s.Params, err = op.Rebind(caught.Change(), p.Change(), e.Params)
	}
	return p, s, err
}

// takeBaseline reads the source before the send. It takes the query for this
// effect first, or a record that another effect adds could count as ours.
func (en *Engine) takeBaseline(ctx context.Context, e *Effect, target *policy.Target, r *policy.Readback, s *Sending) error {
	query, err := en.Sources.For(target, r, s.Params)
	if err != nil {
		return err
	}
	s.Query = query.String()
	for deadline := time.Now().Add(obstaclePatience); ; {
		if err = en.claimQuery(ctx, e, s.Query); err == nil {
			s.Baseline, err = query.Rows(ctx)
		}
		if err == nil {
			break
		}
		if time.Now().After(deadline) || !pause(ctx, pollInterval) {
			return err
		}
	}
	if err := r.Required(s.Params, s.Baseline); err != nil {
		return fault.New(preconditionFailed, "The precondition %v.", err)
	}
	return nil
}

func (en *Engine) claimQuery(ctx context.Context, e *Effect, query string) error {
	return en.DB.Write(ctx, e.tenant, func(tx *store.Tx) error {
		// An effect that has ended would never release it.
		if version, err := tx.EffectVersion(e.ID); err != nil || version != e.Version {
			return errors.Join(err, store.ErrChanged)
		}
		holder, err := en.claim(tx, e, claimQuery, query)
		if err != nil || holder == e.ID {
			return err
		}
		return fault.New(fault.Conflict, "effect %s is read back from the same records, and is not yet resolved", holder).
			Next("Nothing was sent. Try again once it is verified or reconciled: %s/effects/%s", en.ConsoleURL, holder)
	})
}

// spend is the point of no return.
func (en *Engine) spend(tx *store.Tx, e *Effect, op *policy.Operation, s *Sending, versions ...change.Change) error {
	if err := en.CheckSession(tx, e.SessionID); err != nil {
		return err
	}
	if !en.now().Before(e.Scope.Expires) {
		return fault.New(fault.SessionEnded, "the session's time ran out before the send").Next("Open a new session.")
	}
	for _, c := range versions {
		if op != nil {
			break
		}
		if err := en.claimWrite(tx, e, c); err != nil {
			return err
		}
	}
	e.Sending, e.Sent, e.Obstacle, e.DueAt = s, SentMaybe, nil, s.Deadline.Add(time.Second).UnixMilli()
	if s.Query != "" {
		e.Readback, s.VerifyBy = ReadbackPending, s.Deadline.Add(op.Readback.Patience())
	}
	return en.move(tx, e, "committing", audit.Fields{"sending": s}, Committing)
}

// afterSend records what came back. Whatever it was, the outcome is unknown.
func (en *Engine) afterSend(tx *store.Tx, e *Effect, response change.Response, sendErr error) error {
	if e.Erased() || e.State != Committing && e.State != Unknown {
		return nil
	}
	if sendErr != nil {
		e.Reason, e.Explanation = "no_answer", "The write may have arrived, but no answer came: "+sendErr.Error()
	} else {
		e.Sent, e.Sending.Response, e.Reason, e.Explanation = SentYes, &response, "", ""
		if e.Readback == ReadbackNone {
			e.Explanation = "It was sent and answered. No readback is declared, so it stays unknown until a person says whether it worked."
		}
		if _, op, err := en.operation(e); err == nil && e.Readback == ReadbackPending {
			e.Sending.VerifyBy = en.now().Add(op.Readback.Patience())
		}
	}
	var path []State
	if e.State == Committing {
		path = []State{Unknown}
	}
	e.DueAt = en.now().Add(verifyLease).UnixMilli()
	return en.move(tx, e, "sent", audit.Fields{"response": e.Sending.Response}, path...)
}
