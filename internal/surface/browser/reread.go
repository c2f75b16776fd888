package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/memory"
	"github.com/chromedp/cdproto/page"

	"interlock/internal/change"
	"interlock/internal/change/reread"
	"interlock/internal/surface"
)

// Controls returns the inputs around the last action's element.
func (b *Browser) Controls(ctx context.Context) (controls []change.Control, err error) {
	if b.acted.world == nil {
		return nil, nil
	}
	return controls, b.acted.world.call(ctx, &controls, "controlsAround", b.acted.ref)
}

const (
	// stillTime is how long a page must neither fetch nor change to count as loaded.
	stillTime = 120 * time.Millisecond
	// After pollTime, a request that is still open for the first time is taken for a poll, and a page that only changes for an animated one.
	// After dataTimeout, one that is still fetching, growing or working has not loaded.
	pollTime, dataTimeout = 4 * time.Second, 12 * time.Second
)

// Load opens an address in a new document, with nothing stored but what Restore gave, and reads it once it is whole.
func (b *Browser) Load(ctx context.Context, address string) (shown reread.Page, err error) {
	t := b.tab()
	if from, _ := b.Location(); strings.HasPrefix(from, "http") {
		// What the last page stored may be its copy of a record.
		_ = t.inMain(ctx, func(w *world) error { return w.call(ctx, nil, "clearStorage") })
	}
	steps := []string{address}
	if strings.Contains(address, "#") { // or it might only scroll
		steps = []string{"about:blank", address}
	}
	for _, step := range steps {
		if step == address {
			t.freeOldDocuments(ctx)
		}
		b.mu.Lock()
		documents := t.documents
		b.mu.Unlock()
		if _, err = call(ctx, t, t.session, page.Navigate, page.NavigateParams{URL: step}); err == nil {
			err = b.Settle(ctx, surface.Requests)
		}
		b.mu.Lock()
		stayed := t.documents == documents
		b.mu.Unlock()
		if err != nil || stayed && step == address {
			return shown, cmp.Or(err, errNotLoaded)
		}
	}
	if err := b.awaitData(ctx, t); err != nil {
		return shown, err
	}
	err = t.inMain(ctx, func(w *world) error {
		shown = reread.Page{URL: address}
		return b.readRecords(ctx, w, 0, &shown)
	})
	return shown, err
}

// freeOldDocuments keeps a load from getting slower each time. Each SVG icon is a document, and Chromium
// slows with their number long before they take enough memory for it to collect them.
func (t *tab) freeOldDocuments(ctx context.Context) {
	const most = 200
	if count, _ := call(ctx, t, t.session, memory.GetDOMCounters, cdp.Empty{}); count.Documents > most {
		_, _ = call(ctx, t, t.session, heapprofiler.CollectGarbage, cdp.Empty{}) // the load reports a browser that has failed
	}
}

var errNotLoaded = errors.New("the page did not load whole")

// awaitData returns once the page has been still for a moment, with none but its polls open.
func (b *Browser) awaitData(ctx context.Context, t *tab) error {
	began, static := time.Now(), false
	if err := t.inMain(ctx, func(w *world) error { return w.call(ctx, &static, "isStatic") }); err != nil || static && t.hasLoaded() {
		return err
	}
	// A page that keeps growing is still drawing its data, where one that only changes is animated.
	largest, grew := 0, began
	for {
		var now struct {
			Changed, Working bool
			Size             int
		}
		if err := t.inMain(ctx, func(w *world) error { return w.call(ctx, &now, "changesWithin", stillTime.Milliseconds()) }); err != nil {
			return err
		}
		if now.Size > largest {
			largest, grew = now.Size, time.Now()
		}
		b.mu.Lock()
		var open []string
		for _, r := range t.requests {
			if address := r.method + " " + withoutQuery(r.url); !b.longPolls[address] && b.awaitsAnswer(r) {
				open = append(open, address)
			}
		}
		busy := now.Changed || now.Working || open != nil || time.Since(t.lastEvent) < stillTime/2
		loading := now.Working || min(time.Since(t.lastEvent), time.Since(grew)) < 4*stillTime || slices.ContainsFunc(open, func(address string) bool { return t.answered[address] })
		whole := !busy || !loading && time.Since(began) > pollTime
		for i := 0; whole && i < len(open); i++ {
			b.longPolls[open[i]] = true
		}
		b.mu.Unlock()
		if whole {
			return nil
		} else if time.Since(began) > dataTimeout {
			return errNotLoaded
		}
	}
}

// awaitsAnswer counts the way to the exit and back too, which on a busy machine can take longer than stillTime.
func (b *Browser) awaitsAnswer(r *request) bool {
	onItsWay := !r.answered && !r.delivered && !r.document && time.Since(r.began) < pollTime
	return b.config.Exit.Relays(r.method, r.url) || onItsWay && !b.config.Exit.Holds(r.method, r.url)
}

func (t *tab) hasLoaded() bool {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return t.loading.IsZero() && len(t.requests) == 0 && len(t.announced) == 0 && !t.hasSocket
}

func (b *Browser) readRecords(ctx context.Context, w *world, depth int, into *reread.Page) error {
	var found struct {
		reread.Page
		Frames []string
	}
	if err := w.call(ctx, &found, "readRecords"); err != nil {
		return err
	}
	into.Status, into.Paged = cmp.Or(into.Status, found.Status), into.Paged || found.Paged
	into.Landed = cmp.Or(into.Landed, found.Landed)
	into.Controls, into.Rows, into.Blocks = append(into.Controls, found.Controls...), append(into.Rows, found.Rows...), append(into.Blocks, found.Blocks...)
	for _, ref := range found.Frames {
		child, err := b.readable(ctx, w, ref)
		if child != nil && depth < maxFrameDepth {
			err = b.readRecords(ctx, child, depth+1, into)
		}
		if err != nil && !isGone(err) {
			return err
		}
	}
	return nil
}
