package console

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/internal/change"
	"interlock/internal/effect"
	"interlock/internal/identity"
	"interlock/internal/store"
)

type section struct {
	Title, Empty string
	Effects      []*effect.Effect
	filter       store.EffectFilter
}

func (c *Console) sections(ctx context.Context, actor identity.Actor) (sections []section, all []*effect.Effect, err error) {
	sections = []section{
		{Title: "Waiting for you", Empty: "Nothing is waiting. When an agent submits something, it appears here.", filter: store.EffectFilter{
			States: []string{effect.Requested, effect.Staged, effect.Committing}, OldestFirst: true, Limit: 100,
		}},
		{Title: "Sent, outcome not confirmed", filter: store.EffectFilter{States: []string{effect.Unknown, effect.Escalated}, Limit: 100}},
		{Title: "Approved ahead", filter: store.EffectFilter{States: []string{effect.Authorized}, Limit: 100}},
		{Title: "Recent", filter: store.EffectFilter{States: []string{effect.Verified, effect.Denied, effect.Expired, effect.Compensated}, Limit: 20}},
	}
	for i := 0; i < len(sections) && err == nil; i++ {
		sections[i].Effects, err = c.Engine.List(ctx, actor, sections[i].filter)
		all = append(all, sections[i].Effects...)
	}
	return sections, all, err
}

func (c *Console) inbox(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	sections, all, err := c.sections(r.Context(), actor)
	if err != nil {
		return err
	}
	title := "Inbox"
	if waiting := len(sections[0].Effects); waiting > 0 {
		title = fmt.Sprintf("(%d) Inbox", waiting)
	}
	render(w, http.StatusOK, "inbox.html", frame{Title: title, Actor: actor, Live: liveURL("", all...), Body: sections})
	return nil
}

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

func liveURL(id string, shown ...*effect.Effect) string {
	return Path + "/live?" + url.Values{"effect": {id}, "stamp": {stamp(shown...)}, "approved": {fmt.Sprint(anyApproved(shown))}}.Encode()
}

// live sends one event, when the page that asked is out of date.
func (c *Console) live(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx := r.Context()
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	for {
		changed := c.Engine.Changed()
		var shown []*effect.Effect
		var err error
		if id := r.FormValue("effect"); id != "" {
			shown = make([]*effect.Effect, 1)
			shown[0], err = c.Engine.Get(ctx, actor, id)
		} else {
			_, shown, err = c.sections(ctx, actor)
		}
		if err != nil {
			return nil //nolint:nilerr // the stream has begun, and the browser will ask again
		}
		if stamp(shown...) != r.FormValue("stamp") || r.FormValue("approved") == "true" && !anyApproved(shown) {
			_, _ = fmt.Fprint(w, "data: changed\n\n")
			return nil
		}
		select {
		case <-changed:
		case <-time.After(time.Second): // for what other processes do
		case <-ctx.Done():
			return nil
		}
	}
}
