package session

import (
	"context"
	"hash/maphash"
	"slices"
	"strconv"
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

// pageStripes bounds the locks that pages share.
const pageStripes = 1024

// takeAll takes the locks of a tenant's pages, always in one order.
func (l *keyedLocks) takeAll(ctx context.Context, tenant string, pages []string) (leave func(), err error) {
	var keys []string
	for _, page := range pages {
		keys = append(keys, strconv.FormatUint(maphash.String(viewSeed, tenant+" "+page)%pageStripes, 10))
	}
	var taken []func()
	leave = func() {
		for _, one := range taken {
			one()
		}
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		one, err := l.take(ctx, key)
		if err != nil {
			leave()
			return nil, err
		}
		taken = append(taken, one)
	}
	return leave, nil
}
