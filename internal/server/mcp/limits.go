package mcp

import (
	"context"
	"encoding/json"

	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
	"interlock/internal/session"
)

// WithLimits gives calls on stdio the limits that HTTP gives a key's.
func WithLimits(call Caller) Caller {
	calls := throttle.Calls()
	return func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
		if len(args) > session.MaxCall {
			return &session.Result{Error: fault.New(fault.InvalidAction, "the call has %d bytes", len(args)).Next("A call may be %d MiB at most.", session.MaxCall>>20)}
		}
		if err := calls.Take(""); err != nil {
			return &session.Result{Error: fault.From(err)}
		}
		return call(ctx, tool, args)
	}
}
