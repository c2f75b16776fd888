package console

import (
	"context"
	"math"
	"net/http"

	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/storage/store"
)

const sessionsPerPage = 50

var sessionStates = []option{{"", "Any state"}, {"live", "Live"}, {"running", "Running"}, {"paused", "Paused"}, {"ended", "Ended"}}

type sessionsPage struct {
	Filters filters
	Pages   pages
	// Live is set apart only while nothing is filtered.
	Live, Found []sessionRow
	Plain       bool
}

func (c *Console) findSessions(ctx context.Context, actor identity.Actor, f filters, state string, size int) (rows []sessionRow, _ pages, err error) {
	page, err := c.Core.Oversight.Find(ctx, actor, store.SessionFilter{State: state, Target: f.Target, Period: f.period, Limit: size, Offset: f.skip}, f.Query)
	rows = make([]sessionRow, len(page.Items))
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i].Session = page.Items[i]
		rows[i].Scope, err = c.Core.Oversight.Scope(ctx, actor, rows[i].ID)
	}
	return rows, pagesOf(page, f, size), err
}

func (c *Console) sessions(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	f, err := c.filtersOf(r.URL.Query(), actor)
	f.States = sessionStates
	p, state := sessionsPage{Filters: f, Plain: !f.Narrowed() && f.State == ""}, f.State
	if err == nil && p.Plain {
		state = "ended"
		p.Live, _, err = c.findSessions(r.Context(), actor, filters{values: f.values}, "live", math.MaxInt32)
	}
	if err == nil {
		p.Found, p.Pages, err = c.findSessions(r.Context(), actor, f, state, sessionsPerPage)
	}
	if err != nil {
		return err
	}
	page := frame{Title: "Sessions", Actor: actor, Section: "sessions", Body: p}
	if f.IsEmpty() { // a search is too costly to repeat at each change
		page.Live = liveURL("")
	}
	render(w, http.StatusOK, "sessions.html", page)
	return nil
}

// sessionWrites are the newest of a session's writes, and how many it has.
type sessionWrites struct {
	Session string
	Items   []inbox.Item
	Total   int
}

func (c *Console) writesOf(ctx context.Context, actor identity.Actor, session string) (writes sessionWrites, err error) {
	writes.Session = session
	writes.Items, writes.Total, err = c.Core.Inbox.Page(ctx, actor, store.InboxFilter{Session: session, Limit: writesPerPage})
	if writes.Items != nil && c.Core.Effects.LogReading(ctx, actor, "") != nil {
		writes.Items = nil // values are not shown unlogged, but on a full disk the page must still offer Stop
	}
	return writes, err
}
