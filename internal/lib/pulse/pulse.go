// Package pulse wakes every goroutine that waits for some state to change.
// Take Next before reading the state, so that no change falls in between.
package pulse

import "sync"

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
