package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/lib/paging"
	"interlock/internal/storage/store"
)

// piece is how many effects one worker searches at a time.
const piece = 1000

// Page returns one page of the items within a person's reach, and how many there are on all pages.
func (in *Inbox) Page(ctx context.Context, person identity.Actor, filter store.InboxFilter) (items []Item, total int, err error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, 0, err
	}
	filter.Targets = person.Reach.Targets
	list := func(limit, offset int) ([]store.InboxEntry, error) {
		filter.Limit, filter.Offset = limit, offset
		return in.db.Read(ctx, person.Tenant).Inbox(filter)
	}
	var count func() (int, error)
	if person.Reach.Operations == nil { // an operation's name is encrypted, so the store cannot count by it
		count = func() (int, error) { return in.Count(ctx, person, filter) }
	}
	return paging.Page(filter.Limit, filter.Offset, list, func(entry store.InboxEntry) (Item, error) { return in.load(ctx, person, entry) }, count)
}

// First returns the first few items of a list, without the cost of counting the rest. The limit applies before a reach by operation does.
func (in *Inbox) First(ctx context.Context, person identity.Actor, filter store.InboxFilter) ([]Item, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	filter.Targets = person.Reach.Targets
	entries, err := in.db.Read(ctx, person.Tenant).Inbox(filter)
	if err != nil || entries == nil {
		return nil, err
	}
	if err := in.effects.LogReading(ctx, person, ""); err != nil {
		return nil, err
	}
	return paging.Visible(entries, func(entry store.InboxEntry) (Item, error) { return in.load(ctx, person, entry) })
}

// Count returns how many of the selected items are within a person's reach.
func (in *Inbox) Count(ctx context.Context, person identity.Actor, filter store.InboxFilter) (int, error) {
	if err := person.Require(identity.Read); err != nil {
		return 0, err
	}
	if filter.Targets, filter.Limit = person.Reach.Targets, 1; person.Reach.Operations != nil {
		_, total, err := in.Page(ctx, person, filter)
		return total, err
	}
	all, err := in.db.Read(ctx, person.Tenant).InboxBacklog(filter)
	return int(all.Count), err
}

func (in *Inbox) load(ctx context.Context, person identity.Actor, entry store.InboxEntry) (Item, error) {
	if entry.Kind == store.OfTable {
		return in.ofTable(in.tables.Get(ctx, person, entry.ID))
	}
	return in.ofEffect(in.effects.Get(ctx, person, entry.ID))
}

// Find is Page for the items that match a query, if there is one, newest first. It logs that the person reads values.
func (in *Inbox) Find(ctx context.Context, person identity.Actor, filter store.InboxFilter, q search.Query) (page search.Page[Item], err error) {
	if q.IsEmpty() {
		if page.Items, page.Total, err = in.Page(ctx, person, filter); err == nil && page.Items != nil {
			err = in.effects.LogReading(ctx, person, "")
		}
		return page, err
	}
	found, err := in.search(ctx, person, filter, q, max(search.Enough, filter.Offset+filter.Limit+1))
	if err != nil {
		return page, err
	}
	page.Total, page.SearchedTo = found.Total, found.SearchedTo
	page.Items, err = paging.Visible(search.Slice(found.Items, filter.Limit, filter.Offset), func(entry store.InboxEntry) (Item, error) { return in.load(ctx, person, entry) })
	return page, err
}

// search is logged even if it finds nothing, since that too tells of values. The query is not, since it may be a value itself.
func (in *Inbox) search(ctx context.Context, person identity.Actor, filter store.InboxFilter, q search.Query, enough int) (none search.Page[store.InboxEntry], err error) {
	if err := person.Require(identity.Read); err != nil {
		return none, err
	}
	if err := in.effects.LogReading(ctx, person, ""); err != nil {
		return none, err
	}
	tx := in.db.Read(ctx, person.Tenant)
	filter.Targets, filter.Limit = person.Reach.Targets, 0
	cut := func(p store.Period) (int64, error) { return tx.CutEffects(p, piece) }
	return search.Run(filter.Period, enough, cut, func(p store.Period) ([]store.InboxEntry, error) {
		filter := filter
		filter.Period = p
		effects, err := in.effects.Search(ctx, person, filter, q)
		tables, tablesErr := in.searchTables(ctx, person, filter, q)
		return slices.SortedFunc(slices.Values(append(effects, tables...)), func(a, b store.InboxEntry) int {
			return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), strings.Compare(a.ID, b.ID))
		}), cmp.Or(err, tablesErr)
	})
}

func (in *Inbox) searchTables(ctx context.Context, person identity.Actor, filter store.InboxFilter, q search.Query) (found []store.InboxEntry, err error) {
	filter.Kind = store.OfTable
	entries, err := in.db.Read(ctx, person.Tenant).Inbox(filter)
	for i, m := 0, q.Matcher(); i < len(entries) && err == nil; i++ {
		var table *approval.Approval
		if table, err = in.tables.Get(ctx, person, entries[i].ID); fault.Is(err, fault.NotFound) {
			err = nil
		} else if err == nil && matches(table, m) {
			found = append(found, entries[i])
		}
	}
	return found, err
}

func matches(t *approval.Approval, m *search.Matcher) bool {
	return !t.Erased() && m.Agent(t.Scope) && m.Approver(t.Decision) && (m.Scope(t.Scope) || m.Text(t.ID, t.Operation, t.Subject.Summary, t.Explanation) ||
		slices.ContainsFunc(t.Rows, func(row api.Row) bool { return m.Text(row.ID) || m.Value(row.Params) }))
}
