package session

import (
	"context"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

// roomInterval is how often a queued session asks whether its tenant has room, which any node may have made.
const roomInterval = 100 * time.Millisecond

// Capacity keeps agents that never close a session from exhausting memory.
type Capacity struct {
	// Node is for this process, and Tenant for each tenant over all that share the store. A Tenant of 0 is no limit.
	Node, Tenant int
	// Queue is how long a session waits for room before it is refused.
	Queue time.Duration
}

// DefaultCapacity is that of a node with no flags.
var DefaultCapacity = Capacity{Node: 32, Queue: 20 * time.Second}

// room holds new sessions to a capacity.
type room struct {
	Capacity
	sessions *registry.Sessions
	draining context.Context
	places   chan struct{} // holds a token for each session
	queues   keyedLocks    // by tenant
}

func newRoom(draining context.Context, c Capacity, sessions *registry.Sessions) *room {
	return &room{Capacity: c, sessions: sessions, draining: draining, places: make(chan struct{}, c.Node)}
}

// tenantLimit is 0 for a readback, or a full tenant could never verify its writes.
func (r *room) tenantLimit(scope authority.Scope) int {
	if scope.Reader {
		return 0
	}
	return r.Tenant
}

// queue lets one of a capped tenant's sessions at a time look for room and start, or all that wait would start for one place.
func (r *room) queue(ctx context.Context, scope authority.Scope) (leave func(), err error) {
	if r.tenantLimit(scope) == 0 {
		return func() {}, nil
	}
	return r.queues.take(ctx, scope.Actor.Tenant)
}

// take waits for one of the node's places. A readback needs none.
func (r *room) take(ctx context.Context, scope authority.Scope, deadline time.Time) (free func(), err error) {
	if scope.Reader {
		return func() {}, nil
	}
	// The tenant first, so that one which is full keeps no place from the others.
	if err := r.awaitTenant(ctx, scope.Actor.Tenant, deadline); err != nil {
		return nil, err
	}
	select {
	case r.places <- struct{}{}:
		return func() { <-r.places }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-r.draining.Done():
		return nil, errStopping
	case <-time.After(max(time.Until(deadline), roomInterval)): // never at once, or it could win over a free place
		return nil, fault.New(fault.LimitReached, "this node already runs %d sessions, its most", r.Node).
			Next("Close one with close_session, or try again later. An operator can raise --max-sessions.")
	}
}

func (r *room) awaitTenant(ctx context.Context, tenant string, deadline time.Time) error {
	for r.Tenant > 0 {
		switch live, err := r.sessions.Live(ctx, tenant, "", r.Tenant); {
		case err != nil || len(live) < r.Tenant:
			return err
		case time.Now().After(deadline):
			return fault.New(fault.LimitReached, "tenant %q already has %d sessions, its most", tenant, r.Tenant).
				Next("Close one with close_session, or try again later. An operator can raise --max-tenant-sessions.")
		case !pulse.Sleep(r.draining, roomInterval):
			return errStopping
		}
	}
	return nil
}
