package session

import (
	"context"
	"time"

	"interlock/internal/fault"
	"interlock/internal/store"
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

// awaitRoom takes one of the node's places for a session. A readback takes none, or a full node could never verify its writes.
func (h *Host) awaitRoom(ctx context.Context, s *session) error {
	if s.scope.Reader {
		return nil
	}
	patience := time.NewTimer(h.capacity.Queue)
	defer patience.Stop()
	// The tenant first, so that one which is full keeps no place from the others.
	for tick := time.Tick(roomInterval); ; {
		err := h.checkTenantRoom(h.engine.DB.Read(ctx, s.tenant()))
		if err == nil {
			break
		} else if !fault.Is(err, fault.LimitReached) {
			return err
		}
		select {
		case <-tick:
		case <-patience.C:
			return err
		}
	}
	if len(h.places) < cap(h.places) { // or a patience of none would win half of the time
		patience.Reset(max(h.capacity.Queue, roomInterval))
	}
	select {
	case h.places <- struct{}{}:
		s.placed = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-patience.C:
		return fault.New(fault.LimitReached, "this node already runs %d sessions, its most", h.capacity.Node).
			Next("Close one with close_session, or try again later. An operator can raise --max-sessions.")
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
