package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

// stamp changes when a page of these items would. Neither the agent's commit nor
// another's refused edit changes it, so that a person who is already editing loses nothing.
func stamp(items ...inbox.Item) string {
	var parts []string
	for _, item := range items {
		reason := item.Reason
		if item.Record != nil {
			reason = item.Record.Reason // without the obstacle of a failed attempt
		}
		parts = append(parts, item.ID, item.State, item.Readback, reason, fmt.Sprint(item.Erased), item.Digest)
	}
	return change.Hash(parts...)[:16]
}

// anyApproved reports whether an effect is in the moment between its approval and its send, from which it may come back.
func anyApproved(effects []inbox.Item) bool {
	return slices.ContainsFunc(effects, func(e inbox.Item) bool { return e.State == api.Staged && e.Approval == api.Approved })
}

// liveURL asks about one effect, one session, or with no subject the lists.
func liveURL(subject url.Values, shown ...inbox.Item) string {
	query := url.Values{"stamp": {stamp(shown...)}, "approved": {fmt.Sprint(anyApproved(shown))}}
	maps.Copy(query, subject)
	return Path + "/live?" + query.Encode()
}

func sessionStamp(sessions ...api.Session) string {
	var parts []string
	for _, s := range sessions {
		parts = append(parts, s.ID, s.State)
	}
	return change.Hash(parts...)[:16]
}

// outdated reports whether what a page showed has changed.
func (c *Console) outdated(r *http.Request, actor identity.Actor) (bool, error) {
	ctx := r.Context()
	var shown []inbox.Item
	var sessions []api.Session
	var err, listErr error
	switch id, session := r.FormValue("effect"), r.FormValue("session"); {
	case id != "":
		shown = make([]inbox.Item, 1)
		shown[0], err = c.Core.Inbox.Get(ctx, actor, id)
	case session != "":
		sessions = make([]api.Session, 1)
		sessions[0], err = c.Core.Oversight.Get(ctx, actor, session)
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
		changed := c.Core.Changed()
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
