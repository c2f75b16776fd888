// Package background runs work that outlives its caller, logs its failures, and waits for it at the end.
package background

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

// A Group is the background work of one process.
type Group struct {
	ctx  context.Context
	stop context.CancelFunc
	work sync.WaitGroup
}

// New returns a group that runs until Close.
func New() *Group {
	g := &Group{}
	g.ctx, g.stop = context.WithCancel(context.Background())
	return g
}

// Close cancels the work and waits for it.
func (g *Group) Close() {
	g.stop()
	g.work.Wait()
}

// Err is not nil once Close has been called.
func (g *Group) Err() error { return g.ctx.Err() }

// Go runs do once.
func (g *Group) Go(what string, do func(context.Context) error) {
	g.work.Go(func() { g.run(what, do) })
}

// Repeat runs do after a delay, and then at an interval.
func (g *Group) Repeat(what string, delay, interval time.Duration, do func(context.Context) error) {
	g.work.Go(func() {
		for ; pulse.Sleep(g.ctx, delay); delay = interval {
			g.run(what, do)
		}
	})
}

func (g *Group) run(what string, do func(context.Context) error) {
	if err := Recover(func() error { return do(g.ctx) }); err != nil && g.Err() == nil {
		slog.Warn(what+" failed", "error", err)
	}
}

// Recover turns a panic into an error, so that one bug does not end every session of the process.
func Recover(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("Interlock failed", "panic", cause, "stack", string(debug.Stack()))
			err = fault.New(fault.Internal, "Interlock failed; its standard error says where").Next("Report it, with that output.")
		}
	}()
	return do()
}
