// Package pulse wakes every goroutine that waits for some state to change.
// Take Next before reading the state, so that no change falls in between.
package pulse

import (
	"context"
	"sync"
	"time"
)

// A Pulse is ready to use at its zero value.
type Pulse struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Fire closes.
func (p *Pulse) Next() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		p.next = make(chan struct{})
	}
	return p.next
}

// Fire wakes all waiters.
func (p *Pulse) Fire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next != nil {
		close(p.next)
		p.next = nil
	}
}

// Poll calls done until it returns true or an error: at once, after each Fire, and at an interval.
// When the timeout passes, it returns nil.
func (p *Pulse) Poll(ctx context.Context, interval, timeout time.Duration, done func() (bool, error)) error {
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	for {
		fired := p.Next()
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-fired:
		case <-time.After(interval):
		case <-deadline.C:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
