package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/core"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/lib/background"
	"interlock/internal/session"
)

// Player returns what sends a run's rows on this node: a session for each lane.
func Player(c *core.Core, host *session.Host) run.Player {
	return func(ctx context.Context, part *run.Part) error {
		r := part.Run
		op, err := Find(ctx, c, r.Tenant, r.Scope.Target, r.Operations[0])
		if err != nil {
			return err
		}
		if !slices.Equal(op.Names(), r.Operations) {
			return errTermsChanged
		}
		errs := make([]error, len(part.Lanes))
		var lanes sync.WaitGroup
		for i, number := range part.Lanes {
			lanes.Go(func() {
				l := newLane(op, host, part)
				errs[i] = background.Recover(func() error { return l.play(ctx, number) })
				if errs[i] != nil && host.Stopping() {
					errs[i] = run.ErrHandOver
				}
				if errs[i] != nil && ctx.Err() == nil && !errors.Is(errs[i], run.ErrHandOver) {
					_ = c.Runs.Stop(ctx, r, errs[i]) // at once, for the other lanes; it is stopped again when they have returned
				}
			})
		}
		lanes.Wait()
		if err := cmp.Or(errs...); err != nil {
			return err
		}
		tables, err := c.Runs.Tables(ctx, r)
		for i := 0; i < len(tables) && err == nil; i++ {
			err = c.Tables.Retire(ctx, r.Tenant, tables[i].ID)
		}
		return err
	}
}

var errTermsChanged = fault.New(fault.SessionEnded, "the policy of the run's target has changed").Next("Run it again to send the rest under the new one.")

func newLane(op *Operation, host *session.Host, part *run.Part) *lane {
	r := part.Run
	call := func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return host.Call(ctx, r.Scope.Actor, tool, args)
	}
	return &lane{Operation: op, host: host, part: part, reading: map[string]*write{}, sessions: sessions{
		Driver: driver.New(call), args: api.OpenArgs{Target: r.Scope.Target, Task: r.Scope.Task, Blank: true},
		opened: func(ctx context.Context, id string) error { return op.core.Runs.AddSession(ctx, r, id) },
	}}
}

// check returns why the lane may send nothing more, or nil.
func (l *lane) check(ctx context.Context) error {
	scope := l.part.Run.Scope
	if l.host.Stopping() {
		return run.ErrHandOver
	}
	if target := l.core.Authority.InForce(scope.Actor.Tenant, scope.Target); target == nil || target.Terms() != scope.Terms {
		return errTermsChanged
	}
	return l.part.Check(ctx)
}
