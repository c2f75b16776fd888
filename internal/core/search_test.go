package core_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func (r *rig) find(t *testing.T, who identity.Actor, filter store.InboxFilter, q search.Query) (ids []string) {
	t.Helper()
	page, err := r.Inbox.Find(t.Context(), who, filter, q)
	check(t, err)
	for _, item := range page.Items {
		ids = append(ids, item.ID)
	}
	if page.Total != len(ids) || page.SearchedTo != 0 {
		t.Errorf("%+v: %d shown of %d, searched to %d", q, len(ids), page.Total, page.SearchedTo)
	}
	return ids
}

func TestASearchFindsValuesAndNothingElse(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		odd := r.hold(t, &form{text: "R&D <Straße> \"Οδός\" C:\\tmp\n100%_"})
		large := r.hold(t, &form{text: strings.Repeat("filler ", 200_000) + "Needle"})
		check(t, errorOf(r.Inbox.SendBack(t.Context(), person, odd.ID, "Use the depot")))
		for q, want := range map[search.Query][]string{
			{Text: "r&d <STRASSE>"}: {odd.ID}, {Text: `"ΟΔΌΣ" c:\TMP`}: {odd.ID}, {Text: "\n100%_"}: {odd.ID}, {Text: "DEPOT"}: {odd.ID}, {Text: odd.ID}: {odd.ID},
			{Text: "needle"}: {large.ID}, {Text: "birch", Approver: "OWNER"}: {odd.ID}, {Text: "needle", Agent: "local"}: {large.ID},
			{Text: "needle", Agent: "another"}: nil, {Text: "policy_revision"}: nil, {Text: "u0026"}: nil, {Text: "\x00\xff"}: nil,
		} {
			if got := r.find(t, person, store.InboxFilter{}, q); !slices.Equal(got, want) {
				t.Errorf("%q found %v, want %v", q, got, want)
			}
		}
		for _, filter := range []store.InboxFilter{{Target: "another"}, {Target: "\x00"}, {States: []string{api.Verified}}, {Period: store.Period{Until: odd.CreatedAt}}} {
			if got := r.find(t, person, filter, search.Query{Text: "birch"}); got != nil {
				t.Errorf("%+v found %v", filter, got)
			}
		}
	})
}

func stored(at int64, operation string) *effect.Effect {
	return &effect.Effect{
		Effect: store.Effect{State: api.Expired, CreatedAt: at},
		Detail: effect.Detail{Operation: operation, Write: &effect.Write{Fields: []api.Field{{Value: "Cedar"}}}},
	}
}

func TestASearchKeepsToReachTenantAndErasure(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx, q := t.Context(), search.Query{Text: "cedar"}
		order, refund, foreign := stored(1, "order"), stored(2, "refund"), stored(3, "order")
		r.Store(t, authority.Scope{Actor: identity.StdioAgent("local"), Target: "shop", Task: "Stock up"}, order)
		r.Store(t, authority.Scope{Actor: identity.StdioAgent("local"), Target: "bank"}, refund)
		r.Store(t, authority.Scope{Actor: identity.StdioAgent("other"), Target: "shop"}, foreign)
		wants := func(who identity.Actor, q search.Query, want ...*effect.Effect) {
			t.Helper()
			sessions, err := r.Oversight.Find(ctx, who, store.SessionFilter{}, q)
			check(t, err)
			if got := r.find(t, who, store.InboxFilter{}, q); !slices.EqualFunc(got, want, func(id string, e *effect.Effect) bool { return id == e.ID }) {
				t.Errorf("%+v found the effects %v", who.Reach, got)
			}
			if sessions.Total != len(want) || !slices.EqualFunc(sessions.Items, want, func(s api.Session, e *effect.Effect) bool { return s.ID == e.SessionID }) {
				t.Errorf("%+v found the sessions %v", who.Reach, sessions)
			}
		}
		within := func(reach identity.Reach) identity.Actor {
			return identity.Actor{Tenant: "local", ID: "k_1", Role: identity.Auditor, Reach: reach}
		}
		wants(person, q, refund, order)
		wants(person, search.Query{Text: "stock UP"}, order)
		wants(within(identity.Reach{Targets: []string{"shop"}}), q, order)
		wants(within(identity.Reach{Operations: []string{"refund"}}), q, refund)
		idle, err := r.Authority.Scope(ctx, authority.Request{Actor: identity.StdioAgent("local"), Task: "Look at the Öresund"})
		check(t, err)
		check(t, r.Registry.Journal().Register(ctx, idle, r.Authority.InForce("local", idle.Target), idle.Expires, 0))
		if page, err := r.Oversight.Find(ctx, person, store.SessionFilter{}, search.Query{Text: "öresund"}); err != nil || page.Total != 1 {
			t.Errorf("of a session with no write: %+v, %v", page, err)
		}
		check(t, r.Retention.Erase(ctx, person, refund.SessionID))
		wants(person, q, order)
		if _, err := r.Inbox.Find(ctx, identity.StdioAgent("local"), store.InboxFilter{}, q); !fault.Is(err, fault.Forbidden) {
			t.Errorf("an agent's search gave %v", err)
		}
	})
}

func TestASearchIsLoggedAndSaysWhereItStopped(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		const all = 3500
		var effects []*effect.Effect
		for i := range all {
			effects = append(effects, stored(int64(1+i/7), "")) // several in each millisecond
		}
		r.Store(t, authority.Scope{Actor: identity.StdioAgent("local"), Target: "shop"}, effects...)
		r.find(t, person, store.InboxFilter{}, search.Query{Text: "nowhere"})
		if read, err := r.DB.Read(t.Context(), "local").RecordsOfKind("values.read"); err != nil || len(read) != 1 {
			t.Errorf("a search left %d records: %v", len(read), err)
		}
		found, searches := 0, 0
		for filter := (store.InboxFilter{Limit: 1}); searches == 0 || filter.Until != 0; searches++ {
			page, err := r.Inbox.Find(t.Context(), person, filter, search.Query{Text: "cedar"})
			check(t, err)
			found, filter.Until = found+page.Total, page.SearchedTo
		}
		if found != all || searches < 2 {
			t.Errorf("%d searches found %d", searches, found)
		}
	})
}
