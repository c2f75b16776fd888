package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
)

// hangTimeout is how long a page may leave a command unanswered.
const hangTimeout = 20 * time.Second

// errBlocked reports that a dialog or a held navigation keeps the page from answering.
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
	defer b.conn.forget(p.id)
	hung := time.NewTimer(hangTimeout)
	defer hung.Stop()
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
	b.mu.Unlock()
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
