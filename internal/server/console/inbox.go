package console

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/storage/store"
)

type section struct {
	Title, Empty string
	Effects      []inbox.Item
	// Total counts all its pages. Previous and Next are their addresses, if there are any.
	Total          int
	Previous, Next string
	filter         store.InboxFilter
}

// load fetches the page of a section that the query asks for.
func (c *Console) load(ctx context.Context, actor identity.Actor, s *section, key string, query url.Values) (err error) {
	skip, _ := strconv.ParseUint(query.Get(key), 10, 31) // the first page, unless it is a number
	s.filter.Offset = int(skip)
	if s.Effects, s.Total, err = c.Core.Inbox.Page(ctx, actor, s.filter); s.filter.Offset > 0 {
		s.Previous = fmt.Sprintf("?%s=%d", key, max(s.filter.Offset-s.filter.Limit, 0))
	}
	if next := s.filter.Offset + s.filter.Limit; next < s.Total {
		s.Next = fmt.Sprintf("?%s=%d", key, next)
	}
	return err
}

func (c *Console) sections(ctx context.Context, actor identity.Actor, query url.Values) (sections []section, all []inbox.Item, err error) {
	sections = []section{
		{Title: "Waiting for you", Empty: "Nothing is waiting. When an agent submits something, it appears here.", filter: store.InboxFilter{
			States: []string{api.Requested, api.Staged, api.Committing}, OldestFirst: true, Limit: 100,
		}},
		{Title: "Sent, outcome not confirmed", filter: store.InboxFilter{States: []string{api.Unknown, api.Escalated}, OldestFirst: true, Limit: 100}},
		{Title: "Approved ahead", filter: store.InboxFilter{States: []string{api.Authorized}, Limit: 100}},
		{Title: "Recent", filter: store.InboxFilter{States: []string{api.Verified, api.Denied, api.Expired, api.Compensated}, Limit: 20}},
	}
	for i := 0; i < len(sections) && err == nil; i++ {
		err = c.load(ctx, actor, &sections[i], fmt.Sprint("skip", i), query)
		all = append(all, sections[i].Effects...)
	}
	return sections, all, err
}

func (c *Console) liveSessions(ctx context.Context, actor identity.Actor) ([]api.Session, error) {
	live, _, err := c.Core.Oversight.Page(ctx, actor, store.SessionFilter{State: "live", Limit: math.MaxInt32})
	return live, err
}

type lists struct {
	Sections  []section
	Live      []api.Session
	Questions int
	live      string
}

func (c *Console) lists(ctx context.Context, actor identity.Actor, query url.Values) (l lists, err error) {
	var all []inbox.Item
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

func (c *Console) showInbox(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	l, err := c.lists(r.Context(), actor, r.URL.Query())
	if err != nil {
		return err
	}
	l.Live = slices.DeleteFunc(l.Live, func(s api.Session) bool { return s.Paused == nil })
	if l.Questions, err = c.openQuestions(r.Context(), actor); err != nil {
		return err
	}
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
