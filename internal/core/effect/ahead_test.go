package effect

import (
	"fmt"
	"net/http/httptest"
	"testing"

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
		return errorOf(identity.NewDirectory(r.DB, r.Log).Admit(t.Context(), clerk))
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
		directory, clerk := identity.NewDirectory(r.DB, r.Log), identity.Actor{Tenant: "local", ID: "o_1", Name: "clerk", Role: identity.Approver}
		rows := []Row{{"A", map[string]any{"ref": "A"}}}
		wantLeft := func(want int, when string) {
			t.Helper()
			if left, _, err := r.Unapproved(ctx, scope, op.Name(), rows); err != nil || len(left) != want {
				t.Fatalf("%s, %d rows need approval: %v", when, len(left), err)
			}
		}
		approve := func() {
			t.Helper()
			check(t, errorOf(directory.Admit(ctx, clerk)))
			table, err := r.AskAhead(ctx, scope, op, rows)
			check(t, err)
			check(t, errorOf(r.Approve(ctx, clerk, table.ID, table.Write.Digest, nil)))
		}
		approve()
		e, err := r.Prepare(ctx, scope, op, rows[0])
		check(t, err)
		check(t, errorOf(r.Propose(ctx, scope, e, Caught{Proposal: &order{world: w, reference: "A"}})))
		place.Exec(t, fmt.Sprintf("UPDATE credentials SET created_at = created_at - %d, expires_at = expires_at - %[1]d", 2*identity.SignInLife.Milliseconds()))
		wantLeft(0, "once their sign-in is merely over")

		check(t, alter(r, clerk))
		check(t, errorOf(directory.Admit(ctx, clerk)))
		if e, _ := r.Commit(ctx, scope.Actor, e.ID); e.Reason != string(fault.ApprovalLapsed) || w.sends["A"] > 0 {
			t.Errorf("it was sent %d times, and is %s (%s)", w.sends["A"], e.State, e.Reason)
		}
		wantLeft(1, "though they have signed in again")
		r.ahead.Store(int64(pollInterval)) // a word given in the millisecond of the revocation is void
		approve()
		wantLeft(0, "once they have approved afresh")
	})
}
