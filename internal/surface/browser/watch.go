package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"interlock/internal/lib/pulse"
	"interlock/internal/surface"
)

// watchTimeout is how long Chromium goes on reporting redraws after anyone last asked.
const watchTimeout = 8 * time.Second

// A watch counts redraws by Chromium's screencast. Its small pictures are not masked, so they are only compared, and never shown.
// Casting every frame is costly, so it stops at the first change, and begins again just before the screenshot of that change.
// The browser's mutex guards it.
type watch struct {
	tab     *tab // the one that is cast, or nil
	expiry  *time.Timer
	count   int
	next    pulse.Pulse
	picture string
	cursor  string
	// shot is the last screenshot, and streak how many in a row have differed from the one before.
	shot   []byte
	streak int
	// casting keeps starts and stops in order. It is taken before the browser's mutex.
	casting sync.Mutex
}

var (
	startCast  = cdp.Command[map[string]any, struct{}]{Method: page.StartScreencast.Method}
	ackPicture = cdp.Command[map[string]any, struct{}]{Method: page.ScreencastFrameAck.Method}
)

// post sends a command whose answer does not matter.
func post[P, R any](t *tab, command cdp.Command[P, R], params P) {
	t.browser.conn.forget(send(t.browser.conn, t.session, command, params).id)
}

// Redraws implements surface.Live.
func (b *Browser) Redraws() (int, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watch.expiry != nil {
		b.watch.expiry.Reset(watchTimeout)
	}
	return b.watch.count, b.watch.next.Next()
}

func (w *watch) redrawn() {
	w.count++
	w.next.Fire()
}

// note takes in the events that change what a person sees, with or without a redraw.
func (w *watch) note(method string) {
	switch method {
	case "Page.javascriptDialogOpening", "Page.javascriptDialogClosed", "Page.frameStartedLoading", "Page.frameStoppedLoading",
		"Page.frameNavigated", "Page.navigatedWithinDocument", "Target.attachedToTarget", "Target.detachedFromTarget":
		w.redrawn()
	}
}

func (b *Browser) notePicture(m message) {
	var picture struct {
		Data      string
		SessionID int64
	}
	_ = json.Unmarshal(m.Params, &picture) // at worst it counts as a redraw
	b.mu.Lock()
	defer b.mu.Unlock()
	switch w := &b.watch; {
	case w.tab == nil || w.tab.session != m.Session:
	case picture.Data == w.picture: // as after a screenshot
		go post(w.tab, ackPicture, map[string]any{"sessionId": picture.SessionID})
	default:
		w.picture = picture.Data
		go b.cast(nil)
	}
}

// busyStreak is the streak after which the next screenshot is assumed to differ too, which saves casting.
const busyStreak = 3

func (b *Browser) noteShot(shot []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watch.streak++; bytes.Equal(shot, b.watch.shot) {
		b.watch.streak = 0
	}
	b.watch.shot = shot
}

// cast has the tab report what is drawn from now on. With nil, none does, which counts as a redraw since any may then be missed.
func (b *Browser) cast(t *tab) {
	w := &b.watch
	w.casting.Lock()
	defer w.casting.Unlock()
	b.mu.Lock()
	before := w.tab
	if w.tab = t; t == nil {
		w.redrawn()
	} else if w.expiry == nil {
		w.expiry = time.AfterFunc(watchTimeout, func() { b.cast(nil) })
	} else {
		w.expiry.Reset(watchTimeout)
	}
	b.mu.Unlock()
	if before != t && before != nil {
		post(before, page.StopScreencast, cdp.Empty{})
	}
	if before != t && t != nil {
		post(t, startCast, map[string]any{"format": "jpeg", "quality": 60, "maxWidth": surface.Width / 2, "maxHeight": surface.Height / 2})
	}
}

// Overlay implements surface.Live.
func (b *Browser) Overlay(ctx context.Context) (o surface.Overlay, err error) {
	t := b.tab()
	b.mu.Lock()
	busy := b.watch.streak >= busyStreak && t.navigation() == nil && !t.blocked()
	o = surface.Overlay{Dialog: t.dialog, Cursor: b.watch.cursor, Loading: t.navigation() != nil && !t.blocked()}
	b.mu.Unlock()
	if busy {
		b.cast(nil)
	} else {
		b.cast(t)
	}
	if o.Dialog != nil || o.Loading {
		return o, nil
	}
	if o.Menu, err = b.openMenu(ctx, t); errors.Is(err, errBlocked) || isGone(err) {
		return o, nil
	}
	return o, err
}

// openMenu follows the keyboard through frames, to a drop-down that is open.
func (b *Browser) openMenu(ctx context.Context, t *tab) (*surface.Menu, error) {
	var origins []origin
	w, err := t.world(ctx, t.main, t.session)
	for err == nil && w != nil {
		var found struct {
			Menu   *surface.Menu
			Frame  string
			Origin origin
		}
		if err = w.call(ctx, &found, "openMenu"); found.Frame == "" {
			for i := len(origins) - 1; i >= 0 && found.Menu != nil; i-- {
				corner := origins[i].outward(area{Left: found.Menu.Left, Bottom: found.Menu.Bottom})
				found.Menu.Left, found.Menu.Bottom = corner.Left, corner.Bottom
			}
			return found.Menu, err
		}
		origins = append(origins, found.Origin)
		w, err = b.readable(ctx, w, found.Frame)
	}
	return nil, err
}

// AwaitRequests implements surface.Live.
func (b *Browser) AwaitRequests(ctx context.Context) error {
	// A page cannot be asked from here, so it is given a few frames to start its next request.
	const rounds, pause = 8, 50 * time.Millisecond
	for range rounds {
		if err := b.Settle(ctx, surface.Requests); err != nil {
			return err
		}
		_, before := b.tab().progress()
		if !pulse.Sleep(ctx, pause) {
			return ctx.Err()
		}
		if _, now := b.tab().progress(); now == before {
			break
		}
	}
	return nil
}
