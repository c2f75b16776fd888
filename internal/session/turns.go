package session

import (
	"context"
	"sync"
)

// Turns let one caller at a time work on each key, in the order that they came.
type turns struct{ byKey sync.Map }

func (t *turns) take(ctx context.Context, key string) (leave func(), err error) {
	stored, _ := t.byKey.LoadOrStore(key, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
