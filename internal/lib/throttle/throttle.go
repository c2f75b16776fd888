// Package throttle bounds how often each caller may do something.
package throttle

import (
	"maps"
	"net/http"
	"net/netip"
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
		return fault.New(fault.LimitReached, "there were too many %s; the limit is %d a second", t.what, t.perSecond).Next("Nothing was done. Wait a second, and try again.")
	}
	return nil
}

// Refund gives back what Take spent, for a throttle that counts only failures.
func (t *Throttle) Refund(caller string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if allowance := t.callers[caller]; allowance != nil {
		allowance.AllowN(t.now(), -1)
	}
}

// Source names the caller of a request that no key vouches for: its address, or for IPv6 its /64, all of which one host may have.
func Source(r *http.Request) string {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // any others share one allowance
	if ip := from.Addr().Unmap(); !ip.Is6() {
		return ip.String()
	}
	return netip.PrefixFrom(from.Addr(), 64).Masked().String()
}
