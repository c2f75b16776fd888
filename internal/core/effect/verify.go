package effect

import (
	"cmp"
	"context"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/background"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// verifyLease is how long a readback may be late before Recovery queues it afresh.
const verifyLease = 15 * time.Second

// A Verifier reads sent writes back from their source, until they match or their time is up.
type Verifier struct {
	records *records
	sources readback.Sources
	work    *background.Group
	jobs    *Jobs

	rechecking sync.Mutex
}

func (e *Effect) verifying() bool {
	return e.State == api.Unknown && e.Readback == api.ReadbackPending && !e.Erased()
}

// operation fails on a node that cannot read the effect back: it lacks the policy, or is outside the tenant's region.
func (v *Verifier) operation(tx *store.Tx, e *Effect) (*policy.Target, *policy.Operation, error) {
	if err := v.records.db.CheckRegion(tx); err != nil {
		return nil, nil, err
	}
	return v.records.operation(tx, e)
}

// begin runs the first readback at once, and leaves any more to the queue.
func (v *Verifier) begin(ctx context.Context, e *Effect) error {
	if again, err := v.readBack(ctx, e); err == nil && again == 0 {
		return nil
	}
	return v.records.db.Write(ctx, e.tenant, func(tx *store.Tx) error { return v.jobs.queue.Load().AddReadback(tx, e.ID) })
}

// requeue queues an overdue readback afresh, and reports whether this node could.
func (v *Verifier) requeue(tx *store.Tx, e *Effect) (bool, error) {
	queue := v.jobs.queue.Load()
	if _, _, err := v.operation(tx, e); err != nil || queue == nil {
		return false, nil //nolint:nilerr // another node may be able to
	}
	if err := tx.PostponeEffect(e.ID, v.records.now().Add(verifyLease).UnixMilli()); err != nil {
		return false, err
	}
	return true, queue.AddReadback(tx, e.ID)
}

func (v *Verifier) job(ctx context.Context, ref store.Ref) (again time.Duration, err error) {
	tx := v.records.db.Read(ctx, ref.Tenant)
	e, err := v.records.load(tx, ref.ID)
	if err != nil {
		return 0, err
	}
	if _, _, err := v.operation(tx, e); err != nil && e.verifying() {
		return time.Second, nil // another node may have its policy, and be in its region
	}
	return v.readBack(ctx, e)
}

// readBack asks the source once. It returns when to ask again, or 0 if the effect needs no more.
func (v *Verifier) readBack(ctx context.Context, e *Effect) (again time.Duration, err error) {
	if !e.verifying() {
		return 0, nil
	}
	r := v.records
	last := !r.now().Before(e.Sending.VerifyBy)
	found, mismatch := v.examine(ctx, e)
	if err := cmp.Or(ctx.Err(), v.work.Err()); err != nil {
		return 0, err
	}
	_, err = r.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if !e.verifying() {
			return nil
		}
		if mismatch == nil || last {
			return v.conclude(tx, e, found, mismatch)
		}
		sinceSend := r.now().Sub(e.Sending.Deadline.Add(-sendWindow))
		again = max(time.Millisecond, min(sinceSend/4, time.Minute, e.Sending.VerifyBy.Sub(r.now())))
		return tx.PostponeEffect(e.ID, r.now().Add(again+verifyLease).UnixMilli())
	})
	return again, err
}

// examine reads the source. Any error is a mismatch.
func (v *Verifier) examine(ctx context.Context, e *Effect) (found policy.Evidence, mismatch error) {
	//without:readback return found, nil
	ctx, end := telemetry.Span(ctx, "readback", "effect", e.ID)
	defer func() { end(mismatch) }()
	target, op, err := v.operation(v.records.read(ctx, e), e)
	if err != nil {
		return found, err
	}
	if check := e.Sending.Check; check != nil {
		found.Changed, mismatch = v.sources.Checks[check.Kind](ctx, *check)
		return found, mismatch
	}
	found = policy.Evidence{Params: e.Sending.Params, Before: e.Sending.Baseline}
	query, err := v.sources.For(target, op.Readback, found.Params)
	if err == nil {
		found.After, err = query.Rows(ctx)
	}
	if err == nil {
		err = readback.Slid(op.Readback.Records, found.Before, found.After, op.Readback.Key)
	}
	if err != nil {
		return found, err
	}
	found.Added, found.Changed = readback.Compare(found.Before, found.After, op.Readback.Key)
	return found, op.Readback.Expected(found)
}

func (v *Verifier) conclude(tx *store.Tx, e *Effect, found policy.Evidence, mismatch error) error {
	e.Sending.Added, e.Sending.Changed = found.Added, found.Changed
	state := api.Verified
	if mismatch == nil {
		e.Readback, e.VerifiedBy, e.Sent, e.Reason, e.Explanation = api.Matched, "readback", api.SentYes, "", ""
		if _, op, _ := v.operation(tx, e); op != nil { // examine has just used it
			e.Sending.Returned = op.Returned(found)
		}
	} else {
		state, e.Readback, e.Reason, e.Explanation = api.Escalated, api.Mismatched, "readback_mismatch", "The readback did not confirm it: "+mismatch.Error()+"."
		v.records.alert(tx, e, "reconciliation", "was sent but not confirmed, and needs checking")
	}
	return v.records.move(tx, e, Event{Name: state, Query: e.Sending.Query, Added: found.Added, Changed: found.Changed}, state)
}

// Recheck records what the source says now of a session's settled effects, in the background. It changes none of them.
func (v *Verifier) Recheck(tx *store.Tx, session string) error {
	return v.records.each(tx, store.EffectFilter{Session: session, States: []string{api.Verified, api.Escalated}}, func(e *Effect) error {
		if e.Sending != nil && e.Sending.Query != "" {
			tx.AfterCommit(func() {
				v.work.Go("an incident's readback", func(ctx context.Context) error { return v.recheck(ctx, e) })
			})
		}
		return nil
	})
}

func (v *Verifier) recheck(ctx context.Context, e *Effect) error {
	v.rechecking.Lock() // a page readback starts a browser
	defer v.rechecking.Unlock()
	found, mismatch := v.examine(ctx, e)
	record := Event{Name: "rechecked", Effect: e.ID, Matches: new(mismatch == nil), Added: found.Added, Changed: found.Changed}
	if mismatch != nil {
		record.Detail = mismatch.Error()
	}
	_, err := v.records.update(ctx, e.tenant, e.ID, func(tx *store.Tx, now *Effect) (err error) {
		if !now.Erased() {
			_, err = v.records.log.Append(tx, audit.Entry{Session: e.SessionID, Content: record})
		}
		return err
	})
	return err
}
