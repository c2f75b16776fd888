package console

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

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
		{Title: "Sent, outcome not confirmed", filter: store.EffectFilter{States: []string{effect.Unknown, effect.Escalated}, OldestFirst: true, Limit: 100}},
		{Title: "Approved ahead", filter: store.EffectFilter{States: []string{effect.Authorized}, Limit: 100}},
		{Title: "Recent", filter: store.EffectFilter{States: []string{effect.Verified, effect.Denied, effect.Expired, effect.Compensated}, Limit: 20}},
	}
	for i := 0; i < len(sections) && err == nil; i++ {
		sections[i].Effects, err = c.Engine.List(ctx, actor, sections[i].filter)
		all = append(all, sections[i].Effects...)
	}
	return sections, all, err
}

func (c *Console) liveSessions(ctx context.Context, actor identity.Actor) ([]effect.SessionView, error) {
	return c.Engine.Sessions(ctx, actor, store.SessionFilter{State: "live", Limit: 100})
}

type lists struct {
	Sections []section
	Live     []effect.SessionView
	live     string
}

func (c *Console) lists(ctx context.Context, actor identity.Actor) (l lists, err error) {
	var all []*effect.Effect
	if l.Sections, all, err = c.sections(ctx, actor); err == nil {
		l.Live, err = c.liveSessions(ctx, actor)
	}
	l.live = liveURL(url.Values{"sessions": {sessionStamp(l.Live...)}}, all...)
	return l, err
}

func (c *Console) inbox(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	l, err := c.lists(r.Context(), actor)
	if err != nil {
		return err
	}
	l.Live = slices.DeleteFunc(l.Live, func(s effect.SessionView) bool { return s.Paused == nil })
	title := "Inbox"
	if waiting := len(l.Sections[0].Effects) + len(l.Live); waiting > 0 {
		title = fmt.Sprintf("(%d) Inbox", waiting)
	}
	render(w, http.StatusOK, "inbox.html", frame{Title: title, Actor: actor, Section: "inbox", Live: l.live, Body: l})
	return nil
}

// queue lists what was sent and is not confirmed.
func (c *Console) queue(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	l, err := c.lists(r.Context(), actor)
	if err != nil {
		return err
	}
	render(w, http.StatusOK, "queue.html", frame{Title: "Reconcile", Actor: actor, Section: "reconcile", Live: l.live, Body: l.Sections[1].Effects})
	return nil
}
