package effect

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/approval"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

const (
	// sendWindow is how long after "committing" a write may still be leaving.
	sendWindow = 30 * time.Second
	// checkTimeout is short, since a write that carries its own check is done by the time that it is answered.
	checkTimeout = 2 * time.Second
)

// attempt sends a released write, and trusts nothing that was checked earlier. It returns an effect only if the write may have left.
// If it begins a reread, it sets that.
func (s *sender) attempt(ctx context.Context, e *Effect, write *held, reread *Reread) (*Effect, error) {
	final, sending, err := s.prepareToSend(ctx, e, write)
	if err != nil {
		return nil, err
	}
	if write.follower != nil {
		edits := cmp.Or(e.Decision, &approval.Decision{}).Edits
		if e.IsCall() { // its steps have entered them
			edits = nil
		}
		if len(edits) > 0 || e.IsCall() {
			sending.Changes = write.follower.Changes(edits)
		}
		if sending.Query == "" {
			*reread = write.follower.BeginReread(ctx, edits)
			sending.Rereads = *reread != nil
		}
	}
	connection, err := final.Connect(ctx)
	if err != nil {
		return nil, err
	}
	// The monotonic clock starts before the record, so a stalled node cannot send late.
	sendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendWindow)
	defer cancel()
	sending.Deadline = s.records.now().Add(sendWindow)
	committing, err := s.records.update(ctx, e.tenant, e.ID, func(tx *store.Tx, now *Effect) error {
		if now.Version != e.Version {
			return store.ErrChanged
		}
		return s.markCommitting(tx, now, sending, write.Change(), final.Change())
	})
	if err != nil {
		connection.Abandon()
		return nil, err
	}
	_, end := telemetry.Span(ctx, "send", "effect", e.ID)
	response, sendErr := s.send(sendCtx, committing, connection)
	end(sendErr)
	answered, err := s.records.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error { return s.markSent(tx, e, response, sendErr) })
	if err != nil {
		return committing, err // Recovery will move it on
	}
	return answered, nil
}

// prepareToSend applies the approver's edits, checks the result against the policy, and reads the source as it is before the send.
func (s *sender) prepareToSend(ctx context.Context, e *Effect, write *held) (final change.Proposal, sending *Sending, err error) {
	tx := s.records.read(ctx, e)
	target, op, err := s.records.operation(tx, e)
	if err != nil {
		return nil, nil, err
	}
	// markCommitting asks again. This only saves opening a connection in vain.
	if err := s.records.authority.Permit(tx, e.Scope, e.Need()); err != nil {
		return nil, nil, err
	}
	if final, sending, err = applyEdits(e, op, write.Proposal); err != nil {
		return nil, nil, err
	}
	c := final.Change()
	sending.MustShow = op != nil && op.Reread != nil
	if c.Kind.Verified() != change.ByApproval { // or nothing reaches the target
		if _, refusal := target.For(e.Scope.Who(), e.Scope.Level).Forbids(c, true); refusal != nil {
			return nil, nil, refusal
		}
	}
	switch {
	case c.Kind.Verified() == change.ByCheck:
		sending.Check, sending.Query, sending.Timeout = c.Check, c.Check.Source, checkTimeout
	case op != nil && op.Readback != nil:
		err = s.baselines.take(ctx, e, target, op, write, sending)
	}
	return final, sending, err
}

// applyEdits returns the write as it will be sent, and matches that against the operation once more.
func applyEdits(e *Effect, op *policy.Operation, caught change.Proposal) (final change.Proposal, s *Sending, err error) {
	if e.IsCall() {
		s, err = sendingOfCall(e, op, caught.Change())
		return caught, s, err
	}
	replayed := e.State == api.Queued && e.Replay.Check == nil
	same := caught.Change().Digest == e.Write.Digest || replayed && e.Replay.Match.Covers(caught.Change())
	//without:replay-match same = true
	if !same || e.Approval == api.ApprovalNone && (op == nil || !op.Unattended()) {
		return nil, nil, fault.New(fault.Conflict, "the write is not the one that was released")
	}
	if final, s = caught, (&Sending{Params: e.Params}); replayed {
		s.Replayed = caught.Change().Digest
	}
	if e.Decision != nil && len(e.Decision.Edits) > 0 {
		if final, err = caught.Edit(e.Decision.Edits); err != nil {
			return nil, nil, err
		}
		s.Fields = final.Change().Shown()
	}
	s.Digest = final.Change().Digest
	if op != nil {
		s.Params, err = op.Rebind(caught.Change(), final.Change(), e.Params)
	}
	return final, s, err
}

