package session

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

const (
	// screenshotDelay lets a result leave, and a look that follows at once be answered,
	// before a screenshot takes the browser's main thread.
	screenshotDelay = 20 * time.Millisecond
	longestDelay    = 500 * time.Millisecond
	// lastScreenshotWait is how long a page may keep its session from ending.
	lastScreenshotWait = 2 * time.Second
)

// The camera takes the screenshots that a session's records name. Each is one action's "after" and the next one's "before".
type camera struct {
	*env
	latest    string // its handle, or empty if it could not be started
	takenAt   time.Time
	current   bool          // no action has run since
	shows     string        // the address of the latest
	newPage   bool          // the one before showed another address
	scheduled bool          // the latest is named, but not started
	drawn     chan struct{} // closed once the latest has its pixels, or never will
	looks     int
	storing   sync.WaitGroup

	beforeDialog string // the handle from before the last action that answered none
	lastKind     string // of the last action
	midBatch     bool   // an action has run in this call
}

func (c *camera) acted(kind string) {
	if c.current, c.midBatch, c.lastKind = false, true, kind; kind != "dialog" {
		c.beforeDialog = c.latest
	}
}

// ofWrite returns the screenshot to show with a write. A page cannot be drawn while its dialog is open.
func (c *camera) ofWrite() string {
	if c.lastKind == "dialog" {
		return c.beforeDialog
	}
	return c.latest
}

// takeBefore makes sure that an action has its screenshot. A run of fills shares one pair, and so
// do the steps by which an operation leaves the last page, opens its form and fills it in.
func (c *camera) takeBefore(ctx context.Context, by author, kind string) {
	c.takeScheduled(ctx)
	shares := kind == "fill" && c.lastKind == "fill" || by == byOperation && (entersData(kind) && c.midBatch || kind == "navigate")
	if !c.current && (!shares || c.target.Strict()) {
		c.take(ctx)
	}
}

// overlaps reports whether an action will begin before its screenshot is drawn. An agent that answers
// a view within milliseconds is not kept waiting for that, unless the action would take the page away,
// or get into the only picture of the page as it came. Unseen is set for steps that no one watches.
func (c *camera) overlaps(kind string, on surface.Element, unseen bool) bool {
	if c.midBatch = c.midBatch && !unseen || c.target.Strict(); c.drawn == nil {
		return false
	}
	if c.newPage || c.midBatch || kind == "navigate" || kind == "back" || on.Role == "link" {
		c.awaitDrawing()
	}
	select {
	case <-c.drawn:
		return false
	default:
		return true
	}
}

func (c *camera) awaitDrawing() {
	if c.drawn != nil {
		<-c.drawn
	}
}

// take starts a screenshot of the page as it is now.
func (c *camera) take(ctx context.Context) {
	c.takeScheduled(ctx)
	if !c.surface.Visible() {
		return
	}
	wait, err := c.surface.Capture(ctx)
	if errors.Is(err, surface.ErrWaiting) {
		return
	}
	if c.latest, c.current, c.takenAt = "", true, time.Now(); err != nil {
		c.recorder.note(event.ScreenshotMissed{Error: fault.From(err)})
		return
	}
	c.latest, c.newPage, c.shows = store.NewID(evidence.Screenshot), c.page() != c.shows, c.page()
	c.store(wait)
}

// schedule names the next screenshot, for a caller that will only look. It is taken once the
// looks have paused for screenshotDelay, or before the next action, whichever is first.
func (c *camera) schedule() {
	if c.surface.Visible() {
		c.latest, c.newPage, c.shows = store.NewID(evidence.Screenshot), c.page() != c.shows, c.page()
		c.current, c.takenAt, c.scheduled = true, time.Now(), true
	}
}

// looked sets the time for a screenshot that is scheduled. Looks change nothing, but cannot put it off for long.
func (c *camera) looked() {
	if c.looks++; !c.scheduled {
		return
	}
	looks := c.looks
	time.AfterFunc(screenshotDelay, func() {
		if !c.life.takeTurn(c.life.ctx) {
			return
		}
		defer c.life.endTurn()
		if (c.looks == looks || time.Since(c.takenAt) > longestDelay) && !c.life.stopping() {
			c.takeScheduled(c.life.ctx)
		}
	})
}

// takeScheduled starts the screenshot that has been named, if there is one.
func (c *camera) takeScheduled(ctx context.Context) {
	if !c.scheduled {
		return
	}
	c.scheduled = false
	defer c.stopOnPanic() // it may run outside any call
	wait, err := c.surface.Capture(ctx)
	if err == nil && c.page() != c.shows {
		err = fault.New(fault.StaleObservation, "the page went to another address before it was drawn")
	} else if errors.Is(err, surface.ErrWaiting) {
		err = fault.New(fault.NotActionable, "the page could not be drawn: %v", err)
	}
	if err != nil {
		c.stopIfUnstored(c.recordMissed(c.latest, err))
		c.latest, c.current = "", false
		return
	}
	c.store(wait)
}

// store stores the latest screenshot in the background, or else records why it is missing.
func (c *camera) store(wait func() (*surface.Image, error)) {
	handle, drawn := c.latest, make(chan struct{})
	c.drawn = drawn
	c.storing.Go(func() {
		image, err := wait()
		if close(drawn); err == nil {
			_, err = c.recorder.journal.StoreEvidence(c.life.ctx, c.scope, api.Evidence{Handle: handle}, image.Data)
		} else {
			err = c.recordMissed(handle, err)
		}
		c.stopIfUnstored(err)
	})
}

func (c *camera) recordMissed(handle string, cause error) error {
	return c.recorder.recordNow(c.life.ctx, event.ScreenshotMissed{Handle: handle, Error: fault.From(cause)}, nil)
}

func (c *camera) stopIfUnstored(err error) {
	if fault.Is(err, fault.Unavailable) {
		slog.Warn("a screenshot could not be stored", "error", err)
		c.life.stop("error", err.Error())
	}
}

// finish sees every screenshot that has been named to its end, as the session stops.
func (c *camera) finish() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.life.ctx), lastScreenshotWait)
	defer cancel()
	c.takeScheduled(ctx)
	c.storing.Wait()
}
