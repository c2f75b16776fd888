package gate

import (
	"slices"

	"interlock/internal/change/wire"
)

// A surface asks about its own requests, to know when it has settled.

type requestLine struct {
	method string
	url    wire.URL
}

func (g *Gate) track(r wire.Request) (done func()) {
	line := requestLine{r.Method, r.URL}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.active[line]++
	pages := 0
	if r.IsNavigation() {
		pages = 1
	}
	g.navigations += pages
	return func() {
		defer g.changed.Fire()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.navigations -= pages
		if g.active[line]--; g.active[line] == 0 {
			delete(g.active, line)
		}
	}
}

// Relays reports whether such a request has yet to be answered in full.
func (g *Gate) Relays(method, address string) bool {
	u, err := wire.ParseURL(address)
	g.mu.Lock()
	defer g.mu.Unlock()
	return err == nil && g.active[requestLine{method, u}] > 0
}

// Holds reports whether the page is being kept waiting for such a request.
func (g *Gate) Holds(method, address string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.held) == 0 {
		return false
	}
	u, err := wire.ParseURL(address)
	return err == nil && slices.ContainsFunc(g.held, func(c *catch) bool {
		return c.parked && c.original.Method == method && c.original.URL == u
	})
}

// Traffic reports whether any write waits to be sent, and whether any other request is under way.
func (g *Gate) Traffic() (holding, relaying bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	holding = slices.ContainsFunc(g.held, func(c *catch) bool { return c.parked }) || len(g.fresh) > 0
	return holding, !holding && len(g.active) > 0
}

// Changed returns a channel that is closed when Traffic, Holds or Relays may next differ.
func (g *Gate) Changed() <-chan struct{} { return g.changed.Next() }

// Navigates reports whether a page is being fetched.
func (g *Gate) Navigates() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.navigations > 0
}
