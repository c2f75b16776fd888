// Package session is the one path of every tool call, whichever way it came
// in: check, record, act, observe. An action that cannot be recorded does not run.
package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// A Host runs this node's sessions.
type Host struct {
	// Address is where other nodes reach this one. Set it before any session opens.
	Address string

	engine   *effect.Engine
	surfaces map[string]surface.Opener
	programs sync.Map // the build of each surface's program, as last seen
	trials   turns    // by program
	capacity Capacity
	places   chan struct{} // holds a token for each session
	queues   turns         // by tenant
	spares   spares

	draining      context.Context // done once it opens no more sessions for agents
	beginDraining context.CancelFunc

	mu     sync.Mutex
	live   map[string]*session
	closed bool
}

// NewHost returns a host. Surfaces are by their names in the policy.
func NewHost(engine *effect.Engine, surfaces map[string]surface.Opener) *Host {
	h := &Host{engine: engine, surfaces: surfaces, live: map[string]*session{}}
	h.draining, h.beginDraining = context.WithCancel(context.Background())
	h.SetCapacity(DefaultCapacity)
	engine.StopLocally = h.stopLocally
	return h
}

// Close ends every session.
func (h *Host) Close() {
	h.beginDraining()
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	var closing sync.WaitGroup
	closing.Go(h.spares.close)
	for _, s := range h.sessions() {
		closing.Go(func() {
			s.stop("told_to_stop", "Interlock was stopped")
			<-s.stopped
		})
	}
	closing.Wait()
}

func (h *Host) stopLocally(tenant, id string) (stopped bool) {
	for _, s := range h.sessions() {
		if s.tenant() == tenant && (id == "" || id == s.scope.Session) {
			s.stop("told_to_stop", "a person stopped it while the store was failing")
			stopped = true
		}
	}
	return stopped
}

func (h *Host) admit(s *session) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed || h.draining.Err() != nil && !s.scope.Reader { // a write that is still let through needs its readback
		return errStopping
	}
	s.scope.Node = h.Address
	h.live[s.scope.Session] = s
	return nil
}

func (h *Host) forget(s *session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.live, s.scope.Session)
	if s.placed {
		<-h.places
	}
}

// ErrElsewhere reports that a session has ended, or runs in another process.
var ErrElsewhere = fault.New(fault.Conflict, "the session is not running in this Interlock process").Next("It has ended, or its node has stopped. Look at it again.")

// Runs reports whether a session lives in this process.
func (h *Host) Runs(tenant, id string) bool { return h.find(tenant, id) != nil }

func (h *Host) find(tenant, id string) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.live[id]; s != nil && s.tenant() == tenant {
		return s
	}
	return nil
}

func (h *Host) sessions() []*session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.live))
}
