package core_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// A form is a counted with fields, and a send of its own.
type form struct {
	counted
	text string
	send func() error
}

func (f *form) Change() change.Change {
	return change.Change{Kind: change.Request, Method: "POST", Digest: "digest", Content: f.text, Fields: []change.Field{
		{Name: "customer", Label: "Customer", Value: "Birch Freight", In: change.InBody}, {Name: "amount", Label: "Amount", Value: f.text, In: change.InBody},
	}}
}
func (f *form) Connect(context.Context) (change.Sender, error) { return f, nil }
func (f *form) Send(context.Context) (change.Response, error) {
	if f.sends.Add(1); f.send != nil {
		return change.Response{}, f.send()
	}
	return change.Response{Status: 200}, nil
}

func (r *rig) hold(t *testing.T, f *form) *effect.Effect {
	t.Helper()
	scope, err := r.newSession(t.Context())
	check(t, err)
	e, err := r.Proposals.Propose(t.Context(), scope, nil, effect.Caught{Proposal: f})
	check(t, err)
	return e
}

func TestATwinIsFlaggedWhenItIsApproved(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	unread, read := &form{text: "778"}, &form{text: "779"}
	first, second, third := r.hold(t, &form{text: "777"}), r.hold(t, unread), r.hold(t, read)
	check(t, errorOf(r.Inbox.Approve(ctx, person, first.ID, "digest", nil)))

	if _, err := r.Inbox.Approve(ctx, person, second.ID, "digest", nil); !strings.Contains(fmt.Sprint(err), first.ID) || unread.sends.Load() != 0 {
		t.Fatalf("approved with no warning seen: %v, and %d sends", err, unread.sends.Load())
	}
	check(t, errorOf(r.Inbox.Approve(ctx, person, second.ID, "digest", nil)))
	shown, err := r.Effects.Show(ctx, person, third.ID)
	check(t, err)
	check(t, errorOf(r.Inbox.Approve(ctx, person, third.ID, "digest", nil)))
	if warning := r.Effects.View(shown).Warning; !strings.Contains(warning, "much like") || unread.sends.Load() != 1 || read.sends.Load() != 1 {
		t.Errorf("warned %q, and sent %d and %d", warning, unread.sends.Load(), read.sends.Load())
	}
}

func TestARepeatOfAnythingEverSentIsFlagged(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	first := r.hold(t, &form{text: "777"})
	check(t, errorOf(r.Inbox.Approve(ctx, person, first.ID, "digest", nil)))
	r.Ahead.Store(int64(time.Minute))
	check(t, errorOf(r.Inbox.Reconcile(ctx, person, first.ID, false, "")))
	check(t, r.Retention.Erase(ctx, person, first.SessionID))
	if warning := r.Effects.View(r.hold(t, &form{text: "777"})).Warning; !strings.Contains(warning, first.ID+". It had the very same values") {
		t.Errorf("got %q", warning)
	}
}

func TestASendersFailureIsReportedTruthfully(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	for want, send := range map[string]func() error{api.SentMaybe: func() error { panic("a bug") }, api.SentNo: func() error { return change.ErrNotSent }} {
		if e, _ := r.Inbox.Approve(ctx, person, r.hold(t, &form{text: want, send: send}).ID, "digest", nil); e.Sent != want || !e.Record.Settled() {
			t.Errorf("want sent %s, got %+v", want, e)
		}
	}
}

func TestALargeWriteIsErasedWithItsSession(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	text := strings.Repeat("é", 1<<20+1)
	e := r.hold(t, &form{text: text})
	if whole, err := r.Effects.GetWhole(ctx, person, e.ID); err != nil || whole.Write.Fields[1].Value != text || len(e.Content) > 10_000 {
		t.Fatalf("its row has %d bytes, or it does not come back whole: %v", len(e.Content), err)
	}
	check(t, r.Retention.Erase(ctx, person, e.SessionID))
	if _, err := r.DB.Read(ctx, "local").WritePart(e.SessionID, e.Write.Whole, 1); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("its parts are still there: %v", err)
	}
}

func TestAPageIsFilledAfterTheApproversReach(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test")
	for _, id := range []string{"A", "B", "C"} {
		r.hold(t, &form{text: id})
		check(t, errorOf(r.Proposals.Prepare(ctx, scope, op, api.Row{ID: id, Params: map[string]any{"ref": id}})))
	}
	clerk := identity.Actor{Tenant: "local", Role: identity.Approver, Reach: identity.Reach{Operations: []string{"order"}}}
	if page, total, err := r.Inbox.Page(ctx, clerk, store.InboxFilter{Limit: 2, OldestFirst: true}); err != nil || len(page) != 2 || total != 3 {
		t.Errorf("got %d of %d: %v", len(page), total, err)
	}
}

func TestASwitchWithdrawsATableWhateverItsCase(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, "https://shop.test")
	rows := []api.Row{{ID: "A", Params: map[string]any{"ref": "A"}}}
	table, err := r.Tables.Ask(ctx, scope, op, rows)
	check(t, err)
	check(t, errorOf(r.Inbox.Approve(ctx, person, table.ID, table.Subject.Digest, nil)))
	thrown, err := r.Incidents.SwitchOff(ctx, person, authority.Switch{Scope: "identity", Value: strings.ToUpper(scope.Actor.Name)})
	check(t, err)
	check(t, errorOf(r.Authority.Switches().Lift(ctx, person, thrown.ID)))
	if left, _, err := r.Tables.Unapproved(ctx, scope, op, rows); err != nil || len(left) != 1 {
		t.Errorf("lifting it revived the approval: %v", err)
	}
}
