package effect

import (
	"strings"
	"testing"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestARestoreLeavesNothingThatCouldBeSent(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		leaving, table := r.begin(r.held.Scope), r.begin(r.held.Scope)
		leaving.Sent, leaving.Readback, leaving.Sending = SentMaybe, ReadbackPending, &Sending{}
		table.Rows, table.Approval = []Row{{ID: "1"}}, Approved
		if err := r.DB.Write(t.Context(), person.Tenant, func(tx *store.Tx) error {
			if err := r.move(tx, table, "approved", nil, Authorized); err != nil {
				return err
			}
			return r.move(tx, leaving, "committing", nil, Authorized, SessionReady, Observing, Prepared, Staged, Committing)
		}); err != nil {
			t.Fatal(err)
		}
		if done, err := r.AfterRestore(t.Context(), person); err != nil || len(done.Unknown) != 2 || len(done.Withdrawn) != 1 {
			t.Fatal(done, err)
		}
		if _, err := r.Approve(t.Context(), person, r.held.ID, "digest", nil); !fault.Is(err, fault.Conflict) {
			t.Errorf("approving what was held: %v", err)
		}
		r.want(t, Unknown, 0)
		if e, err := r.Get(t.Context(), person, leaving.ID); err != nil || !e.verifying() || e.DueAt == 0 {
			t.Errorf("what was leaving is not due to be read back: %+v, %v", e, err)
		}
		if e, err := r.Get(t.Context(), person, table.ID); err != nil || e.State != Expired {
			t.Errorf("the table still stands: %+v, %v", e, err)
		}
	})
}

func TestAWriteThatARestoreLeftUnknownIsNotMadeAgain(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx := t.Context()
		done, err := r.AfterRestore(ctx, person)
		check(t, err)
		check(t, errorOf(r.Authority.Lift(ctx, person, done.Switch)))
		scope, err := r.newSession(ctx)
		check(t, err)
		if _, err := r.Propose(ctx, scope, nil, Caught{Proposal: &counted{}}); !fault.Is(err, fault.Duplicate) {
			t.Errorf("while it is unknown: %v", err)
		}
		check(t, errorOf(r.Reconcile(ctx, person, r.held.ID, true, "")))
		check(t, errorOf(r.Propose(ctx, scope, nil, Caught{Proposal: &counted{}})))
		if _, err := r.Receipt(ctx, person, r.held.ID); err == nil || !strings.Contains(err.Error(), "restored") {
			t.Errorf("its receipt: %v", err)
		}
	})
}

func TestWhatARestoreLeftUnknownCanBeCancelled(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test") // nothing is read back
	target, row := r.Authority.Filed("local", "shop"), Row{"A", map[string]any{"ref": "A"}}
	e, err := r.Prepare(ctx, scope, op, row)
	check(t, err)
	done, err := r.AfterRestore(ctx, person)
	check(t, err)
	check(t, errorOf(r.Authority.Lift(ctx, person, done.Switch)))
	if _, err := r.UndoParams(ctx, target, "cancel", row.ID); !fault.Is(err, fault.Conflict) {
		t.Errorf("while it is unknown: %v", err)
	}
	check(t, errorOf(r.Reconcile(ctx, person, e.ID, true, "")))
	if fixed, err := r.UndoParams(ctx, target, "cancel", row.ID); err != nil || fixed != nil {
		t.Errorf("what was sent is not known, and yet it fixes %v: %v", fixed, err)
	}
	scope, err = r.newSession(ctx)
	check(t, err)
	check(t, errorOf(r.Prepare(ctx, scope, target.Operations["cancel"], row)))
}
