package gate

import (
	"context"
	"maps"
	"slices"

	"interlock/internal/change/wire"
	"interlock/internal/policy"
)

// A stream is a passed request that is still open, as a WebSocket or an event stream stays.
type stream struct {
	origin string
	writes bool
	// own is set if it is to one of the target's origins, which an admin may remove.
	own bool
	cut context.CancelFunc
}

func (g *Gate) stream(ctx context.Context, target *policy.Target, origin string, writes bool) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{origin: origin, writes: writes, own: admits(target, origin), cut: cancel}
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

func admits(target *policy.Target, origin string) bool {
	u, err := wire.ParseURL(origin)
	return err == nil && target.Admits(u)
}

// CutStreams closes the open requests that would not be passed now.
func (g *Gate) CutStreams(stopped func(origin string, writes bool) bool) {
	g.mu.Lock()
	open := slices.Collect(maps.Keys(g.streams))
	g.mu.Unlock()
	if len(open) == 0 {
		return
	}
	target, err := g.currentTarget(g.life)
	for _, s := range open {
		if err != nil || s.own && !admits(target, s.origin) || stopped(s.origin, s.writes) {
			s.cut()
		}
	}
}
