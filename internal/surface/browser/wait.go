package browser

import (
	"context"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// watch asks check after each change of the page, until it is true or the timeout ends.
func (t *tab) watch(ctx context.Context, timeout time.Duration, check func(*world) (bool, error)) error {
	deadline := time.Now().Add(timeout)
	for done := false; !done; {
		if err := t.inMain(ctx, func(w *world) (err error) {
			if done, err = check(w); err != nil || done {
				return err
			}
			if done = time.Now().After(deadline); done {
				return nil
			}
			// Changes in frames are not heard here, so look again soon in any case.
			return w.call(ctx, nil, "changed", min(time.Until(deadline), 200*time.Millisecond).Milliseconds()+1)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b *Browser) wait(ctx context.Context, t *tab, a surface.Action) error {
	timeout := time.Duration(a.Seconds * float64(time.Second))
	if a.Typed() == "" {
		deadline := time.Now().Add(timeout)
		return b.until(ctx, func() (bool, time.Time) {
			return !time.Now().Before(deadline) || t.blocked() || t.holdsAny(), deadline
		})
	}
	over := false
	err := t.watch(ctx, timeout, func(w *world) (bool, error) {
		r := renderer{browser: b, worlds: map[string]*world{}}
		_, err := r.render(ctx, w, look{Budget: viewBudget, Find: a.Typed()}, 0, "")
		b.mu.Lock()
		defer b.mu.Unlock()
		over = r.matched || t.holdsAny()
		return over, err
	})
	if err != nil || over {
		return err
	}
	return fault.New(fault.NotFound, "%q did not appear in %s", fault.Clip(a.Typed(), 100), timeout).Next("Look at the fresh view, or wait longer.")
}

func (t *tab) holdsAny() bool {
	if t.browser.config.Exit.HasCaught() { // as a socket's message, of which no request tells
		return true
	}
	for _, r := range t.requests {
		if t.browser.config.Exit.Holds(r.method, r.url) {
			return true
		}
	}
	return false
}
