package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	"interlock/internal/fault"
)

var errStopping = fault.New(fault.Unavailable, "Interlock is stopping").Next("Try again: on another node, or once this one has restarted.")

// liveSessions are the sessions of this process. Any goroutine may use it.
type liveSessions struct {
	// draining is done once no more sessions open for agents.
	draining context.Context
	drain    context.CancelFunc

	mu     sync.Mutex
	byID   map[string]*session
	closed bool
}

func newLiveSessions() *liveSessions {
	l := &liveSessions{byID: map[string]*session{}}
	l.draining, l.drain = context.WithCancel(context.Background())
	return l
}

func (l *liveSessions) add(s *session) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.draining.Err() != nil && !s.scope.Reader { // a write that is still let through needs its readback
		return errStopping
	}
	l.byID[s.scope.Session] = s
	return nil
}

func (l *liveSessions) remove(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byID, id)
}

func (l *liveSessions) find(tenant, id string) *session {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.byID[id]; s != nil && s.tenant() == tenant {
		return s
	}
	return nil
}

func (l *liveSessions) all() []*session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.byID))
}

// close admits no more sessions, and returns those that there are.
func (l *liveSessions) close() []*session {
	l.drain()
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	return l.all()
}
