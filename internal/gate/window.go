package gate

import (
	"io"
	"net/http"
	"time"

	"interlock/internal/change"
	"interlock/internal/wire"
)

// A Cause is the action that writes are put down to.
type Cause struct {
	Controls    []change.Control
	Destructive bool
	// Unseen is set if no one will look at the page that answers the write.
	Unseen bool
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

// EndAct closes the last action's window at once.
func (g *Gate) EndAct() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.window = window{}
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

// skipUnseen saves the browser from drawing a page that no one will look at. The
// target serves it whole, as it would have, and its cookies are kept.
func (g *Gate) skipUnseen(r wire.Request, a answer) answer {
	g.mu.Lock()
	unseen := g.window.cause.Unseen && len(g.sent) > 0
	g.mu.Unlock()
	if unseen && r.IsNavigation() && a.status == http.StatusOK {
		_, _ = io.Copy(io.Discard, io.LimitReader(a.body, wire.MaxBody))
		a.status, a.header, a.body = http.StatusNoContent, http.Header{"Set-Cookie": a.header["Set-Cookie"]}, http.NoBody
	}
	return a
}
