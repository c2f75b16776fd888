package session

import (
	"context"
	"log/slog"
	"time"

	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

var errStopping = fault.New(fault.Unavailable, "Interlock is stopping").Next("Try again: on another node, or once this one has restarted.")

// Ready returns nil if this node can open a session.
func (h *Host) Ready(ctx context.Context) error {
	if h.draining.Err() != nil {
		return errStopping
	}
	if err := h.engine.DB.Ping(ctx); err != nil {
		return err
	}
	return h.engine.DB.CheckWritable(ctx)
}

// Drain opens no more sessions for agents, and returns once the live ones have ended or ctx has.
func (h *Host) Drain(ctx context.Context) {
	h.beginDraining()
	for live := h.sessions(); len(live) > 0; live = h.sessions() {
		select {
		case <-live[0].stopped:
		case <-ctx.Done():
			return
		}
	}
}

// WatchStore ends this node's sessions whenever the store has been out of reach for as long as their
// leases: by then the other nodes have given them up, and no kill switch could reach them. It returns when ctx ends.
func (h *Host) WatchStore(ctx context.Context) {
	const interval = 2 * time.Second
	for reached := time.Now(); pulse.Sleep(ctx, interval); {
		asking, cancel := context.WithTimeout(ctx, interval)
		err := h.engine.DB.Ping(asking)
		cancel()
		if err == nil {
			reached = time.Now()
		} else if live := h.sessions(); time.Since(reached) > lease && len(live) > 0 {
			slog.Warn("the database is out of reach, so this node ends its sessions", "error", err)
			for _, s := range live {
				s.stop("error", "its node lost the database")
			}
		}
	}
}