// markCommitting checks authority again and stores "committing". After that the write is never retried.
// Versions are the write as it was caught, and as it will be sent.
func (s *sender) markCommitting(tx *store.Tx, e *Effect, sending *Sending, versions ...change.Change) (err error) {
	r := s.records
	if err := s.checkAuthority(tx, e, sending); err != nil {
		return err
	}
	if err := r.checkNotQueued(tx, e); err != nil {
		return err
	}
	if e.Operation == "" { // an operation has its id instead
		for _, c := range versions {
			if err := r.claimWrite(tx, e, c); err != nil {
				return err
			}
			if c.Kind == change.Request {
				if err := r.authority.Shapes().NoteWrite(tx, e.Scope.Target, shape.Of(c)); err != nil {
					return err
				}
			}
		}
	}
	if err := checkTwinSeen(e); err != nil {
		return err
	}
	if sending.Fields, sending.Whole, err = r.storeFields(tx, e.SessionID, sending.Fields); err != nil {
		return err
	}
	e.Sending, e.Sent, e.Obstacle, e.DueAt = sending, api.SentMaybe, nil, sending.Deadline.Add(time.Second).UnixMilli()
	if sending.Query != "" || sending.Rereads {
		e.Readback, sending.VerifyBy = api.ReadbackPending, sending.Deadline.Add(sending.Timeout)
	}
	if err := r.flagTwins(tx, e, versions); err != nil {
		return err
	}
	logged := *sending
	logged.Check = nil // the record of its staging has the change already
	return r.move(tx, e, Event{Name: "committing", Sending: &logged}, api.Committing)
}

// checkAuthority asks again about all that the effect rests on: its session, keys, switches, policy, approval and what it undoes.
func (s *sender) checkAuthority(tx *store.Tx, e *Effect, sending *Sending) error {
	r := s.records
	if err := s.sessions.CheckIn(tx, e.sendingSession(), e.sessionMust()); err != nil {
		return err
	}
	if !r.now().Before(e.Scope.Expires) {
		return fault.New(fault.SessionEnded, "the session's time ran out before the send").Next("Open a new session.")
	}
	if err := r.authority.Permit(tx, e.Scope, e.Need()); err != nil {
		return err
	}
	if err := s.checkApproval(tx, e, sending); err != nil || e.Compensates == "" {
		return err
	}
	original, err := r.load(tx, e.Compensates)
	if err != nil {
		return err
	}
	return r.checkUndoes(original, e.Scope, sending.Params)
}

func (s *sender) checkApproval(tx *store.Tx, e *Effect, sending *Sending) error {
	_, op, err := s.records.operation(tx, e) // a saved one may have been withdrawn
	if err != nil {
		return err
	}
	if e.TableID != "" {
		table, err := s.tables.Covering(tx, e.Scope, op, api.Row{ID: e.OperationID, Params: sending.Params})
		if err == nil && table == nil {
			return fault.New(fault.ApprovalLapsed, "the approval in table %s has been withdrawn, or has expired", e.TableID)
		}
		return err
	}
	if e.Unattended() {
		return nil
	}
	_, err = s.approvals.Check(tx, e.ApprovalID, approval.Write{Effect: e.ID, Digest: e.Write.Digest})
	return err
}

// send waits for an answer that may come long after the deadline, and shows meanwhile that the effect's node still lives.
func (s *sender) send(ctx context.Context, e *Effect, connection change.Sender) (response change.Response, err error) {
	waiting, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer stop()
	renewing.Go(func() {
		for wait := sendWindow - verifyLease/3; pulse.Sleep(waiting, wait); wait = verifyLease / 3 {
			if err := s.records.db.Write(waiting, e.tenant, func(tx *store.Tx) error {
				return tx.PostponeEffect(e.ID, s.records.now().Add(verifyLease).UnixMilli())
			}); err != nil {
				slog.Warn("waiting for an answer failed", "error", err)
			}
		}
	})
	err = background.Recover(func() (err error) {
		response, err = connection.Send(ctx)
		return err
	})
	return response, err
}

// markSent records what came back. An answer proves nothing, so the effect becomes unknown.
func (s *sender) markSent(tx *store.Tx, e *Effect, response change.Response, sendErr error) error {
	r := s.records
	switch {
	case e.Erased() || e.State != api.Committing && e.State != api.Unknown:
		return nil
	case e.State == api.Committing && e.Write.Kind.Verified() == change.ByApproval:
		e.Sent, e.VerifiedBy = api.SentYes, "person"
		return r.move(tx, e, Event{Name: api.Verified}, api.Unknown, api.Verified)
	case e.State == api.Committing && errors.Is(sendErr, change.ErrNotSent):
		e.Sent, e.Readback, e.Sending, e.Reason = api.SentNo, api.ReadbackNone, nil, "not_sent"
		e.Explanation = "Nothing was sent: " + strings.Split(sendErr.Error(), "\n")[0]
		if err := tx.Release(e.ID, claim.Sent); err != nil {
			return err
		}
		return r.move(tx, e, Event{Name: "not_sent"}, api.Unknown, api.Denied)
	case sendErr != nil:
		e.Reason, e.Explanation = "no_answer", "The write may have arrived, but no answer came: "+sendErr.Error()
	default:
		e.Sent = api.SentYes
		if response != (change.Response{}) {
			e.Sending.Response = &response
		}
		e.Reason, e.Explanation = unconfirmed(e.Sending)
		if e.Readback == api.ReadbackPending {
			e.Sending.VerifyBy, e.Reason, e.Explanation = r.now().Add(e.Sending.Timeout), "", "It was sent, and is being read back."
		}
	}
	var path []string
	if e.State == api.Committing {
		path = []string{api.Unknown}
	}
	if e.DueAt = r.now().Add(verifyLease).UnixMilli(); e.Sending.Rereads {
		e.DueAt += rereadTimeout.Milliseconds()
	}
	return r.move(tx, e, Event{Name: "sent", Response: e.Sending.Response}, path...)
}
