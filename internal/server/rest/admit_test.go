package rest

import (
	"context"
	"net/http"
	"testing"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

func TestGuessesAndCallsAreBounded(t *testing.T) {
	d := &limiter{calls: throttle.New("calls", 0, 2), guesses: throttle.New("guesses", 0, 2)}
	lookUps := 0
	lookUp := func(_ context.Context, key string) (identity.Actor, error) {
		if lookUps++; key != "good" {
			return identity.Actor{}, fault.New(fault.Unauthenticated, "unknown")
		}
		return identity.Actor{}, nil
	}
	for i, c := range []struct {
		from, key string
		want      fault.Code
		lookUps   int
	}{
		{"192.0.2.1:1", "good", "", 1},
		{"192.0.2.1:2", "bad", fault.Unauthenticated, 2},
		{"192.0.2.1:3", "worse", fault.LimitReached, 2},
		{"192.0.2.2:1", "bad", fault.Unauthenticated, 3},
		{"192.0.2.1:4", "good", "", 4},
		{"192.0.2.2:2", "good", fault.LimitReached, 5},
	} {
		_, err := d.admit(&http.Request{RemoteAddr: c.from}, c.key, lookUp)
		if (err == nil) != (c.want == "") || err != nil && !fault.Is(err, c.want) || lookUps != c.lookUps {
			t.Errorf("call %d: got %v after %d look-ups, want %+v", i, err, lookUps, c)
		}
	}
}
