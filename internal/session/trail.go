package session

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"interlock/internal/audit"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/store"
	"interlock/internal/surface"
)

// A trail is the state of the screenshots that a session's records name. Each is
// one action's after and the next one's before. It belongs to whoever has the turn.
type trail struct {
	latest  string // its handle, or empty if it could not be started
	takenAt time.Time
	current bool          // no action has run since
	drawn   chan struct{} // closed once the latest has its pixels, or never will
	storing sync.WaitGroup

	lastKind string // of the last action
	midBatch bool   // an action has run in this call
}

// needsBefore reports whether an action lacks its picture. A run of fills shares one pair.
func (t *trail) needsBefore(kind string) bool {
	return !t.current && (kind != "fill" || t.lastKind != "fill")
}

// overlaps reports whether the action will begin before its picture is drawn. An agent that answers
// a view within milliseconds is not kept waiting for that, unless the action would take the page away.
func (t *trail) overlaps(kind string, on surface.Element) bool {
	if t.drawn == nil {
		return false
	}
	if t.midBatch || kind == "navigate" || kind == "back" || on.Role == "link" {
		<-t.drawn
	}
	select {
	case <-t.drawn:
		return false
	default:
		return true
	}
}

func (t *trail) acted(kind string) { t.current, t.midBatch, t.lastKind = false, true, kind }

// picture starts the trail's screenshot of the page as it is now. It is stored in the background.
func (s *session) picture(ctx context.Context) {
	if url, _ := s.surface.Location(); !strings.HasPrefix(url, "http") {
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
	handle, drawn := store.NewID(evidence.Screenshot), make(chan struct{})
	t.latest, t.drawn = handle, drawn
	t.storing.Go(func() {
		image, err := wait()
		if close(drawn); err == nil {
			_, err = s.keep(evidence.Item{Handle: handle}, image.Data)
		} else { // records may name the handle already
			err = s.host.engine.Log.Record(s.life, s.tenant(), audit.Entry{
				Session: s.scope.Session, Kind: "screenshot.missed", Content: audit.Fields{"handle": handle, "error": fault.From(err)},
			})
		}
		if fault.Is(err, fault.Unavailable) {
			slog.Warn("a screenshot could not be stored", "error", err)
			s.stop("error", err.Error())
		}
	})
}
