package gate

import (
	"context"
	"maps"
	"slices"
)

// A stream is a passed request that is still open, as a WebSocket or an event stream stays.
type stream struct {
	origin string
	writes bool
	cut    context.CancelFunc
}

func (g *Gate) stream(ctx context.Context, origin string, writes bool) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{origin: origin, writes: writes, cut: cancel}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.streams[s] = true
	return ctx, func() {
		cancel()
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.streams, s)
	}
}

// CutStreams closes the open requests that would not be passed now.
func (g *Gate) CutStreams(stopped func(origin string, writes bool) bool) {
	g.mu.Lock()
	open := slices.Collect(maps.Keys(g.streams))
	g.mu.Unlock()
	for _, s := range open {
		if stopped(s.origin, s.writes) {
			s.cut()
		}
	}
}
