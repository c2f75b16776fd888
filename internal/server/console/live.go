package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// stamp changes when a page of these effects would. Neither the agent's commit nor
// another's refused edit changes it, so that a person who is already editing loses nothing.
func stamp(effects ...*effect.Effect) string {
	var parts []string
	for _, e := range effects {
		parts = append(parts, e.ID, e.State, e.Readback, e.Reason, fmt.Sprint(e.Erased()))
		if e.Write != nil {
			parts = append(parts, e.Write.Digest)
		}
	}
	return change.Hash(parts...)[:16]
}

// anyApproved reports whether an effect is in the moment between its approval and its send, from which it may come back.
func anyApproved(effects []*effect.Effect) bool {
	return slices.ContainsFunc(effects, func(e *effect.Effect) bool { return e.State == effect.Staged && e.Approval == effect.Approved })
}

// liveURL asks about one effect, one session, or with no subject the lists.
func liveURL(subject url.Values, shown ...*effect.Effect) string {
	query := url.Values{"stamp": {stamp(shown...)}, "approved": {fmt.Sprint(anyApproved(shown))}}
	maps.Copy(query, subject)
	return Path + "/live?" + query.Encode()
}

func sessionStamp(sessions ...effect.SessionView) string {
	var parts []string
	for _, s := range sessions {
		parts = append(parts, s.ID, s.State)
	}
	return change.Hash(parts...)[:16]
}

// outdated reports whether what a page showed has changed.
func (c *Console) outdated(r *http.Request, actor identity.Actor) (bool, error) {
	ctx := r.Context()
	var shown []*effect.Effect
	var sessions []effect.SessionView
	var err, listErr error
	switch id, session := r.FormValue("effect"), r.FormValue("session"); {
	case id != "":
		shown = make([]*effect.Effect, 1)
		shown[0], err = c.Engine.Get(ctx, actor, id)
	case session != "":
		sessions = make([]effect.SessionView, 1)
		sessions[0], err = c.Engine.Session(ctx, actor, session)
		shown, listErr = c.heldIn(ctx, actor, session)
	default:
		_, shown, err = c.sections(ctx, actor, r.URL.Query())
		sessions, listErr = c.liveSessions(ctx, actor)
	}
	if err = cmp.Or(err, listErr); err != nil {
		return false, err
	}
	return stamp(shown...) != r.FormValue("stamp") || sessions != nil && sessionStamp(sessions...) != r.FormValue("sessions") ||
		r.FormValue("approved") == "true" && !anyApproved(shown), nil
}

// live sends one event, when the page that asked is out of date or its viewer is no longer signed in.
func (c *Console) live(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	for {
		changed := c.Engine.Changed()
		outdated, err := c.outdated(r, actor)
		if err != nil {
			return nil //nolint:nilerr // the stream has begun, and the browser will ask again
		}
		if _, signedOut := c.Directory.SignedIn(r.Context(), token(r)); outdated || fault.Is(signedOut, fault.Unauthenticated) {
			_, _ = fmt.Fprint(w, "data: changed\n\n")
			return nil
		}
		select {
		case <-changed:
		case <-time.After(time.Second): // for what other processes do
		case <-r.Context().Done():
			return nil
		}
	}
}
