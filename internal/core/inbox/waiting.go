package inbox

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/lib/paging"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Waiting selects what waits for a person's decision.
var Waiting = store.InboxFilter{
	States: []string{api.Requested, api.Staged, api.Queued}, Approvals: []string{api.ApprovalRequired, api.ApprovalPending}, OldestFirst: true,
}

// CameBack reports whether the write was approved, and waits again because its record has changed since.
func (item Item) CameBack() bool { return item.Approvable && item.Reason == string(fault.Drift) }

// A Place is where a waiting item stands among the others. It holds no value, so it may stay in memory after an erasure.
type Place struct {
	store.InboxEntry
	// Group is the same for the items that are shown together.
	Group string
	// SharesRecord is set if they are together because they were made on one record, and not because they are alike.
	SharesRecord bool

	target, operation string
	like, record      string // hashes
	cameBack          bool
}

func placeOf(entry store.InboxEntry, item Item) Place {
	p := Place{InboxEntry: entry, target: item.Target, operation: item.Operation, like: entry.ID, cameBack: item.CameBack()}
	if item.Record == nil || item.Record.Write == nil {
		return p
	}
	w := item.Record.Write
	if !w.IsNew && !item.Record.LikelyReads() {
		p.record = recordKey(p.target, w)
	}
	if !p.cameBack {
		p.like = change.Hash(p.target, p.operation, likeKey(w))
	}
	return p
}

// recordKey is equal for writes to one record: by the id in their address or, failing that, by its words and any id field. It is "" if none is named.
func recordKey(target string, w *effect.Write) string {
	parts := strings.Split(w.Summary[strings.LastIndex(w.Summary, " ")+1:], "/")
	for i, part := range slices.Backward(parts) {
		if afterOrigin := i > 2; afterOrigin && signs.IsRecordID(part) {
			return change.Hash(target, strings.Join(parts[:i+1], "/"))
		}
	}
	if w.Subject.Record == "" {
		return ""
	}
	key := []string{target, w.Subject.Record}
	for _, f := range w.Fields {
		if strings.EqualFold(f.Name, "id") {
			key = append(key, f.Value)
		}
	}
	return change.Hash(key...)
}

// likeKey is equal for writes that change the same labels by the same command. Those that change none must go to the same kind of address.
// It only chooses a table, whose rows show whatever else differs.
func likeKey(w *effect.Write) string {
	at := strings.LastIndex(w.Summary, " ") + 1
	key := []string{w.Likely, w.Summary[:at]}
	for _, c := range w.Changes {
		key = append(key, c.Label)
	}
	if len(w.Changes) == 0 {
		key = append(key, shape.OpenPath(w.Summary[at:]))
	}
	for _, f := range w.Fields {
		if f.Command && f.Label == "" {
			key = append(key, f.Name+"="+f.Value)
		}
	}
	slices.Sort(key)
	return change.Hash(key...)
}

func (in *Inbox) currentPlaces(ctx context.Context, tenant string) ([]Place, error) {
	entries, err := in.db.Read(ctx, tenant).Inbox(Waiting)
	if err != nil {
		return nil, err
	}
	stored, _ := in.places.Load(tenant)
	known, _ := stored.(map[store.InboxEntry]Place)
	all, errs, workers := make([]Place, len(entries)), make([]error, len(entries)), min(runtime.GOMAXPROCS(0), 3)
	var loading sync.WaitGroup
	for first := range workers { // after a start, none is known
		loading.Go(func() {
			for i := first; i < len(entries); i += workers {
				var isKnown bool
				if all[i], isKnown = known[entries[i]]; !isKnown {
					item, err := in.load(ctx, identity.Owner(tenant), entries[i]) // the caller applies the person's reach
					all[i], errs[i] = placeOf(entries[i], item), err
				}
			}
		})
	}
	loading.Wait()
	current := make(map[store.InboxEntry]Place, len(entries))
	for i, err := range errs {
		if err == nil {
			current[entries[i]] = all[i]
		} else if !errors.Is(err, keyring.ErrDamaged) { // showing it will report the damage
			return nil, err
		}
	}
	in.places.Store(tenant, current)
	return all, nil
}

// Places returns all that waits within a person's reach, in the order that it is shown: group by group, oldest first,
// and before all others the groups with a write that came back.
func (in *Inbox) Places(ctx context.Context, person identity.Actor) ([]Place, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	all, err := in.currentPlaces(ctx, person.Tenant)
	all = slices.DeleteFunc(all, func(p Place) bool { return !person.Reach.Covers(p.target, &p.operation) })
	onRecord, rank := map[string]int{}, map[string]int{}
	for _, p := range all {
		onRecord[p.record]++
	}
	for i := range all {
		p := &all[i]
		if p.Group, p.SharesRecord = p.like, p.record != "" && onRecord[p.record] > 1; p.SharesRecord {
			p.Group = p.record
		}
		if p.cameBack {
			rank[p.Group] = min(rank[p.Group], i-len(all))
		} else if _, ranked := rank[p.Group]; !ranked {
			rank[p.Group] = i
		}
	}
	slices.SortStableFunc(all, func(a, b Place) int { return rank[a.Group] - rank[b.Group] })
	return all, err
}

// A Placed is a waiting item, and how it is grouped.
type Placed struct {
	Item
	Group string
	// OnRecord counts the waiting writes to its record, on all pages, if there are several.
	OnRecord int
}

// FindWaiting is Find for what waits, in the order of Places.
func (in *Inbox) FindWaiting(ctx context.Context, person identity.Actor, filter store.InboxFilter, q search.Query) (page search.Page[Placed], err error) {
	all, err := in.Places(ctx, person)
	if err != nil {
		return page, err
	}
	onRecord := map[string]int{}
	for _, p := range all {
		if p.SharesRecord {
			onRecord[p.Group]++
		}
	}
	all = slices.DeleteFunc(all, func(p Place) bool {
		return filter.Target != "" && p.target != filter.Target || p.CreatedAt < filter.Since || filter.Until != 0 && p.CreatedAt >= filter.Until
	})
	if !q.IsEmpty() && len(all) > 0 {
		among := Waiting
		among.Period = store.Period{Since: slices.MinFunc(all, func(a, b Place) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) }).CreatedAt, Until: filter.Until}
		found, err := in.search(ctx, person, among, q, math.MaxInt)
		if err != nil {
			return page, err
		}
		matched := map[string]bool{}
		for _, entry := range found.Items {
			matched[entry.ID] = true
		}
		all, page.SearchedTo = slices.DeleteFunc(all, func(p Place) bool { return !matched[p.ID] }), found.SearchedTo
	}
	page.Total = len(all)
	page.Items, err = paging.Visible(search.Slice(all, filter.Limit, filter.Offset), func(p Place) (Placed, error) {
		item, err := in.load(ctx, person, p.InboxEntry)
		return Placed{item, p.Group, onRecord[p.Group]}, err
	})
	if err == nil && page.Items != nil {
		err = in.effects.LogReading(ctx, person, "")
	}
	return page, err
}
