package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/session"
	"interlock/internal/storage/store"
)

const (
	// framesAhead is how many frames one request gets. Asking again shows that they have arrived, so a slow line never falls far behind.
	framesAhead = 30
	// The least time between frames. A watcher's share the session's turn with its agent.
	controlGap, watchGap = 40 * time.Millisecond, 80 * time.Millisecond
)

// frameOf returns a session's screen. For an effect there is none once the session has gone on to another, whose page would say nothing of this one.
func (c *Console) frameOf(r *http.Request, actor identity.Actor, after string) (*session.Frame, error) {
	ctx, id, query := r.Context(), r.PathValue("id"), r.URL.Query()
	f, err := c.Fleet.Frame(ctx, actor, id, after)
	if query.Has("effect") {
		latest, err := c.Core.Effects.List(ctx, actor, store.EffectFilter{Session: id, Limit: 1})
		if err != nil || len(latest) == 0 || latest[0].ID != query.Get("effect") {
			return nil, cmp.Or(err, error(fault.New(fault.NotFound, "the session has gone on to another write")))
		}
	}
	return f, err
}

// screen serves a session's screen as it is now. Failing that, unless it must be live, it serves the last that was stored.
func (c *Console) screen(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	f, err := c.frameOf(r, actor, "")
	if err == nil && f.Image != nil {
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(f.Image)
		return nil
	}
	if query := r.URL.Query(); query.Has("live") || query.Has("effect") {
		return cmp.Or(err, error(fault.New(fault.Conflict, "the page cannot be drawn just now").Next("Try again in a moment.")))
	}
	r.SetPathValue("handle", c.Core.Oversight.LatestScreenshot(r.Context(), actor.Tenant, r.PathValue("id")))
	return c.evidence(w, r, actor)
}

// frames streams a session's screen as it changes. Its last event is "more" or, with the reason, "stop".
func (c *Console) frames(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, data any) bool {
		line, _ := json.Marshal(data) // plain data
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, line)
		return http.NewResponseController(w).Flush() == nil
	}
	type answer struct {
		frame *session.Frame
		err   error
	}
	var asked []chan answer
	ask := func(after string) {
		answered := make(chan answer, 1)
		asked = append(asked, answered)
		go func() {
			var a answer
			a.err = background.Recover(func() (err error) {
				a.frame, err = c.frameOf(r, actor, after)
				return err
			})
			answered <- a
		}()
	}
	last, changes := &session.Frame{Tag: r.FormValue("after")}, 0
	for range framesAhead {
		began := time.Now()
		if len(asked) == 0 {
			ask(last.Tag)
		}
		if last.InControl && changes >= 2 { // while the page keeps changing, one frame is masked as the next is drawn
			ask(session.AtOnce)
		}
		a := <-asked[0]
		f, err := a.frame, a.err
		asked = asked[1:]
		// Their sign-in may have ended, or their role changed, while this waited.
		if now, signedOut := c.Directory.SignedIn(r.Context(), token(r)); signedOut != nil {
			err = signedOut
		} else if !reflect.DeepEqual(now, actor) {
			break
		}
		if err != nil {
			send("stop", fault.From(err))
			return nil
		}
		if f.Taken.Before(last.Taken) {
			continue
		}
		if changes++; f.Image == nil || bytes.Equal(f.Image, last.Image) {
			changes = 0
		}
		gap := watchGap
		if last = f; f.InControl {
			gap = controlGap
		}
		if !send("frame", f) || !pulse.Sleep(r.Context(), gap-time.Since(began)) {
			return nil
		}
	}
	send("more", nil)
	return nil
}
