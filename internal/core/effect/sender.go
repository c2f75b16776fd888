package effect

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/claim"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// The sender owns this node's held writes. Each has one goroutine, which waits until the write is released and alone can send it.
type sender struct {
	records   *records
	sessions  *registry.Sessions
	tables    *approval.Tables
	approvals approval.Writes
	baselines baselines
	verifier  *Verifier
	work      *background.Group

	mu   sync.Mutex
	held map[string]*held // by Write.ID
}

// A held is a write that waits in memory.
type held struct {
	change.Proposal
	session  string
	shown    readback.Rows // its records at the source, when a person was first shown it
	follower Follower
}

func (s *sender) hold(e *Effect, write *held) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[e.Write.ID] = write
	s.work.Go("sending", func(ctx context.Context) error {
		defer s.drop(e.Write.ID)
		return s.watch(ctx, e, write)
	})
}

// drop tells the interface that a write will not be sent, unless it has been.
func (s *sender) drop(id string) {
	s.dropIf(func(key string, _ *held) bool { return key == id })
}

func (s *sender) dropAll(session string) {
	s.dropIf(func(_ string, write *held) bool { return write.session == session })
}

// dropIf drops with the lock held, so that a write is gone by the time that any caller returns.
func (s *sender) dropIf(selects func(string, *held) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, write := range s.held {
		if selects(id, write) {
			write.Drop()
			delete(s.held, id)
		}
	}
}

// released reports whether all who must agree to the send have done so.
func (e *Effect) released() bool {
	if e.State != api.Staged {
		return false
	}
	if e.Unattended() {
		return e.Committed
	}
	return e.Approval == api.Approved && e.Decision != nil && e.Decision.Digest == e.Write.Digest
}

// watch returns once the write has been sent, or never can be.
func (s *sender) watch(ctx context.Context, e *Effect, write *held) error {
	isOurs := func(now *Effect) bool {
		return now.State == api.Staged && now.Write != nil && now.Write.ID == e.Write.ID
	}
	for {
		now, err := s.records.await(ctx, e, time.Hour, func(now *Effect) bool { return !isOurs(now) || now.released() })
		if err == nil && !isOurs(now) {
			return nil
		}
		if err == nil && now.released() {
			var left bool
			if left, err = s.release(ctx, now, write); left {
				return err
			}
			err = s.turnBack(ctx, now, fault.From(err))
		}
		if err != nil && !pulse.Sleep(ctx, time.Second) { // the store may come back
			return err
		}
	}
}

// release sends what a person has let go, and reports whether it may have left.
func (s *sender) release(ctx context.Context, e *Effect, write *held) (left bool, err error) {
	var sent *Effect
	var reread Reread
	err = background.Recover(func() (err error) {
		if e.AsRead {
			left, err = s.pass(ctx, e, write)
		} else if err = s.awaitTurn(ctx, e); err == nil {
			sent, err = s.attempt(ctx, e, write, &reread)
		}
		return err
	})
	if reread != nil {
		defer reread.Close()
	}
	switch {
	case sent == nil:
		return left, err
	case reread != nil:
		return true, errors.Join(err, s.verifier.reread(ctx, sent, reread))
	}
	return true, errors.Join(err, s.verifier.begin(ctx, sent))
}

// awaitTurn keeps the order of writes that were approved together. It fails unless the one before went through.
func (s *sender) awaitTurn(ctx context.Context, e *Effect) error {
	//without:order return nil
	if e.Unattended() {
		return nil
	}
	tx := s.records.read(ctx, e)
	id, err := s.approvals.Check(tx, e.ApprovalID, approval.Write{Effect: e.ID, Digest: e.Write.Digest})
	if id == "" {
		return err
	}
	previous, err := s.records.load(tx, id)
	if err == nil {
		previous, err = s.records.await(ctx, previous, policy.MaxLifetime, func(p *Effect) bool { return !p.onItsWay(e.ApprovalID) })
	}
	if err != nil {
		return err
	}
	failed := previous.ApprovalID != e.ApprovalID || previous.Sent != api.SentYes || change.Failed(previous.Sending.Response)
	// A replay is matched against the app as it is then, so only the writes of one press depend on each other.
	if failed && (e.State != api.Queued && !previous.WasQueued() || e.SameAct(previous)) {
		return fault.New(fault.Conflict, "effect %s was approved to go before it, and did not go through", id).Next("Nothing more was sent. Look at that effect, then approve this one again or reject it.")
	}
	if version, err := tx.EffectVersion(e.ID); err != nil || version != e.Version { // as when it has gained a twin meanwhile
		return cmp.Or(err, store.ErrChanged)
	}
	return nil
}

// turnBack hands an unsent write back to whoever released it, with the reason, or denies it if it can never be sent.
func (s *sender) turnBack(ctx context.Context, released *Effect, obstacle *fault.Error) error {
	_, err := s.records.update(ctx, released.tenant, released.ID, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.Version != released.Version:
			return nil
		case IsFinal(obstacle):
			return s.records.deny(tx, e, obstacle)
		}
		return s.records.giveBack(tx, e, obstacle)
	})
	return err
}

// giveBack undoes a write's release.
func (r *records) giveBack(tx *store.Tx, e *Effect, obstacle *fault.Error) error {
	if e.State == api.Queued && e.Unattended() { // there is no one to give it back to
		return r.deny(tx, e, obstacle)
	}
	if e.State == api.Queued && e.Decision != nil {
		e.Replay.Edits = e.Decision.Edits
	}
	if e.Unattended() {
		e.Committed = false
	} else {
		e.Approval, e.Committed, e.ApprovalID, e.Decision, e.AsRead = api.ApprovalPending, true, "", nil, false
	}
	if e.Obstacle = obstacle; e.Write.Twin != nil && obstacle.Message == e.Write.warning() {
		e.Write.Twin.Unseen = false
	}
	if e.State == api.Queued { // its approver may have left
		e.Replay.Tries = 0
		r.alert(tx, e, "approval", "was not sent, and is waiting for approval again")
	}
	if err := tx.Release(e.ID, claim.Query); err != nil {
		return err
	}
	return r.move(tx, e, Event{Name: "not_sent", Obstacle: obstacle})
}
