package session

import (
	"context"
	"errors"

	"interlock/api"
	"interlock/internal/fault"
)

// A life is a session's lifetime, and the turn that lets one caller at a time work in it. Any goroutine may use it.
type life struct {
	// ctx ends when the session begins to stop. Its cause is a stopReason.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// stopped is closed once the session has been taken down.
	stopped chan struct{}
	// turn holds a token while someone works in the session.
	turn chan struct{}
}

// newLife returns a life whose turn is the caller's.
func newLife() *life {
	l := &life{stopped: make(chan struct{}), turn: make(chan struct{}, 1)}
	l.ctx, l.cancel = context.WithCancelCause(context.Background())
	l.turn <- struct{}{}
	return l
}

type stopReason struct {
	api.Ending
	violation *fault.Error
}

func (r stopReason) Error() string { return r.Detail }

// stop begins the session's end. The first reason stands.
func (l *life) stop(reason, detail string) {
	l.cancel(stopReason{Ending: api.Ending{Reason: reason, Detail: detail}})
}

// shutDown is stop for a process that is ending.
func (l *life) shutDown() {
	l.cancel(stopReason{Ending: api.Ending{Reason: "told_to_stop", Detail: "Interlock was stopped", Shutdown: true}})
}

func (l *life) stopping() bool { return l.ctx.Err() != nil }

// reason returns why the session stops, or nothing while it lives.
func (l *life) reason() stopReason {
	why, _ := errors.AsType[stopReason](context.Cause(l.ctx))
	return why
}

// takeTurn waits for the turn, and reports whether it got it before the session began to stop or ctx ended.
func (l *life) takeTurn(ctx context.Context) bool {
	select {
	case l.turn <- struct{}{}:
		return true
	case <-l.ctx.Done():
	case <-ctx.Done():
	}
	return false
}

func (l *life) endTurn() { <-l.turn }

func (l *life) inUse() bool { return len(l.turn) > 0 }
