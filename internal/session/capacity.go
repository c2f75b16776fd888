package session

import (
	"context"
	"errors"
	"time"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/store"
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

// DefaultCapacity is that of a new host.
var DefaultCapacity = Capacity{Node: 32, Queue: 20 * time.Second}

// SetCapacity must be called before any session opens.
func (h *Host) SetCapacity(c Capacity) { h.capacity, h.places = c, make(chan struct{}, c.Node) }

// errOvertaken reports that a session on another node took the tenant's last place while this one was starting.
var errOvertaken = errors.New("another session came first")

// queue lets one of a capped tenant's sessions at a time look for room and start, or all that wait would start for one place.
func (h *Host) queue(ctx context.Context, scope effect.Scope) (leave func(), err error) {
	if scope.Reader || h.capacity.Tenant == 0 {
		return func() {}, nil
	}
	return h.queues.take(ctx, scope.Actor.Tenant)
}

// awaitRoom takes one of the node's places for a session. A readback takes none, or a full node could never verify its writes.
func (h *Host) awaitRoom(ctx context.Context, s *session, deadline time.Time) error {
	if s.scope.Reader {
		return nil
	}
	// The tenant first, so that one which is full keeps no place from the others.
	if err := h.awaitTenantRoom(ctx, s.tenant(), deadline); err != nil {
		return err
	}
	select {
	case h.places <- struct{}{}:
		s.placed = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-h.draining.Done():
		return errStopping
	case <-time.After(max(time.Until(deadline), roomInterval)): // never at once, or it could win over a free place
		return fault.New(fault.LimitReached, "this node already runs %d sessions, its most", h.capacity.Node).
			Next("Close one with close_session, or try again later. An operator can raise --max-sessions.")
	}
}

func (h *Host) awaitTenantRoom(ctx context.Context, tenant string, deadline time.Time) error {
	for {
		err := h.checkTenantRoom(h.engine.DB.Read(ctx, tenant))
		if !fault.Is(err, fault.LimitReached) || time.Now().After(deadline) {
			return err
		}
		if !pulse.Sleep(h.draining, roomInterval) {
			return errStopping
		}
	}
}

func (h *Host) checkTenantRoom(tx *store.Tx) error {
	most := h.capacity.Tenant
	if most == 0 {
		return nil
	}
	live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: most})
	if err != nil || len(live) < most {
		return err
	}
	return fault.New(fault.LimitReached, "tenant %q already has %d sessions, its most", tx.Tenant(), most).
		Next("Close one with close_session, or try again later. An operator can raise --max-tenant-sessions.")
}
