package oversight

import (
	"context"
	"math"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/lib/paging"
	"interlock/internal/storage/store"
)

// piece is how many sessions one worker searches at a time.
const piece = 200

// Find is Page for the sessions that match a query, if there is one, by their own scope or by one of their writes.
// It logs a search as a reading of values.
func (s *Sessions) Find(ctx context.Context, person identity.Actor, filter store.SessionFilter, q search.Query) (page search.Page[api.Session], err error) {
	if q.IsEmpty() {
		page.Items, page.Total, err = s.Page(ctx, person, filter)
		return page, err
	}
	if err := person.Require(identity.Read); err != nil {
		return page, err
	}
	if err := s.c.Effects.LogReading(ctx, person, ""); err != nil {
		return page, err
	}
	tx := s.c.DB.Read(ctx, person.Tenant)
	cut := func(p store.Period) (int64, error) { return tx.CutSessions(p, piece) }
	found, err := search.Run(filter.Period, max(search.Enough, filter.Offset+filter.Limit+1), cut, func(p store.Period) (ids []string, err error) {
		rows, err := tx.Sessions(store.SessionFilter{State: filter.State, Target: filter.Target, Targets: person.Reach.Targets, Period: p, Limit: math.MaxInt32})
		for i := 0; i < len(rows) && err == nil; i++ {
			var matched bool
			if matched, err = s.matches(ctx, person, rows[i].ID, q); matched {
				ids = append(ids, rows[i].ID)
			}
		}
		return ids, err
	})
	if err != nil {
		return page, err
	}
	page.Total, page.SearchedTo = found.Total, found.SearchedTo
	page.Items, err = paging.Visible(search.Slice(found.Items, filter.Limit, filter.Offset), func(id string) (api.Session, error) { return s.Get(ctx, person, id) })
	return page, err
}

func (s *Sessions) matches(ctx context.Context, person identity.Actor, id string, q search.Query) (bool, error) {
	scope, err := s.Scope(ctx, person, id)
	if fault.Is(err, fault.NotFound) { // out of reach
		return false, nil
	}
	m := q.Matcher()
	if err != nil || scope.Session == "" || !m.Agent(scope) {
		return false, err
	}
	if m.Scope(scope) && m.Approver() {
		return true, nil
	}
	writes, err := s.c.Effects.Search(ctx, person, store.InboxFilter{Session: id}, q)
	return writes != nil, err
}
