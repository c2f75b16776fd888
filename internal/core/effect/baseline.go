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

// obstaclePatience is how long a busy or failing source is retried before a send.
const obstaclePatience = 3 * time.Second

func retry(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(obstaclePatience); ; {
		if err := try(); err == nil || time.Now().After(deadline) || !pulse.Sleep(ctx, pollInterval) {
			return err
		}
	}
}

// vet matches a caught write with its operation. If a person is to look at
// it, it also asks the source now, and returns the records as they then see them.
func (en *Engine) vet(ctx context.Context, e *Effect, caught Caught) (looked readback.Rows, err error) {
	target, op, err := en.operation(en.read(ctx, e), e)
	if err == nil {
		err = cmp.Or(op.Match(caught.Change(), e.Params), op.MatchScreen(caught.From, e.Params))
	}
	if err != nil || op.Readback == nil || e.Unwatched() {
		return nil, err
	}
	query, err := en.Sources.For(target, op.Readback, e.Params)
	if err == nil {
		err = retry(ctx, func() (err error) {
			looked, err = query.Rows(ctx)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return looked, preconditions(op, caught.Change(), e.Params, looked)
}

func preconditions(op *policy.Operation, c change.Change, params policy.Params, before readback.Rows) error {
	if err := op.Readback.Required(params, before); err != nil {
		return fault.New(fault.PreconditionFailed, "the precondition %v", err).Next("Nothing was sent. Look at the record in the system itself.")
	}
	return op.MatchRevision(c, params, before)
}

// takeBaseline reads the source before the send. It takes the query for this
// effect first, or a record that another effect adds could count as ours.
func (en *Engine) takeBaseline(ctx context.Context, e *Effect, target *policy.Target, op *policy.Operation, caught Caught, s *Sending) error {
	query, err := en.Sources.For(target, op.Readback, s.Params)
	if err != nil {
		return err
	}
	s.Query, s.Patience = query.String(), op.Readback.Patience()
	if err := retry(ctx, func() (err error) {
		if err = en.claimQuery(ctx, e, s.Query); err == nil {
			s.Baseline, err = query.Rows(ctx)
		}
		return err
	}); err != nil {
		return err
	}
	if err := preconditions(op, caught.Change(), s.Params, s.Baseline); err != nil || len(caught.looked) == 0 {
		return err
	}
	current := s.Baseline
	if seen, err := en.Sources.For(target, op.Readback, e.Params); err != nil {
		return err
	} else if seen.String() != s.Query { // the approver's edit has moved the query
		if current, err = seen.Rows(ctx); err != nil {
			return err
		}
	}
	return unchanged(caught.looked, current, op.Readback.Key)
}

// unchanged voids an approval if a record that it rested on has changed or gone. New records are for require to judge.
func unchanged(looked, current readback.Rows, key string) error {
	gone, changed := readback.Compare(current, looked, key)
	if len(gone)+len(changed) == 0 {
		return nil
	}
	// The records were read with the readback's credential, so their values are not the agent's to see.
	return fault.Drifted("the record changed after the write was shown for approval, so the approval is void", fault.Difference{
		Kind: fault.OfRecord, Expected: fmt.Sprintf("%d as shown", len(looked)), Seen: fmt.Sprintf("%d changed and %d gone", len(changed), len(gone)),
	})
}
