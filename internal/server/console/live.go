package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/store"
)

const (
	// pollInterval is how soon a page learns of what another process did.
	pollInterval = time.Second
	// heartbeat lets a page tell a quiet server from a lost one.
	heartbeat = 15 * time.Second
)

// liveURL is the stream for a page about one session and its effects or, with "", about all of them. Render adds the position.
func liveURL(session string) string {
	return Path + "/live?" + url.Values{"session": {session}}.Encode()
}

// waiting counts what needs a person: writes, tables and paused sessions.
func (c *Console) waiting(ctx context.Context, actor identity.Actor) (int, error) {
	_, paused, err := c.Core.Oversight.Page(ctx, actor, store.SessionFilter{State: "paused", Limit: 1})
	if err != nil {
		return 0, err
	}
	if actor.Reach.Operations != nil { // the store cannot count by operation
		places, err := c.Core.Inbox.Places(ctx, actor)
		return paused + len(places), err
	}
	writes, err := c.Core.Inbox.Count(ctx, actor, inbox.Waiting)
	return paused + writes, err
}

// An eventStream sends server-sent events to someone who is signed in. While nothing changes, it reads only the end of the log's index.
type eventStream struct {
	*Console
	w     http.ResponseWriter
	r     *http.Request
	actor identity.Actor
	sent  time.Time
}

func (c *Console) openStream(w http.ResponseWriter, r *http.Request, actor identity.Actor) *eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	s := &eventStream{Console: c, w: w, r: r, actor: actor}
	s.send("alive", "")
	return s
}

func (s *eventStream) send(event string, data any) {
	_, _ = fmt.Fprintf(s.w, "event: %s\ndata: %v\n\n", event, data) // a closed connection ends the request's context
	_ = http.NewResponseController(s.w).Flush()
	s.sent = time.Now()
}

// await returns the log's position once something has changed since an earlier one. It fails if the viewer is no longer signed in.
func (s *eventStream) await(since int64, session string) (int64, error) {
	for ctx := s.r.Context(); ; {
		woken := s.Core.Changed()
		position, err := s.Core.Position(ctx, s.actor.Tenant)
		_, signedOut := s.Directory.SignedIn(ctx, token(s.r))
		if err := cmp.Or(err, signedOut); err != nil {
			return 0, err
		}
		if position != since {
			if changed, err := s.Core.ChangedSince(ctx, s.actor.Tenant, since, session); changed || err != nil || position < since { // as after a restore
				return position, err
			}
		}
		if since = position; time.Since(s.sent) > heartbeat {
			s.send("alive", "")
		}
		select {
		case <-woken:
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// live sends one event, when the page that asked is out of date or its viewer is no longer signed in.
func (c *Console) live(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	since, _ := strconv.ParseInt(r.FormValue("since"), 10, 64) // anything else is the beginning
	// Nothing is logged when the lease of a node that has died runs out.
	if r.FormValue("leased") != "" {
		ctx, cancel := context.WithTimeout(r.Context(), run.Lease/2)
		defer cancel()
		r = r.WithContext(ctx)
	}
	s := c.openStream(w, r, actor)
	if _, err := s.await(since, r.FormValue("session")); err == nil || r.Context().Err() != nil || fault.Is(err, fault.Unauthenticated) {
		s.send("changed", "")
	}
	return nil
}

// liveCount sends the number that waits, now and whenever it changes.
func (c *Console) liveCount(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, s := r.Context(), c.openStream(w, r, actor)
	position, err := c.Core.Position(ctx, actor.Tenant)
	for last := -1; err == nil; {
		var count int
		if count, err = c.waiting(ctx, actor); err != nil {
			break
		}
		if count != last {
			s.send("count", count)
		}
		if last = count; pulse.Sleep(ctx, pollInterval/2) { // so a burst of changes is counted once
			position, err = s.await(position, "")
		}
	}
	return nil //nolint:nilerr // the stream has begun, and the browser will ask again
}
