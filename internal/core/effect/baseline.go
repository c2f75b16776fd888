package effect

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
)

// retryTime is how long a busy or failing source is retried before a send.
const retryTime = 3 * time.Second

// baselines reads a declared operation's source before its write is sent.
type baselines struct {
	records *records
	sources readback.Sources
}

func retry(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(retryTime); ; {
		if err := try(); err == nil || time.Now().After(deadline) || !pulse.Sleep(ctx, pollInterval) {
			return err
		}
	}
}

// preview matches a caught write with its operation. If a person is to look at
// it, it also asks the source now, and returns the records as they then see them.
func (b baselines) preview(ctx context.Context, e *Effect, caught Caught) (shown readback.Rows, err error) {
	target, op, err := b.records.operation(b.records.read(ctx, e), e)
	if err == nil {
		err = cmp.Or(op.Match(caught.Change(), e.Params), op.MatchScreen(caught.From, e.Params))
	}
	if err != nil || op.Readback == nil || e.Unattended() {
		return nil, err
	}
	query, err := b.sources.For(target, op.Readback, e.Params)
	if err == nil {
		err = retry(ctx, func() (err error) {
			shown, err = query.Rows(ctx)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return shown, preconditions(op, caught.Change(), e.Params, shown)
}

func preconditions(op *policy.Operation, c change.Change, params policy.Params, before readback.Rows) error {
	if err := op.Readback.Required(params, before); err != nil {
		return fault.New(fault.PreconditionFailed, "the precondition %v", err).Next("Nothing was sent. Look at the record in the system itself.")
	}
	if op.IsAlreadySo(params, before) {
		return policy.ErrAlreadySo
	}
	return op.MatchRevision(c, params, before)
}

// take reads the source before the send. It takes the query for this
// effect first, or a record that another effect adds could count as ours.
func (b baselines) take(ctx context.Context, e *Effect, target *policy.Target, op *policy.Operation, write *held, s *Sending) error {
	query, err := b.sources.For(target, op.Readback, s.Params)
	if err != nil {
		return err
	}
	s.Query, s.Timeout = query.String(), op.Readback.Patience()
	if err := retry(ctx, func() (err error) {
		if err = b.records.claimQuery(ctx, e, s.Query); err == nil {
			s.Baseline, err = query.Rows(ctx)
		}
		return err
	}); err != nil {
		return err
	}
	if err := preconditions(op, write.Change(), s.Params, s.Baseline); err != nil || len(write.shown) == 0 {
		return err
	}
	current := s.Baseline
	if seen, err := b.sources.For(target, op.Readback, e.Params); err != nil {
		return err
	} else if seen.String() != s.Query { // the approver's edit has moved the query
		if current, err = seen.Rows(ctx); err != nil {
			return err
		}
	}
	return unchanged(write.shown, current, op.Readback.Key)
}

// unchanged voids an approval if a record that it rested on has changed or gone. New records are for require to judge.
func unchanged(shown, current readback.Rows, key string) error {
	gone, changed := readback.Compare(current, shown, key)
	if len(gone)+len(changed) == 0 {
		return nil
	}
	// The records were read with the readback's credential, so their values are not the agent's to see.
	return fault.Drifted("the record changed after the write was shown for approval, so the approval is void", fault.Difference{
		Kind: fault.OfRecord, Expected: fmt.Sprintf("%d as shown", len(shown)), Seen: fmt.Sprintf("%d changed and %d gone", len(changed), len(gone)),
	})
}
