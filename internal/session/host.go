package session

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"interlock/internal/core"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
	"interlock/internal/lib/pulse"
	"interlock/internal/surface"
)

// Config is what a Host works with.
type Config struct {
	Core *core.Core
	// Surfaces are by their names in the policy.
	Surfaces map[string]surface.Opener
	Network  upstream.Network
	Capacity Capacity
	// Address is where other nodes reach this one.
	Address string
	// Warm, if not empty, names the surface of which one never-used copy is kept ready.
	Warm string
}

// A Host runs this node's sessions.
type Host struct {
	core     *core.Core
	journal  *registry.Journal
	surfaces map[string]surface.Opener
	network  upstream.Network
	address  string

	live     *liveSessions
	room     *room
	programs programs
	spares   spares
	// pageLocks keep two writes from being reread on one page at once.
	pageLocks keyedLocks
}

// NewHost returns a host. Call Close when it is no longer needed.
func NewHost(c Config) *Host {
	live := newLiveSessions()
	h := &Host{
		core: c.Core, journal: c.Core.Registry.Journal(), surfaces: c.Surfaces, network: c.Network, address: c.Address,
		live: live, room: newRoom(live.draining, c.Capacity, c.Core.Registry), programs: programs{surfaces: c.Surfaces},
	}
	if c.Warm != "" {
		h.spares.keepWarm(c.Warm, c.Surfaces[c.Warm])
	}
	return h
}

// Close ends every session.
func (h *Host) Close() {
	var closing sync.WaitGroup
	closing.Go(h.spares.close)
	for _, s := range h.live.close() {
		closing.Go(func() {
			s.life.shutDown()
			<-s.life.stopped
		})
	}
	closing.Wait()
}

// Stopping reports whether the node is draining or closed, and so opens no more sessions.
func (h *Host) Stopping() bool { return h.live.draining.Err() != nil }

// StopLocally ends one session or, with "", all of a tenant's, with no help from the store. It reports whether there was any.
func (h *Host) StopLocally(tenant, id string) (stopped bool) {
	for _, s := range h.live.all() {
		if s.tenant() == tenant && (id == "" || id == s.scope.Session) {
			s.life.stop("told_to_stop", "a person stopped it while the store was failing")
			stopped = true
		}
	}
	return stopped
}

// ErrElsewhere reports that a session has ended, or runs in another process.
var ErrElsewhere = fault.New(fault.Conflict, "the session is not running in this Interlock process").Next("It has ended, or its node has stopped. Look at it again.")

// Runs reports whether a session lives in this process.
func (h *Host) Runs(tenant, id string) bool { return h.live.find(tenant, id) != nil }

// Ready returns nil if this node can open a session.
func (h *Host) Ready(ctx context.Context) error {
	if h.live.draining.Err() != nil {
		return errStopping
	}
	if err := h.journal.Ping(ctx); err != nil {
		return err
	}
	return h.journal.CheckWritable(ctx)
}

// Drain opens no more sessions for agents, and returns once the live ones have ended or ctx has.
func (h *Host) Drain(ctx context.Context) {
	h.live.drain()
	for live := h.live.all(); len(live) > 0; live = h.live.all() {
		select {
		case <-live[0].life.stopped:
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
		err := h.journal.Ping(asking)
		cancel()
		if err == nil {
			reached = time.Now()
		} else if live := h.live.all(); time.Since(reached) > lease && len(live) > 0 {
			slog.Warn("the database is out of reach, so this node ends its sessions", "error", err)
			for _, s := range live {
				s.life.stop("error", "its node lost the database")
			}
		}
	}
}
