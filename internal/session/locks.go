package session

import (
	"context"
	"sync"
)

// keyedLocks let one caller at a time work on each key, in the order that they came.
type keyedLocks struct{ byKey sync.Map }

func (l *keyedLocks) take(ctx context.Context, key string) (leave func(), err error) {
	stored, _ := l.byKey.LoadOrStore(key, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
