package console

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

type section struct {
	Title, Empty string
	Effects      []*effect.Effect
	// Total counts all its pages. Previous and Next are their addresses, if there are any.
	Total          int
	Previous, Next string
	filter         store.EffectFilter
}

// load fetches the page of a section that the query asks for.
func (c *Console) load(ctx context.Context, actor identity.Actor, s *section, key string, query url.Values) (err error) {
	skip, _ := strconv.ParseUint(query.Get(key), 10, 31) // the first page, unless it is a number
	s.filter.Offset = int(skip)
	if s.Effects, s.Total, err = c.Engine.Page(ctx, actor, s.filter); s.filter.Offset > 0 {
		s.Previous = fmt.Sprintf("?%s=%d", key, max(s.filter.Offset-s.filter.Limit, 0))
	}
	if next := s.filter.Offset + s.filter.Limit; next < s.Total {
		s.Next = fmt.Sprintf("?%s=%d", key, next)
	}
	return err
}

func (c *Console) sections(ctx context.Context, actor identity.Actor, query url.Values) (sections []section, all []*effect.Effect, err error) {
	sections = []section{
		{Title: "Waiting for you", Empty: "Nothing is waiting. When an agent submits something, it appears here.", filter: store.EffectFilter{
			States: []string{effect.Requested, effect.Staged, effect.Committing}, OldestFirst: true, Limit: 100,
		}},
		{Title: "Sent, outcome not confirmed", filter: store.EffectFilter{States: []string{effect.Unknown, effect.Escalated}, OldestFirst: true, Limit: 100}},
		{Title: "Approved ahead", filter: store.EffectFilter{States: []string{effect.Authorized}, Limit: 100}},
		{Title: "Recent", filter: store.EffectFilter{States: []string{effect.Verified, effect.Denied, effect.Expired, effect.Compensated}, Limit: 20}},
	}
	for i := 0; i < len(sections) && err == nil; i++ {
		err = c.load(ctx, actor, &sections[i], fmt.Sprint("skip", i), query)
		all = append(all, sections[i].Effects...)
	}
	return sections, all, err
}

func (c *Console) liveSessions(ctx context.Context, actor identity.Actor) ([]effect.SessionView, error) {
	return c.Engine.Sessions(ctx, actor, store.SessionFilter{State: "live", Limit: math.MaxInt32})
}

type lists struct {
	Sections []section
	Live     []effect.SessionView
	live     string
}

func (c *Console) lists(ctx context.Context, actor identity.Actor, query url.Values) (l lists, err error) {
	var all []*effect.Effect
	if l.Sections, all, err = c.sections(ctx, actor, query); err == nil {
		l.Live, err = c.liveSessions(ctx, actor)
	}
	watched := url.Values{"sessions": {sessionStamp(l.Live...)}}
	for i, s := range l.Sections {
		if s.filter.Offset > 0 {
			watched.Set(fmt.Sprint("skip", i), strconv.Itoa(s.filter.Offset))
		}
	}
	l.live = liveURL(watched, all...)
	return l, err
}

func (c *Console) inbox(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	l, err := c.lists(r.Context(), actor, r.URL.Query())
	if err != nil {
		return err
	}
	l.Live = slices.DeleteFunc(l.Live, func(s effect.SessionView) bool { return s.Paused == nil })
	title := "Inbox"
	if waiting := l.Sections[0].Total + len(l.Live); waiting > 0 {
		title = fmt.Sprintf("(%d) Inbox", waiting)
	}
	render(w, http.StatusOK, "inbox.html", frame{Title: title, Actor: actor, Section: "inbox", Live: l.live, Body: l})
	return nil
}

// queue lists what was sent and is not confirmed.
func (c *Console) queue(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	l, err := c.lists(r.Context(), actor, r.URL.Query())
	if err != nil {
		return err
	}
	render(w, http.StatusOK, "queue.html", frame{Title: "Reconcile", Actor: actor, Section: "reconcile", Live: l.live, Body: l.Sections[1]})
	return nil
}
