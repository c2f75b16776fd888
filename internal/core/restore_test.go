package core_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/store/storetest"
)

// A stuck is an order whose send does not return until it is released.
type stuck struct {
	order
	sending, release chan struct{}
}

func (s *stuck) Connect(context.Context) (change.Sender, error) { return s, nil }

func (s *stuck) Send(context.Context) (change.Response, error) {
	close(s.sending)
	<-s.release
	return change.Response{}, errors.New("lost")
}

func TestARestoreLeavesNothingThatCouldBeSent(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		source := httptest.NewServer(newWorld())
		defer source.Close()
		op, scope := r.takeOrders(t, source.URL)
		check(t, r.SetPolicy(t.Context(), r.Authority.Policy()))
		table, err := r.Tables.Ask(t.Context(), scope, op, []api.Row{{ID: "1", Params: map[string]any{"ref": "1"}}})
		check(t, err)
		check(t, errorOf(r.Inbox.Approve(t.Context(), person, table.ID, table.Subject.Digest, nil)))
		leaving, err := r.Proposals.Prepare(t.Context(), scope, op, table.Rows[0])
		check(t, err)
		write := &stuck{order: order{reference: "1"}, sending: make(chan struct{}), release: make(chan struct{})}
		defer close(write.release)
		check(t, errorOf(r.Proposals.Propose(t.Context(), scope, leaving, effect.Caught{Proposal: write})))
		check(t, errorOf(r.Proposals.CommitUntil(t.Context(), scope.Actor, leaving.ID, 0, (*effect.Effect).Settled)))
		<-write.sending

		if done, err := r.Incidents.AfterRestore(t.Context(), person); err != nil || len(done.Unknown) != 2 || len(done.Withdrawn) != 1 {
			t.Fatal(done, err)
		}
		if _, err := r.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); !fault.Is(err, fault.Conflict) {
			t.Errorf("approving what was held: %v", err)
		}
		r.want(t, api.Unknown, 0)
		if e, err := r.Effects.Get(t.Context(), person, leaving.ID); err != nil || e.State != api.Unknown || e.Readback != api.ReadbackPending || e.DueAt == 0 {
			t.Errorf("what was leaving is not due to be read back: %+v, %v", e, err)
		}
		if e, err := r.Tables.Get(t.Context(), person, table.ID); err != nil || e.State != api.Expired {
			t.Errorf("the table still stands: %+v, %v", e, err)
		}
	})
}

func TestAWriteThatARestoreLeftUnknownIsNotMadeAgain(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx := t.Context()
		done, err := r.Incidents.AfterRestore(ctx, person)
		check(t, err)
		check(t, errorOf(r.Authority.Switches().Lift(ctx, person, done.Switch)))
		scope, err := r.newSession(ctx)
		check(t, err)
		if _, err := r.Proposals.Propose(ctx, scope, nil, effect.Caught{Proposal: &counted{}}); !fault.Is(err, fault.Duplicate) {
			t.Errorf("while it is unknown: %v", err)
		}
		check(t, errorOf(r.Inbox.Reconcile(ctx, person, r.held.ID, true, "")))
		check(t, errorOf(r.Proposals.Propose(ctx, scope, nil, effect.Caught{Proposal: &counted{}})))
		if _, err := r.Effects.Receipt(ctx, person, r.held.ID); err == nil || !strings.Contains(err.Error(), "restored") {
			t.Errorf("its receipt: %v", err)
		}
	})
}

func TestWhatARestoreLeftUnknownCanBeCancelled(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test") // nothing is read back
	target, row := r.Authority.InForce("local", "shop"), api.Row{ID: "A", Params: map[string]any{"ref": "A"}}
	e, err := r.Proposals.Prepare(ctx, scope, op, row)
	check(t, err)
	done, err := r.Incidents.AfterRestore(ctx, person)
	check(t, err)
	check(t, errorOf(r.Authority.Switches().Lift(ctx, person, done.Switch)))
	if _, err := r.Proposals.UndoParams(ctx, target, "cancel", row.ID); !fault.Is(err, fault.Conflict) {
		t.Errorf("while it is unknown: %v", err)
	}
	check(t, errorOf(r.Inbox.Reconcile(ctx, person, e.ID, true, "")))
	if fixed, err := r.Proposals.UndoParams(ctx, target, "cancel", row.ID); err != nil || fixed != nil {
		t.Errorf("what was sent is not known, and yet it fixes %v: %v", fixed, err)
	}
	scope, err = r.newSession(ctx)
	check(t, err)
	check(t, errorOf(r.Proposals.Prepare(ctx, scope, target.Operations["cancel"], row)))
}
