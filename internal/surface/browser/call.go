package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
)

// hangTimeout is how long a page may leave a command unanswered.
const hangTimeout = 20 * time.Second

// silenceTimeout is how long a page may leave a command unanswered before a held request is taken for the cause.
const silenceTimeout = 250 * time.Millisecond

// errBlocked reports that a dialog, or a held navigation or synchronous request, keeps the page from answering.
var errBlocked = errors.New("the page is waiting")

// undelivered makes a failure of errBlocked where input is still to be given. After the last input it is none.
func undelivered(err error) error {
	if errors.Is(err, errBlocked) {
		return fault.New(fault.NotActionable, "the page is waiting for a dialog or a held write, so this input was not given in full").
			Next("Look at the fresh view, then act again.")
	}
	return err
}

// await returns a command's reply. With a tab, it gives up as soon as that tab is blocked.
func await[R any](ctx context.Context, b *Browser, t *tab, p pending[R]) (result R, err error) {
	hung, silent := time.NewTimer(hangTimeout), time.NewTicker(silenceTimeout)
	defer hung.Stop()
	defer silent.Stop()
	defer b.conn.forget(p.id)
	for {
		changed, exitChanged := b.changed.Next(), b.config.Exit.Changed()
		select {
		case m := <-p.reply:
			return decodeReply[R](m)
		default:
		}
		if t != nil && b.isBlocked(t, p.session) {
			return result, errBlocked
		}
		select {
		case m := <-p.reply:
			return decodeReply[R](m)
		case <-changed:
		case <-exitChanged:
		case <-silent.C:
			if t != nil && b.waitsForXHR(t, p.session) {
				hung.Reset(hangTimeout)
			}
		case <-hung.C:
			return result, b.giveUp(t)
		case <-b.life.Done():
			return result, b.Err()
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

func call[P, R any](ctx context.Context, t *tab, session target.SessionID, command cdp.Command[P, R], params P) (R, error) {
	return await(ctx, t.browser, t, send(t.browser.conn, session, command, params))
}

func (b *Browser) isBlocked(t *tab, session target.SessionID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for frame, own := range t.remote {
		if own == session && t.waitsAtExit(frame) {
			return true
		}
	}
	return t.blocked()
}

// giveUp tells a slow server, for which Chromium also keeps commands waiting, from a hung page.
func (b *Browser) giveUp(t *tab) error {
	b.mu.Lock()
	loading := t != nil && t.navigation() != nil
	fetching := t != nil && slices.ContainsFunc(slices.Collect(maps.Values(t.requests)), func(r *request) bool {
		return r.isXHR && b.config.Exit.Relays(r.method, r.url) && !t.polls[withoutQuery(r.url)]
	})
	b.mu.Unlock()
	if fetching && !loading {
		return fault.New(fault.Unreachable, "the page has waited %s for its server, and answers nothing meanwhile", hangTimeout).Next("Wait, and look again.")
	}
	if loading {
		send(b.conn, t.session, page.StopLoading, cdp.Empty{})
		return fault.New(fault.Unreachable, "the server did not answer in %s, so loading was stopped", hangTimeout).Next("Try again later.")
	}
	b.fail("the page stopped responding")
	return b.Err()
}

// isGone reports whether err means that the document has been replaced.
func isGone(err error) bool {
	_, ok := errors.AsType[*protocolError](err)
	return ok
}

// waitsForXHR is for a page that has gone silent. No event says that a request is synchronous, so any that is held
// counts as one until the page answers again. It reports whether there is any.
func (b *Browser) waitsForXHR(t *tab, session target.SessionID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	held := t.heldXHRs()
	for _, r := range held {
		//without:synchronous-requests return false
		r.synchronous = true
	}
	if held != nil {
		go func() {
			select {
			case <-send(b.conn, session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}).reply:
			case <-b.life.Done():
			}
			b.mu.Lock()
			defer b.changed.Fire()
			defer b.mu.Unlock()
			for _, r := range held {
				r.synchronous = false
			}
		}()
	}
	return held != nil
}
