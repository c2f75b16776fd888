package rest

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/throttle"
)

// A door bounds calls by key, and guesses by address.
type door struct {
	calls, guesses *throttle.Throttle
	// Keys that have worked, by hash. They are no guess, so a flood from their own address does not lock them out.
	proven sync.Map
}

func newDoor() *door {
	return &door{calls: throttle.Calls(), guesses: throttle.New("unknown keys from this address", 100, 1000)}
}

// admit returns the key's holder, as lookUp finds them.
func (d *door) admit(r *http.Request, key string, lookUp func(context.Context, string) (identity.Actor, error)) (identity.Actor, error) {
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
	if err != nil {
		return identity.Actor{}, err
	}
	d.proven.Store(hash, true)
	return actor, d.calls.Take(string(hash[:]))
}
