package oversight

import (
	"cmp"
	"context"
	"math"
	"slices"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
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
	found, err := search.Run(filter.Period, max(search.Enough, filter.Offset+filter.Limit+1), cut, func(p store.Period) ([]string, error) {
		return s.search(ctx, person, store.SessionFilter{State: filter.State, Target: filter.Target, Targets: person.Reach.Targets, Period: p, Limit: math.MaxInt32}, q)
	})
	if err != nil {
		return page, err
	}
	page.Total, page.SearchedTo = found.Total, found.SearchedTo
	page.Items, err = paging.Visible(search.Slice(found.Items, filter.Limit, filter.Offset), func(id string) (api.Session, error) { return s.Get(ctx, person, id) })
	return page, err
}

// search returns the ids of the selected sessions that match, newest first.
func (s *Sessions) search(ctx context.Context, person identity.Actor, filter store.SessionFilter, q search.Query) (ids []string, err error) {
	tx, m, matched := s.c.DB.Read(ctx, person.Tenant), q.Matcher(), map[string]bool{}
	rows, listErr := tx.Sessions(filter)
	writes, writesErr := s.c.Effects.Search(ctx, person, store.InboxFilter{Opened: filter.Period}, q)
	filter.WithNoEffects = true // every effect has its session's scope, so only these are left to open
	others, othersErr := tx.Sessions(filter)
	if err := cmp.Or(listErr, writesErr, othersErr); err != nil {
		return nil, err
	}
	for _, write := range writes {
		matched[write.Session] = true
	}
	for _, row := range others {
		scope, err := s.scopeOf(ctx, person.Tenant, row.ID)
		if err != nil {
			return nil, err
		}
		matched[row.ID] = scope.Session != "" && m.Scope(scope) && m.Agent(scope) && m.Approver()
	}
	return paging.Visible(slices.DeleteFunc(rows, func(row store.Session) bool { return !matched[row.ID] }), func(row store.Session) (string, error) {
		return row.ID, s.CheckReach(ctx, person, identity.Read, row.ID)
	})
}
