package gate

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change/reread"
)

const maxKinds = 1000

// A reading has the kinds of request for a page or its data that the browser which rereads has made.
type reading struct {
	failed, answered map[string]bool
	open             map[string]int
}

func newReading() *reading {
	return &reading{failed: map[string]bool{}, answered: map[string]bool{}, open: map[string]int{}}
}

// noteReread notes such a request. The function that it returns notes the answer, and keeps the browser from caching it.
func (g *Gate) noteReread(ctx context.Context, r request) func(answer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	current := g.reading
	current.open[r.kind]++
	return func(a answer) {
		if kind := a.header.Get("Content-Type"); a.err == nil && !strings.Contains(kind, "javascript") && !strings.Contains(kind, "css") {
			a.header.Set("Cache-Control", "no-store")
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		if current.open[r.kind]--; current.open[r.kind] == 0 {
			delete(current.open, r.kind)
		}
		outcome := current.answered
		if a.err != nil || a.status >= http.StatusInternalServerError || a.status == http.StatusTooManyRequests {
			outcome = current.failed
		}
		if len(outcome) < maxKinds && (a.err == nil || ctx.Err() == nil) { // a request that the page gave up has no outcome
			outcome[r.kind] = true
		}
	}
}

// TakeRequests returns how the requests that were begun since the last call have fared.
func (g *Gate) TakeRequests() reread.Requests {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.reading
	g.reading = newReading()
	return reread.Requests{Failures: slices.Sorted(maps.Keys(r.failed)), Answered: slices.Sorted(maps.Keys(r.answered)), Open: slices.Sorted(maps.Keys(r.open))}
}
