package effect

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const (
	// sendWindow is how long after "committing" a write may still be leaving.
	sendWindow = 30 * time.Second
	// witnessPatience is short, since what a witness tells of is done by the time that it is answered.
	witnessPatience = 2 * time.Second
)

// attempt trusts nothing that was checked earlier. It returns an effect only if the write may have left.
func (en *Engine) attempt(ctx context.Context, e *Effect, caught Caught) (*Effect, error) {
	target, op, err := en.operation(en.read(ctx, e), e)
	if err != nil {
		return nil, err
	}
	// Asked here as well as at the point of no return, so that not even a connection is opened in vain.
	if err := en.Authority.Permit(en.read(ctx, e), e.Scope, e.need()); err != nil {
		return nil, err
	}
	p, sending, err := en.finalise(e, op, caught.Proposal)
	if err == nil && !p.Change().Local {
		if _, refusal := target.For(e.Scope.Who(), e.Scope.Level).Forbids(p.Change(), true); refusal != nil {
			err = refusal
		}
	}
	if err != nil {
		return nil, err
	}
	if op != nil && op.Readback != nil {
		if err := en.takeBaseline(ctx, e, target, op, caught, sending); err != nil {
			return nil, err
		}
	}
	if w := p.Change().Witness; w != nil {
		sending.Witness, sending.Query, sending.Patience = w, w.Source, witnessPatience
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
	_, end := telemetry.Span(ctx, "send", "effect", e.ID)
	response, sendErr := en.send(sendCtx, committed, sender)
	end(sendErr)
	answered, err := en.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if p.Change().Local && e.State == Committing {
			e.Sent, e.VerifiedBy = SentYes, "person"
			return en.move(tx, e, Verified, nil, Unknown, Verified)
		}
		return en.afterSend(tx, e, response, sendErr)
	})
	if err != nil {
		return committed, err // the sweep will move it on
	}
	return answered, nil
}

// send waits for an answer that may come long after the deadline, and shows meanwhile that the effect's node still lives.
func (en *Engine) send(ctx context.Context, e *Effect, sender change.Sender) (response change.Response, err error) {
	waiting, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer stop()
	renewing.Go(func() {
		for wait := sendWindow - verifyLease/3; pulse.Sleep(waiting, wait); wait = verifyLease / 3 {
			en.logFailure("waiting for an answer", en.DB.Write(waiting, e.tenant, func(tx *store.Tx) error {
				return tx.PostponeEffect(e.ID, en.now().Add(verifyLease).UnixMilli())
			}))
		}
	})
	err = recovered(func() (err error) {
		response, err = sender.Send(ctx)
		return err
	})
	return response, err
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

// spend is the point of no return.
func (en *Engine) spend(tx *store.Tx, e *Effect, op *policy.Operation, s *Sending, versions ...change.Change) error {
	checkSession := en.CheckSession
	if e.Unwatched() { // a person who approves has the last word, paused or not
		checkSession = en.CheckActive
	}
	if err := checkSession(tx, e.SessionID); err != nil {
		return err
	}
	if !en.now().Before(e.Scope.Expires) {
		return fault.New(fault.SessionEnded, "the session's time ran out before the send").Next("Open a new session.")
	}
	if err := en.checkAuthority(tx, e, s); err != nil {
		return err
	}
	if op == nil { // an operation has its id instead
		for _, c := range versions {
			if err := en.claimWrite(tx, e, c); err != nil {
				return err
			}
		}
	}
	err := checkTwinSeen(e)
	if err != nil {
		return err
	}
	if s.Fields, s.Whole, err = en.storeFields(tx, e.SessionID, s.Fields); err != nil {
		return err
	}
	e.Sending, e.Sent, e.Obstacle, e.DueAt = s, SentMaybe, nil, s.Deadline.Add(time.Second).UnixMilli()
	if s.Query != "" {
		e.Readback, s.VerifyBy = ReadbackPending, s.Deadline.Add(s.Patience)
	}
	if mayHaveTwin(e, versions[0]) {
		if err := en.flagTwins(tx, e, versions); err != nil {
			return err
		}
	}
	recorded := *s
	recorded.Witness = nil // the record of its staging has the change already
	return en.move(tx, e, "committing", audit.Fields{"sending": recorded}, Committing)
}

// need is what sending the effect takes.
func (e *Effect) need() authority.Need {
	need := authority.Need{Write: true, Operation: &e.Operation}
	if e.Write != nil {
		need.Address = e.Write.Origin
	}
	if e.Decision != nil {
		need.Approver, need.ApprovedAt = &e.Decision.By, e.Decision.madeAt()
	}
	return need
}

// checkAuthority asks again about all that the effect rests on.
func (en *Engine) checkAuthority(tx *store.Tx, e *Effect, s *Sending) error {
	if err := en.Authority.Permit(tx, e.Scope, e.need()); err != nil {
		return err
	}
	if e.Ahead != "" {
		table, err := en.approvedAhead(tx, e.Scope, e.Operation, Row{e.OperationID, s.Params})
		if err != nil {
			return err
		}
		if table == nil {
			return fault.New(fault.ApprovalLapsed, "the approval in table %s has been withdrawn, or has expired", e.Ahead)
		}
	}
	if e.Compensates == "" {
		return nil
	}
	original, err := en.load(tx, e.Compensates)
	if err != nil {
		return err
	}
	return en.checkUndoes(original, e.Scope, s.Params)
}

// afterSend records what came back. Whatever it was, the outcome is unknown.
func (en *Engine) afterSend(tx *store.Tx, e *Effect, response change.Response, sendErr error) error {
	if e.Erased() || e.State != Committing && e.State != Unknown {
		return nil
	}
	if errors.Is(sendErr, change.ErrNotSent) && e.State == Committing {
		e.Sent, e.Readback, e.Sending, e.Reason = SentNo, ReadbackNone, nil, "not_sent"
		e.Explanation = "Nothing was sent: " + strings.Split(sendErr.Error(), "\n")[0]
		if err := tx.Release(e.ID, claimSent); err != nil {
			return err
		}
		return en.move(tx, e, "not_sent", nil, Unknown, Denied)
	}
	if sendErr != nil {
		e.Reason, e.Explanation = "no_answer", "The write may have arrived, but no answer came: "+sendErr.Error()
	} else {
		e.Sent, e.Reason, e.Explanation = SentYes, "", ""
		if response.Status != 0 {
			e.Sending.Response = &response
		}
		if e.Readback == ReadbackNone {
			e.Explanation = "It was sent. No readback is declared, so it stays unknown until a person says whether it worked."
		}
		if e.Readback == ReadbackPending {
			e.Sending.VerifyBy, e.Explanation = en.now().Add(e.Sending.Patience), "It was sent, and is being read back."
		}
	}
	var path []State
	if e.State == Committing {
		path = []State{Unknown}
	}
	e.DueAt = en.now().Add(verifyLease).UnixMilli()
	return en.move(tx, e, "sent", audit.Fields{"response": e.Sending.Response}, path...)
}
