package core_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestOnlyTheDigestThatWasSeenIsApproved(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	first, second := &form{text: "1"}, &form{text: "2"}
	choices := []effect.Choice{{ID: r.hold(t, first).ID, Digest: "digest"}, {ID: r.hold(t, second).ID, Digest: "another"}}
	if effects, err := r.Decisions.Approve(ctx, person, choices...); effects != nil || !fault.Is(err, fault.Conflict) || first.sends.Load()+second.sends.Load() > 0 {
		t.Errorf("one wrong digest gave %v, and %d and %d sends", err, first.sends.Load(), second.sends.Load())
	}
}

func TestWritesApprovedTogetherStopAtTheFirstFailure(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		ctx, r := t.Context(), newNode(t, place)
		sent := make(chan int, 4)
		var choices []effect.Choice
		for i, failure := range []error{nil, nil, errors.New("lost"), nil} {
			write := &form{text: fmt.Sprint("77", i), send: func() error { sent <- i; return failure }}
			choices = append(choices, effect.Choice{ID: r.hold(t, write).ID, Digest: "digest"})
		}
		effects, err := r.Decisions.Approve(ctx, person, choices...)
		if len(sent) != 3 || <-sent != 0 || <-sent != 1 || !strings.Contains(fmt.Sprint(err), choices[2].ID) {
			t.Fatalf("they were not sent in order, up to the failure: %v", err)
		}
		if last := effects[3]; !last.Approvable() || last.Sent != api.SentNo || effects[0].ApprovalID != effects[1].ApprovalID {
			t.Errorf("the last is %s, with approval %s", last.State, last.Approval)
		}
	})
}

func TestAWriteNeedsItsApprovalsOwnRecord(t *testing.T) {
	place := storetest.Place{Dir: t.TempDir()}
	ctx, r := t.Context(), newNode(t, place)
	second := &form{text: "2"}
	first := &form{text: "1", send: func() error {
		place.Exec(t, "DELETE FROM approvals")
		return nil
	}}
	_, err := r.Decisions.Approve(ctx, person, effect.Choice{ID: r.hold(t, first).ID, Digest: "digest"}, effect.Choice{ID: r.hold(t, second).ID, Digest: "digest"})
	if err == nil || second.sends.Load() != 0 {
		t.Errorf("with its approval gone: %v, and %d sends", err, second.sends.Load())
	}
}

func TestAnAgentDecidesNothing(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	e := r.hold(t, &form{text: "1"})
	for _, who := range []identity.Actor{e.Scope.Actor, {Tenant: "local", ID: "u", Role: identity.Auditor}} {
		for command, err := range map[string]error{
			"approve":    errorOf(r.Inbox.Approve(ctx, who, e.ID, "digest", nil)),
			"reject":     errorOf(r.Inbox.Reject(ctx, who, e.ID, "")),
			"switch off": errorOf(r.Incidents.SwitchOff(ctx, who, authority.Switch{Scope: "all"})),
			"erase":      r.Retention.Erase(ctx, who, e.SessionID),
		} {
			if !fault.Is(err, fault.Forbidden) {
				t.Errorf("an %s tried to %s: %v", who.Role, command, err)
			}
		}
	}
}

func TestATableIsNoSessionButIsReadErasedAndExpiredLikeOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		ctx, r := t.Context(), newNode(t, place)
		op, scope := r.takeOrders(t, "https://shop.test")
		ask := func(id string) *approval.Approval {
			table, err := r.Tables.Ask(ctx, scope, op, []api.Row{{ID: id, Params: map[string]any{"ref": id}}})
			check(t, err)
			return table
		}
		erased, lapsed := ask("A"), ask("B")
		if _, total, err := r.Oversight.Page(ctx, person, store.SessionFilter{Limit: 10}); err != nil || total != 1 {
			t.Errorf("there are %d sessions: %v", total, err)
		}
		if events, err := r.Oversight.Trail(ctx, person, erased.TrailID, 0, 10); err != nil || len(events) != 1 || events[0].Content["rows"] == nil {
			t.Errorf("its trail is %v: %v", events, err)
		}
		check(t, r.Retention.Erase(ctx, person, erased.TrailID))
		r.Ahead.Store(int64(100 * 24 * time.Hour))
		check(t, r.Sweep(ctx))
		check(t, r.Retention.Expire(ctx, r.Now()))
		items, _, err := r.Inbox.Page(ctx, person, store.InboxFilter{})
		if check(t, err); len(items) != 2 {
			t.Fatalf("the inbox has %v", items)
		}
		for _, item := range items {
			if reason := map[string]string{erased.ID: "erased", lapsed.ID: "lapsed"}[item.ID]; item.State != api.Expired || item.Reason != reason || !item.Erased || item.Rows != nil {
				t.Errorf("the table that %s is %+v", reason, item.Effect)
			}
		}
		if reports, err := r.Log.Verify(ctx, "", nil); err != nil || reports[0].Problem != "" {
			t.Errorf("the log: %v, %v", reports, err)
		}
	})
}
