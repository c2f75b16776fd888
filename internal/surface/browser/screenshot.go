package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/picture"
)

// captureTimeout is short, since a page that is being replaced may never be drawn.
const captureTimeout = 5 * time.Second

// A screen is what the observers say of the viewport.
type screen struct {
	Masks []area
	Refs  []placedRef
}

// A screenQuery holds the arguments of the observer's screenAreas.
type screenQuery struct{ remember, sweep bool }

// Visible reports whether a page has been opened.
func (b *Browser) Visible() bool {
	shown, _ := b.Location()
	return strings.HasPrefix(shown, "http")
}

// Capture starts a screenshot, and returns the function that waits for it.
func (b *Browser) Capture(ctx context.Context) (func() (*surface.Image, error), error) {
	t := b.tab()
	if b.isBlocked(t, t.session) {
		return nil, surface.ErrWaiting
	}
	return b.capture(ctx, t, false, false)
}

func (b *Browser) capture(ctx context.Context, t *tab, forAgent, numbered bool) (func() (*surface.Image, error), error) {
	b.mu.Lock()
	dialog, scene := t.dialog, t.scene()
	b.mu.Unlock()
	if dialog != nil {
		return nil, fault.New(fault.NotActionable, "the page is not drawn while its dialog is open").Next("Answer the dialog first.")
	}
	shown, err := b.readScreen(ctx, t, screenQuery{remember: forAgent})
	if err != nil {
		return nil, stale(err)
	}
	b.drawing()
	reply := send(b.conn, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: "jpeg", Quality: new(int64(picture.Quality)), OptimizeForSpeed: new(true),
	})
	pixels := sync.OnceValues(func() (page.CaptureScreenshotResult, error) {
		ctx, cancel := context.WithTimeout(b.life, captureTimeout)
		defer cancel()
		go func() { // Chromium never answers for a page that is replaced, or opens a dialog, first
			_ = b.until(ctx, func() (bool, time.Time) { return t.scene() != scene || t.closed || t.dialog != nil, time.Time{} })
			cancel()
		}()
		return await(ctx, b, nil, reply)
	})
	b.drawing = func() { _, _ = pixels() }
	// Where there is something to hide, the picture may show it in any place that it had meanwhile.
	if len(shown.Masks)+len(b.config.Mask) > 0 {
		b.drawing()
		after, err := b.readScreen(ctx, t, screenQuery{sweep: true})
		if err != nil {
			return nil, stale(err)
		}
		shown.Masks = append(shown.Masks, after.Masks...)
	}
	var labels []placedRef
	for _, placed := range shown.Refs {
		if numbered && b.shown[placed.Ref] != nil {
			labels = append(labels, placed)
		}
	}
	return func() (*surface.Image, error) {
		shot, err := pixels()
		if err != nil {
			return nil, fault.New(fault.NotActionable, "the page could not be drawn: %v", err).Next("Try again.")
		}
		b.noteShot(shot.Data)
		return paint(shot.Data, shown.Masks, labels)
	}, nil
}

// readScreen cannot ask a blocked page where its masks are, so it refuses one that may have any.
func (b *Browser) readScreen(ctx context.Context, t *tab, q screenQuery) (s screen, err error) {
	err = t.inMain(ctx, func(w *world) (err error) {
		s, err = b.screenOf(ctx, w, q, 0)
		return err
	})
	if err == nil {
		b.hasMasks = len(s.Masks) > 0
	}
	if !errors.Is(err, errBlocked) {
		return s, err
	}
	if b.hasMasks || len(b.config.Mask) > 0 || slices.ContainsFunc(b.controls, func(c change.Control) bool { return c.Masked && c.Value != "" }) {
		return s, fault.New(fault.NotActionable, "this page has masked parts, which cannot be located while it waits for its write").
			Next("Observe it without a screenshot.")
	}
	return screen{}, nil
}

// screenOf masks a frame whole if it cannot be read.
func (b *Browser) screenOf(ctx context.Context, w *world, q screenQuery, depth int) (screen, error) {
	var found struct {
		screen
		Probe  bool
		Frames []struct {
			placedRef
			Origin origin
			Moved  bool
		}
	}
	private := []string{}
	if b.config.Private != nil {
		private = append(private, b.config.Private()...)
	}
	if err := w.read(ctx, &found, &found.Probe, "screenAreas", q.remember, private, q.sweep); err != nil {
		return screen{}, err
	}
	for _, frame := range found.Frames {
		child, err := b.readable(ctx, w, frame.Ref)
		var inner screen
		if child != nil && depth < maxFrameDepth {
			inner, err = b.screenOf(ctx, child, q, depth+1)
		}
		if err != nil || child == nil || depth >= maxFrameDepth || frame.Moved && len(inner.Masks) > 0 {
			found.Masks = append(found.Masks, frame.Area)
		}
		for _, mask := range inner.Masks {
			found.Masks = append(found.Masks, frame.Origin.outward(mask))
		}
		for _, placed := range inner.Refs {
			found.Refs = append(found.Refs, placedRef{placed.Ref, frame.Origin.outward(placed.Area)})
		}
	}
	return found.screen, nil
}
