// Package driver calls the tools as an agent would, for Interlock's own scripted agents: runs, evaluations and the demo.
// It knows only the public types, and only what the tools have told it.
package driver

import (
	"context"
	"encoding/json"

	"interlock/api"
)

// A Driver works in one session at a time.
type Driver struct {
	call func(ctx context.Context, tool string, args json.RawMessage) *api.Result

	// Session is the one that it opened last, or "".
	Session string
	// Effect is the id of the latest effect that a result named.
	Effect string
	View   View
}

// New returns a driver that reaches the tools through call.
func New(call func(ctx context.Context, tool string, args json.RawMessage) *api.Result) *Driver {
	return &Driver{call: call}
}

// use returns the result's own error, and the result with it.
func (d *Driver) use(ctx context.Context, tool string, args any) (*api.Result, error) {
	raw, _ := json.Marshal(args) // plain data
	r := d.call(ctx, tool, raw)
	if d.Session == "" || r.Session == d.Session { // a repeated operation is answered from the session that sent it
		d.View.Update(r)
	}
	if r.Effect != nil {
		d.Effect = r.Effect.ID
	}
	if r.Error != nil {
		return r, r.Error
	}
	return r, nil
}

func (d *Driver) here() api.InSession { return api.InSession{Session: d.Session} }

// Open opens a session.
func (d *Driver) Open(ctx context.Context, args api.OpenArgs) (*api.Result, error) {
	d.Session, d.Effect, d.View = "", "", View{}
	r, err := d.use(ctx, api.ToolOpen, args)
	d.Session = r.Session
	return r, err
}

// Observe gets a fresh view.
func (d *Driver) Observe(ctx context.Context, args api.ObserveArgs) (*api.Result, error) {
	args.InSession = d.here()
	return d.use(ctx, api.ToolObserve, args)
}

// Prepare begins a declared operation.
func (d *Driver) Prepare(ctx context.Context, operation string, row api.Row) (*api.Result, error) {
	return d.use(ctx, api.ToolPrepare, api.PrepareArgs{InSession: d.here(), Operation: operation, OperationID: row.ID, Params: row.Params})
}

// Stage runs actions on the latest view.
func (d *Driver) Stage(ctx context.Context, actions ...api.Action) (*api.Result, error) {
	return d.use(ctx, api.ToolStage, api.StageArgs{InSession: d.here(), Observation: &d.View.Observation, Actions: actions})
}

// Commit asks for the latest effect's write to be sent.
func (d *Driver) Commit(ctx context.Context) (*api.Result, error) {
	return d.use(ctx, api.ToolCommit, api.CommitArgs{InSession: d.here(), Effect: d.Effect})
}

// Readback waits for the latest effect's outcome, for as long as one call may.
func (d *Driver) Readback(ctx context.Context) (*api.Result, error) {
	return d.use(ctx, api.ToolReadback, api.ReadbackArgs{InSession: d.here(), Effect: d.Effect, Wait: new(45.0)})
}

// Close ends the session.
func (d *Driver) Close(ctx context.Context) (*api.Result, error) {
	return d.use(ctx, api.ToolClose, api.CloseArgs{InSession: d.here()})
}
