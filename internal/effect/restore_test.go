package effect

import (
	"testing"

	"interlock/internal/fault"
	"interlock/internal/store"
	"interlock/internal/store/storetest"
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
