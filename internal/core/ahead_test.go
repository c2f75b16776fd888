package core_test

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store/storetest"
)

func TestRevokingAPersonFromAProviderVoidsWhatTheyApprovedAhead(t *testing.T) {
	voidsApprovalsAhead(t, func(r *rig, clerk identity.Actor) error {
		return errorOf(r.Authority.Revoke(t.Context(), person, clerk.Name))
	})
}

func TestLosingTheRightToApproveVoidsWhatWasApprovedAhead(t *testing.T) {
	voidsApprovalsAhead(t, func(r *rig, clerk identity.Actor) error {
		clerk.Role = identity.Auditor
		return errorOf(r.Directory.Admit(t.Context(), clerk))
	})
}

func voidsApprovalsAhead(t *testing.T, alter func(*rig, identity.Actor) error) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		ctx, r := t.Context(), newNode(t, place)
		w := newWorld()
		source := httptest.NewServer(w)
		defer source.Close()
		op, scope := r.takeOrders(t, source.URL)
		check(t, r.Start(ctx))
		directory, clerk := r.Directory, identity.Actor{Tenant: "local", ID: "o_1", Name: "clerk", Role: identity.Approver}
		rows := []api.Row{{ID: "A", Params: map[string]any{"ref": "A"}}}
		wantLeft := func(want int, when string) {
			t.Helper()
			if left, _, err := r.Tables.Unapproved(ctx, scope, op, rows); err != nil || len(left) != want {
				t.Fatalf("%s, %d rows need approval: %v", when, len(left), err)
			}
		}
		approve := func() {
			t.Helper()
			check(t, errorOf(directory.Admit(ctx, clerk)))
			table, err := r.Tables.Ask(ctx, scope, op, rows)
			check(t, err)
			check(t, errorOf(r.Inbox.Approve(ctx, clerk, table.ID, table.Subject.Digest, nil)))
		}
		approve()
		e, err := r.Proposals.Prepare(ctx, scope, op, rows[0])
		check(t, err)
		check(t, errorOf(r.Proposals.Propose(ctx, scope, e, effect.Caught{Proposal: &order{world: w, reference: "A"}})))
		place.Exec(t, fmt.Sprintf("UPDATE credentials SET created_at = created_at - %d, expires_at = expires_at - %[1]d", 2*identity.SignInLife.Milliseconds()))
		wantLeft(0, "once their sign-in is merely over")

		check(t, alter(r, clerk))
		check(t, errorOf(directory.Admit(ctx, clerk)))
		if e, _ := r.Proposals.Commit(ctx, scope.Actor, e.ID, ""); e.Reason != string(fault.ApprovalLapsed) || w.sends["A"] > 0 {
			t.Errorf("it was sent %d times, and is %s (%s)", w.sends["A"], e.State, e.Reason)
		}
		wantLeft(1, "though they have signed in again")
		r.Ahead.Store(int64(100 * time.Millisecond)) // an approval given in the millisecond of the revocation is void
		approve()
		wantLeft(0, "once they have approved afresh")
	})
}
