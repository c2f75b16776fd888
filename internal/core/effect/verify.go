package effect

import (
	"cmp"
	"context"
	"time"

	"interlock/internal/gate/readback"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const (
	// verifyLease is how long a readback may be late before the sweep queues it afresh.
	verifyLease = 15 * time.Second
	// adoptionGrace is how long an overdue readback waits for a node that can make it.
	adoptionGrace = 5 * time.Minute
)

func (e *Effect) verifying() bool {
	return e.State == Unknown && e.Readback == ReadbackPending && !e.Erased()
}

// readable is operation for a readback, which only a node in the tenant's region may make.
func (en *Engine) readable(tx *store.Tx, e *Effect) (*policy.Target, *policy.Operation, error) {
	if err := en.DB.CheckRegion(tx); err != nil {
		return nil, nil, err
	}
	return en.operation(tx, e)
}

// verify runs the first readback at once, and leaves any more to the queue.
func (en *Engine) verify(ctx context.Context, e *Effect) error {
	if again, err := en.readBack(ctx, e); err == nil && again == 0 {
		return nil
	}
	return en.DB.Write(ctx, e.tenant, func(tx *store.Tx) error { return en.queue.Load().Add(tx, e.ID) })
}

// readBackJob is the queue's job.
func (en *Engine) readBackJob(ctx context.Context, ref store.Ref) (again time.Duration, err error) {
	e, err := en.load(en.DB.Read(ctx, ref.Tenant), ref.ID)
	if err != nil {
		return 0, err
	}
	if _, _, err := en.readable(en.read(ctx, e), e); err != nil && e.verifying() {
		return time.Second, nil // another node may have its policy, and be in its region
	}
	return en.readBack(ctx, e)
}

// readBack asks the source once. It returns when to ask again, or 0 if the effect needs no more.
func (en *Engine) readBack(ctx context.Context, e *Effect) (again time.Duration, err error) {
	if !e.verifying() {
		return 0, nil
	}
	s := e.Sending
	last := !en.now().Before(s.VerifyBy)
	evidence, finding := en.examine(ctx, e)
	if err := cmp.Or(ctx.Err(), en.life.Err()); err != nil {
		return 0, err
	}
	escalated := false
	_, err = en.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if !e.verifying() {
			return nil
		}
		if finding == nil || last {
			e.Sending.Added, e.Sending.Changed = evidence.Added, evidence.Changed
			escalated = finding != nil
			return en.conclude(tx, e, finding)
		}
		sinceSend := en.now().Sub(s.Deadline.Add(-sendWindow))
		again = max(time.Millisecond, min(sinceSend/4, time.Minute, e.Sending.VerifyBy.Sub(en.now())))
		return tx.PostponeEffect(e.ID, en.now().Add(again+verifyLease).UnixMilli())
	})
	if err == nil && escalated {
		en.tellOf(e, "reconciliation", "was sent but not confirmed, and needs checking")
	}
	return again, err
}

// examine reads the source. Only a finding of nil is a match.
func (en *Engine) examine(ctx context.Context, e *Effect) (evidence policy.Evidence, finding error) {
	ctx, end := telemetry.Span(ctx, "readback", "effect", e.ID)
	defer func() { end(finding) }()
	target, op, err := en.readable(en.read(ctx, e), e)
	if err != nil {
		return evidence, err
	}
	if w := e.Sending.Witness; w != nil {
		evidence.Changed, finding = en.Sources.Witnesses[w.Kind](ctx, *w)
		return evidence, finding
	}
	evidence = policy.Evidence{Params: e.Sending.Params, Before: e.Sending.Baseline}
	query, err := en.Sources.For(target, op.Readback, evidence.Params)
	if err == nil {
		evidence.After, err = query.Rows(ctx)
	}
	if err == nil {
		err = readback.Slid(op.Readback.Records, evidence.Before, evidence.After, op.Readback.Key)
	}
	if err != nil {
		return evidence, err
	}
	evidence.Added, evidence.Changed = readback.Compare(evidence.Before, evidence.After, op.Readback.Key)
	return evidence, op.Readback.Expected(evidence)
}

// conclude ends a readback.
func (en *Engine) conclude(tx *store.Tx, e *Effect, finding error) error {
	facts := audit.Fields{"query": e.Sending.Query, "added": e.Sending.Added, "changed": e.Sending.Changed}
	if finding != nil {
		e.Readback, e.Reason, e.Explanation = Mismatched, "readback_mismatch", "The readback did not confirm it: "+finding.Error()+"."
		return en.move(tx, e, Escalated, facts, Escalated)
	}
	e.Readback, e.VerifiedBy, e.Sent, e.Reason, e.Explanation = Matched, "readback", SentYes, "", ""
	return en.move(tx, e, Verified, facts, Verified)
}
