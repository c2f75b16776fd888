package session

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

const (
	// pictureDelay lets a result leave, and a look that follows at once be answered,
	// before a screenshot takes the browser's main thread.
	pictureDelay = 20 * time.Millisecond
	// storingPatience is enough for a folder, whose writes compete with the next call's. A bucket's do not.
	storingPatience = 10 * time.Millisecond
	// lastPictureTime is how long a page may keep its session from ending.
	lastPictureTime = 2 * time.Second
)

// A trail is the state of the screenshots that a session's records name. Each is
// one action's after and the next one's before. It belongs to whoever has the turn.
type trail struct {
	latest   string // its handle, or empty if it could not be started
	takenAt  time.Time
	current  bool          // no action has run since
	page     string        // the address that it shows
	first    bool          // the one before showed another
	promised bool          // it is named, but not started
	drawn    chan struct{} // closed once the latest has its pixels, or never will
	stored   chan struct{} // likewise, once it is in the evidence store
	storing  sync.WaitGroup

	lastKind string // of the last action
	midBatch bool   // an action has run in this call
}

// needsBefore reports whether an action lacks its picture. A run of fills shares one pair, and so
// do the steps by which an operation leaves the last page, opens its form and fills it in.
func (t *trail) needsBefore(kind string, by author) bool {
	if by == byOperation && (entersData(kind) && t.midBatch || kind == "navigate") {
		return false
	}
	return !t.current && (kind != "fill" || t.lastKind != "fill")
}

func entersData(kind string) bool { return kind == "fill" || kind == "select" || kind == "check" }

// overlaps reports whether the action will begin before its picture is drawn. An agent that answers
// a view within milliseconds is not kept waiting for that, unless the action would take the page away,
// or get into the only picture of the page as it came.
func (t *trail) overlaps(kind string, on surface.Element) bool {
	if t.drawn == nil {
		return false
	}
	if t.first || t.midBatch || kind == "navigate" || kind == "back" || on.Role == "link" {
		t.awaitDrawing()
	}
	select {
	case <-t.drawn:
		return false
	default:
		return true
	}
}

func (t *trail) awaitDrawing() {
	if t.drawn != nil {
		<-t.drawn
	}
}

// awaitFirst lets the call that led to a new page bear the cost of its picture, and not the call after.
func (t *trail) awaitFirst() {
	if !t.first {
		return
	}
	t.awaitDrawing()
	select {
	case <-t.stored:
	case <-time.After(storingPatience):
	}
}

func (t *trail) acted(kind string) { t.current, t.midBatch, t.lastKind = false, true, kind }

// picture starts the trail's screenshot of the page as it is now.
func (s *session) picture(ctx context.Context) {
	s.keepPromise(ctx)
	if !s.surface.Visible() {
		return
	}
	wait, err := s.surface.Capture(ctx)
	if errors.Is(err, surface.ErrWaiting) {
		return
	}
	t := &s.trail
	if t.latest, t.current, t.takenAt = "", true, time.Now(); err != nil {
		s.note("screenshot.missed", audit.Fields{"error": fault.From(err)})
		return
	}
	t.latest, t.first, t.page = store.NewID(evidence.Screenshot), s.page() != t.page, s.page()
	s.storePicture(wait)
}

// promisePicture names the next screenshot, for a caller that will only look. Once it has, it calls
// release, and the screenshot starts after pictureDelay or before the next action, whichever is first.
func (s *session) promisePicture(ctx context.Context) (release func()) {
	t := &s.trail
	// An approval may change the page at any moment, and the next action would wait for a new page's picture.
	if len(s.held) > 0 || !s.surface.Visible() || s.page() != t.page {
		s.picture(ctx)
		return func() {}
	}
	handle := store.NewID(evidence.Screenshot)
	t.latest, t.current, t.takenAt, t.first, t.promised = handle, true, time.Now(), false, true
	return func() {
		time.AfterFunc(pictureDelay, func() {
			select {
			case s.turn <- struct{}{}:
				defer func() { <-s.turn }()
			case <-s.life.Done():
				return
			}
			if t.latest == handle && s.life.Err() == nil {
				s.keepPromise(s.life)
			}
		})
	}
}

// keepPromise starts the screenshot that has been named, if there is one.
func (s *session) keepPromise(ctx context.Context) {
	t := &s.trail
	if !t.promised {
		return
	}
	t.promised = false
	defer func() {
		if cause := recover(); cause != nil { // it may run outside any call
			s.stopOnPanic(cause)
		}
	}()
	wait, err := s.surface.Capture(ctx)
	if err == nil && s.page() != t.page {
		err = fault.New(fault.StaleObservation, "the page went to another address before it was drawn")
	} else if errors.Is(err, surface.ErrWaiting) {
		err = fault.New(fault.NotActionable, "the page could not be drawn: %v", err)
	}
	if err != nil {
		s.stopIfUnstored(s.recordMissed(t.latest, err))
		t.latest, t.current = "", false
		return
	}
	s.storePicture(wait)
}

// storePicture stores the latest screenshot in the background, or else records why it is missing.
func (s *session) storePicture(wait func() (*surface.Image, error)) {
	handle, drawn, stored := s.trail.latest, make(chan struct{}), make(chan struct{})
	s.trail.drawn, s.trail.stored = drawn, stored
	s.trail.storing.Go(func() {
		defer close(stored)
		image, err := wait()
		if close(drawn); err == nil {
			_, err = s.keep(evidence.Item{Handle: handle}, image.Data)
		} else {
			err = s.recordMissed(handle, err)
		}
		s.stopIfUnstored(err)
	})
}

func (s *session) recordMissed(handle string, cause error) error {
	return s.host.engine.Log.Record(s.life, s.tenant(), audit.Entry{
		Session: s.scope.Session, Kind: "screenshot.missed", Content: audit.Fields{"handle": handle, "error": fault.From(cause)},
	})
}

func (s *session) stopIfUnstored(err error) {
	if fault.Is(err, fault.Unavailable) {
		slog.Warn("a screenshot could not be stored", "error", err)
		s.stop("error", err.Error())
	}
}

// finishPictures sees every screenshot that has been named to its end, as the session stops.
func (s *session) finishPictures() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), lastPictureTime)
	defer cancel()
	s.keepPromise(ctx)
	s.trail.storing.Wait()
}
