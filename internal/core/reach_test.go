package core_test

import (
	"testing"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func approverOf(target string) identity.Actor {
	return identity.Actor{Tenant: "local", ID: "k_1", Name: "clerk", Role: identity.Approver, Reach: identity.Reach{Targets: []string{target}}}
}

func TestAnErasedEffectIsListedToThoseWhoReachItsTarget(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	e := r.hold(t, &form{text: "1"})
	check(t, r.Retention.Erase(ctx, person, e.SessionID))
	if items, total, err := r.Inbox.Page(ctx, approverOf(e.Scope.Target), store.InboxFilter{}); err != nil || total != 1 || len(items) != 1 {
		t.Errorf("the page has %d of %d: %v", len(items), total, err)
	}
	if _, err := r.Inbox.Get(ctx, approverOf("another"), e.ID); !fault.Is(err, fault.NotFound) {
		t.Errorf("an approver of another target got %v", err)
	}
}

func TestATableIsUnknownToThoseWhoMayNotReadIt(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test")
	table, err := r.Tables.Ask(ctx, scope, op, []api.Row{{ID: "A", Params: map[string]any{"ref": "A"}}})
	check(t, err)
	for call, err := range map[string]error{
		"an edit from another target": errorOf(r.Inbox.Approve(ctx, approverOf("another"), table.ID, table.Subject.Digest, []api.Edit{{Field: "b1"}})),
		"a user's read":               errorOf(r.Tables.Get(ctx, identity.Actor{Tenant: "local", ID: "u", Role: identity.User}, table.ID)),
	} {
		if !fault.Is(err, fault.NotFound) {
			t.Errorf("%s got %v", call, err)
		}
	}
	if _, err := r.Inbox.Reconcile(ctx, person, table.ID, true, ""); !fault.Is(err, fault.Conflict) {
		t.Errorf("reconciling it gave %v", err)
	}
}

func TestARowOfARejectedTableIsReportedErasedWithIt(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test")
	row := api.Row{ID: "A", Params: map[string]any{"ref": "A"}}
	table, err := r.Tables.Ask(ctx, scope, op, []api.Row{row})
	check(t, err)
	check(t, errorOf(r.Inbox.Reject(ctx, person, table.ID, "")))
	check(t, r.Retention.Erase(ctx, person, table.TrailID))
	e, err := r.Proposals.Find(ctx, scope, op.Name(), row)
	check(t, err)
	if v := r.Effects.View(e); v.State != api.Denied || !v.Erased || v.Detail != "" || v.ExpiresAt != "" {
		t.Errorf("its row is %+v", v)
	}
}
