package runner

import (
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
)

// Rehearsed is the state of a row whose steps led to the declared write, which was then dropped.
const Rehearsed = "rehearsed"

// Rehearse plays each case's next write up to where it is held, and sends nothing. What follows that write rests on it, so is not played.
// Progress is told how many have been played. The error says why it stopped early.
func (p *Plan) Rehearse(ctx context.Context, host *session.Host, progress func(done int)) ([]Outcome, error) {
	outcomes, played, failures := p.Outcomes(ctx), 0, 0
	if len(outcomes) != len(p.cases) {
		return nil, fault.New(fault.Unavailable, "the rows' earlier effects could not be read").Next("Nothing was sent. Check the store.")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for link, op := range p.Chain {
		var rows []policy.Params
		var at []int
		for i, writes := range p.cases {
			next := slices.IndexFunc(writes, func(w *write) bool { return w.effect == nil || w.effect.State != api.Verified })
			if next == link && writes[link].effect == nil {
				rows, at = append(rows, writes[link].Params), append(at, i)
			}
		}
		err := host.Rehearse(ctx, p.scope.Actor, p.Target.Name(), op, rows, func(row int, _ *effect.Caught, err error) {
			played++
			progress(played)
			o := &outcomes[at[row]]
			if err == nil {
				o.State, failures = Rehearsed, 0
				return
			}
			o.Detail, o.Drift = fault.From(err).Message, fault.From(err).Drift
			if failures++; failures == maxFailures {
				stop(errTooManyFailures)
			}
		})
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return outcomes, err
		}
	}
	return outcomes, nil
}
