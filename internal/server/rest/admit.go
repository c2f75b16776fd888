package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/http"
	"sync"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

// A limiter bounds calls by key, and guesses by address.
type limiter struct {
	calls, guesses *throttle.Throttle
	// Keys that have worked, by hash. They are no guess, so a flood from their own address does not lock them out.
	proven sync.Map
}

func newLimiter() *limiter {
	return &limiter{calls: throttle.Calls(), guesses: throttle.New("unknown keys from this address", 100, 1000)}
}

// admit returns the key's holder, as lookUp finds them.
func (d *limiter) admit(r *http.Request, key string, lookUp func(context.Context, string) (identity.Actor, error)) (identity.Actor, error) {
	hash := sha256.Sum256([]byte(key))
	if _, proven := d.proven.Load(hash); !proven {
		if err := d.guesses.Take(throttle.Source(r)); err != nil {
			return identity.Actor{}, err
		}
	}
	actor, err := lookUp(r.Context(), key)
	if fault.Is(err, fault.Unauthenticated) {
		d.proven.Delete(hash)
	}
	if err != nil && !fault.Is(err, fault.Forbidden) { // a key that lacks the permission is still no guess
		return identity.Actor{}, err
	}
	d.proven.Store(hash, true)
	return actor, cmp.Or(d.calls.Take(string(hash[:])), err)
}
