package effect

import (
	"context"
	"time"

	"interlock/internal/audit"
	"interlock/internal/policy"
	"interlock/internal/readback"
	"interlock/internal/store"
)

// verifyLease is how long other nodes leave a readback to the node that is running it.
const verifyLease = 15 * time.Second

func (e *Effect) verifying() bool { return e.State == Unknown && e.Readback == ReadbackPending }

// verify repeats the readback until it matches or its time is up.
func (en *Engine) verify(ctx context.Context, e *Effect) error {
	if !e.verifying() {
		return nil
	}
	target, op, err := en.operation(e)
	if err != nil {
		return err
	}
	query, err := en.Sources.For(target, op.Readback, e.Sending.Params)
	if err != nil {
		return err
	}
	for wait := 25 * time.Millisecond; e.verifying(); wait = min(2*wait, 2*time.Second) {
		last := !en.now().Before(e.Sending.VerifyBy)
		after, finding := query.Rows(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		added, changed := readback.Compare(e.Sending.Baseline, after, op.Readback.Key)
		if finding == nil {
			finding = op.Readback.Expected(policy.Evidence{Params: e.Sending.Params, Before: e.Sending.Baseline, After: after, Added: added, Changed: changed})
		}
		e, err = en.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
			if e.verifying() && (finding == nil || last) {
				return en.conclude(tx, e, added, finding)
			}
			_, err := tx.PostponeEffect(e.ID, e.DueAt, en.now().Add(verifyLease).UnixMilli())
			return err
		})
		if err != nil {
			return err
		}
		if e.verifying() && !pause(ctx, min(wait, e.Sending.VerifyBy.Sub(en.now()))) {
			return ctx.Err()
		}
	}
	return nil
}

// conclude ends a readback. Only a finding of nil is a match.
func (en *Engine) conclude(tx *store.Tx, e *Effect, added readback.Rows, finding error) error {
	e.Sending.Added = added
	facts := audit.Fields{"query": e.Sending.Query, "added": added}
	if finding != nil {
		e.Readback, e.Reason, e.Explanation = Mismatched, "readback_mismatch", "The readback did not confirm it: "+finding.Error()+"."
		return en.move(tx, e, Escalated, facts, Escalated)
	}
	e.Readback, e.VerifiedBy, e.Sent, e.Reason, e.Explanation = Matched, "readback", SentYes, "", ""
	return en.move(tx, e, Verified, facts, Verified)
}
