package session

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"interlock/internal/policy"
	"interlock/internal/surface"
)

type slowToStart struct{ surface.Surface }

func (slowToStart) Build() string { return "build 1" }
func (slowToStart) Close()        {}

// These starts come before a session takes its place, so no cap holds them.
func TestAProgramIsTriedOnceHoweverManyAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := policy.Allow("local", "", []string{"app.test"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var starts atomic.Int32
		h := programs{surfaces: map[string]surface.Opener{policy.Browser: func(context.Context, surface.Config) (surface.Surface, error) {
			starts.Add(1)
			time.Sleep(time.Second)
			return slowToStart{}, nil
		}}}
		var asking sync.WaitGroup
		for range 50 {
			asking.Go(func() {
				if build, err := h.build(t.Context(), p.Targets["web"]); build != "build 1" {
					t.Errorf("got %q, %v", build, err)
				}
			})
		}
		asking.Wait()
		if starts.Load() != 1 {
			t.Errorf("it was started %d times", starts.Load())
		}
	})
}
