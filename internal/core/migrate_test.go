package core_test

import (
	"os"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/storage/store/storetest"
)

// The first release wrote this store with two runs, and a person approved one of them.
func TestApprovalsOfFormat1StillStand(t *testing.T) {
	ctx, place := t.Context(), storetest.Place{Dir: t.TempDir()}
	check(t, os.CopyFS(place.Dir, os.DirFS("testdata/format-1-tables")))
	text, err := os.ReadFile(place.Dir + "/policy.yaml")
	check(t, err)
	p, err := policy.Parse("", text)
	check(t, err)
	r := newNode(t, place)
	r.Ahead.Store(int64(time.Until(time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC))))
	check(t, r.SetPolicy(ctx, p))
	check(t, r.SetPolicy(ctx, p))

	scope, err := r.Authority.Scope(ctx, authority.Request{Actor: identity.Runner("local")})
	check(t, err)
	rows := []api.Row{{ID: "approved", Params: map[string]any{"ref": "approved"}}, {ID: "waiting", Params: map[string]any{"ref": "waiting"}}}
	left, _, err := r.Tables.Unapproved(ctx, scope, p.Targets["shop"].Operations["order"], rows)
	if err != nil || len(left) != 1 || left[0].ID != "waiting" {
		t.Fatalf("these need approval: %v, %v", left, err)
	}
	table, err := r.Tables.Ask(ctx, scope, p.Targets["shop"].Operations["order"], left)
	check(t, err)
	if time.UnixMilli(table.CreatedAt).UTC().Day() != 30 {
		t.Error("the table that was waiting has been asked for again")
	}
	check(t, errorOf(r.Inbox.Approve(ctx, person, table.ID, table.Subject.Digest, nil)))
	if left, _, err = r.Tables.Unapproved(ctx, scope, p.Targets["shop"].Operations["order"], rows); err != nil || len(left) > 0 {
		t.Errorf("these still need approval: %v, %v", left, err)
	}
}
