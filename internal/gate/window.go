package gate

import (
	"time"

	"interlock/internal/change"
)

// A Cause is the action that writes are put down to.
type Cause struct {
	Controls    []change.Control
	Destructive bool
}

// windowTail keeps a window open after its action, for writes that a page debounces.
const windowTail = 800 * time.Millisecond

type window struct {
	cause  Cause
	active bool
	until  time.Time
}

func (w window) isOpen() bool { return w.active || time.Now().Before(w.until) }

// Act opens the window in which writes are held rather than dropped. Call done when the action has settled.
func (g *Gate) Act(cause Cause) (done func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.window, g.sent = window{cause: cause, active: true}, nil
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.window.active, g.window.until = false, time.Now().Add(windowTail)
	}
}

// SignIn lets the login's request through, and drops other writes, until done is called.
func (g *Gate) SignIn() (done func()) {
	set := func(signingIn bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.signingIn, g.window = signingIn, window{}
	}
	set(true)
	return func() { set(false) }
}

// Escalate treats the current action as destructive, as when it has confirmed a deletion.
func (g *Gate) Escalate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.window.cause.Destructive = true
}
