package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
	"interlock/internal/session"
)

// Call runs a tool for an agent, wherever its session lives.
func (f *Fleet) Call(ctx context.Context, agent identity.Actor, tool string, args json.RawMessage) *api.Result {
	r := f.host.Call(ctx, agent, tool, args)
	if tool == api.ToolReadback {
		return f.addView(ctx, agent, r)
	}
	if !errors.Is(r.Error, session.ErrElsewhere) {
		return r
	}
	var in api.InSession
	_ = json.Unmarshal(args, &in) // the host has just read them
	return f.passCall(ctx, in.Session, request{Method: methodCall, Actor: agent, Tool: tool, Args: args})
}

func (f *Fleet) passCall(ctx context.Context, id string, req request) *api.Result {
	var a answer
	var err error
	if row, found := f.elsewhere(ctx, req.Actor.Tenant, id); found {
		a, err = f.pass(ctx, row, req)
	}
	if a.Result != nil {
		return a.Result
	}
	// The session cannot act here, so this only asks the store whether it has ended, and why.
	r := f.host.Call(ctx, req.Actor, req.Tool, req.Args)
	if errors.Is(r.Error, session.ErrElsewhere) {
		r.Error = cmp.Or(a.Error, fault.From(err), errGone)
	}
	return r
}

// addView completes a readback, whose waiting any node can do, with the view that only the session's own has.
func (f *Fleet) addView(ctx context.Context, agent identity.Actor, r *api.Result) *api.Result {
	i := slices.Index(r.Notices, session.ErrElsewhere.Notice())
	if i < 0 {
		return r
	}
	row, found := f.elsewhere(ctx, agent.Tenant, r.Session)
	var a answer
	var err error
	if found {
		args, _ := json.Marshal(api.ReadbackArgs{Effect: r.Effect.ID, Wait: new(0.0)}) // plain data
		a, err = f.pass(ctx, row, request{Method: methodCall, Actor: agent, Tool: api.ToolReadback, Args: args})
	}
	if a.Result != nil && a.Result.Error == nil {
		return a.Result
	}
	r.Notices[i] = cmp.Or(fault.From(err), errGone).Notice()
	return r
}

// A client is what this node remembers of one agent whose tools name no session.
type client struct {
	call    toolset.Caller
	session atomic.Value // the id of the last that it opened
}

type agentKey struct{}

func (f *Fleet) clientOf(agent identity.Actor) *client {
	c := &client{}
	c.call = f.Connect(func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		r := f.Call(ctx, ctx.Value(agentKey{}).(identity.Actor), tool, args) // as the key is now, not as it was at its first call
		if tool == api.ToolOpen {
			c.session.Store(r.Session)
		}
		return r
	})
	known, _ := f.clients.LoadOrStore(agent.ID, c)
	return known.(*client)
}

func (c *client) owns(id string) bool { return c.session.Load() == id }

func (c *client) run(ctx context.Context, req request) *api.Result {
	return c.call(context.WithValue(ctx, agentKey{}, req.Actor), req.Tool, req.Args)
}

// CallOwn runs one of Connect's tools in the agent's one session of that kind, on the node that has it, or else here.
func (f *Fleet) CallOwn(ctx context.Context, agent identity.Actor, tool string, args json.RawMessage) *api.Result {
	const mostSessions = 100
	here, req := f.clientOf(agent), request{Method: methodCallOwn, Actor: agent, Tool: tool, Args: args}
	rows, err := f.sessions.Live(ctx, agent.Tenant, agent.ID, mostSessions)
	for i := 0; i < len(rows) && err == nil && !here.owns(rows[i].ID); i++ {
		var a answer
		if a, err = f.pass(ctx, rows[i], req); a.Result != nil {
			return a.Result
		}
	}
	if err != nil {
		return &api.Result{Error: fault.From(err)}
	}
	return here.run(ctx, req)
}
