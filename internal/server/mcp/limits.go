package mcp

import (
	"context"
	"encoding/json"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

// WithLimits gives calls on stdio the limits that HTTP gives a key's.
func WithLimits(call Caller) Caller {
	calls := throttle.Calls()
	return func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		if len(args) > api.MaxCall {
			return &api.Result{Error: fault.New(fault.InvalidAction, "the call has %d bytes", len(args)).Next("A call may be %d MiB at most.", api.MaxCall>>20)}
		}
		if err := calls.Take(""); err != nil {
			return &api.Result{Error: fault.From(err)}
		}
		return call(ctx, tool, args)
	}
}
