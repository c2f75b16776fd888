package session

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"interlock/internal/gate"
	"interlock/internal/lib/pulse"
	"interlock/internal/surface"
)

// refillDelay keeps the start of the next spare from slowing the first steps of the session that took the last.
const refillDelay = 300 * time.Millisecond

// A spare is a surface that has been started for a session yet to come. It has no exit until then, and is given out once.
type spare struct {
	surface.Spare
	// closedGate has the TLS key that the surface was told to trust.
	closedGate *gate.Gate
}

// An unserved exit leaves its listener for the session's gate.
type unserved struct{ *gate.Gate }

func (unserved) Serve(net.Listener) {}

type spares struct {
	kind  string
	ready chan spare
	work  sync.WaitGroup
	stop  context.CancelFunc
}

// keepWarm keeps one never-used surface of this kind ready, until close.
func (s *spares) keepWarm(kind string, open surface.Opener) {
	ctx, stop := context.WithCancel(context.Background())
	s.kind, s.ready, s.stop = kind, make(chan spare), stop
	s.work.Go(func() {
		for ctx.Err() == nil {
			next, err := startSpare(ctx, open)
			if err != nil { // a session starts its own, and says what is wrong
				slog.Debug("no spare could be started", "error", err)
				return
			}
			select {
			case s.ready <- next:
			case <-next.Done():
				next.Close()
			case <-ctx.Done():
				next.Close()
			}
			pulse.Sleep(ctx, refillDelay)
		}
	})
}

func startSpare(ctx context.Context, open surface.Opener) (s spare, err error) {
	if s.closedGate, err = gate.Closed(); err != nil {
		return s, err
	}
	started, err := open(ctx, surface.Config{Exit: unserved{s.closedGate}})
	if err != nil {
		return s, err
	}
	s.Spare = started.(surface.Spare)
	if err = s.Warm(ctx); err != nil {
		s.Close()
	}
	return s, err
}

// take returns the spare if one of this kind is ready. It never waits.
func (s *spares) take(kind string) (ready spare) {
	if kind == s.kind {
		select {
		case ready = <-s.ready:
		default:
		}
	}
	return ready
}

func (s *spares) close() {
	if s.stop != nil {
		s.stop()
		s.work.Wait()
	}
}

// open gives the session the spare, or with none starts a surface.
func (s spare) open(ctx context.Context, fresh surface.Opener, config surface.Config) (surface.Surface, error) {
	if s.Spare == nil {
		return fresh(ctx, config)
	}
	s.Adopt(config)
	return s.Spare, nil
}
