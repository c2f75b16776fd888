// Package throttle bounds how often each caller may do something.
package throttle

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"interlock/internal/fault"
)

// Past this many callers, those who have been quiet are forgotten.
const sweepAt = 10_000

// A Throttle gives each caller an allowance that refills.
type Throttle struct {
	what             string
	perSecond, burst int
	now              func() time.Time

	mu      sync.Mutex
	callers map[string]*rate.Limiter
}

// New returns a throttle on what is named, such as "calls".
func New(what string, perSecond, burst int) *Throttle {
	return &Throttle{what: what, perSecond: perSecond, burst: burst, now: time.Now, callers: map[string]*rate.Limiter{}}
}

// Calls returns the throttle on one key's calls, by any way in.
func Calls() *Throttle { return New("calls", 5000, 10_000) }

// Take spends one of the caller's allowance, or returns a fault if there is none.
func (t *Throttle) Take(caller string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now()
	if t.callers[caller] == nil {
		if len(t.callers) >= sweepAt {
			maps.DeleteFunc(t.callers, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(t.burst) })
		}
		t.callers[caller] = rate.NewLimiter(rate.Limit(t.perSecond), t.burst)
	}
	if !t.callers[caller].AllowN(now, 1) {
		return fault.New(fault.LimitReached, "there were more than %d %s a second", t.perSecond, t.what).Next("Nothing was done. Wait a second, and try again.")
	}
	return nil
}
