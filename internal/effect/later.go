package effect

import (
	"context"
	"time"
)

// ExpireAsOf destroys what will be past its retention at that time. It is for the store that an
// evaluation makes and throws away; no command or route calls it on any other.
func (en *Engine) ExpireAsOf(ctx context.Context, at time.Time) error {
	later := New(en.Config)
	defer later.Close()
	later.now = func() time.Time { return at }
	return later.expire(ctx)
}
