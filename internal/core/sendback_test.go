package core_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestAWriteThatIsSentBackMayBeOfferedAgain(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx, scope := t.Context(), r.held.Scope
		if _, err := r.Inbox.SendBack(ctx, person, r.held.ID, " "); !fault.Is(err, fault.InvalidInput) {
			t.Errorf("with no note: %v", err)
		}
		check(t, errorOf(r.Inbox.SendBack(ctx, person, r.held.ID, "Use the depot")))
		if _, err := r.Proposals.Commit(ctx, scope.Actor, r.held.ID, ""); err == nil || !strings.Contains(fault.Words(err), "may offer a corrected write. The note: Use the depot") {
			t.Errorf("the agent heard: %v", err)
		}
		if _, err := r.Inbox.Approve(ctx, person, r.held.ID, "digest", nil); !fault.Is(err, fault.Conflict) {
			t.Errorf("approving it afterwards: %v", err)
		}
		r.want(t, api.Denied, 0)
		check(t, r.Registry.Check(ctx, "local", scope.Session, registry.Running))
		check(t, errorOf(r.Proposals.Propose(ctx, scope, nil, effect.Caught{Proposal: &counted{}})))
	})
}

func TestSendingBackFreesTheOperationID(t *testing.T) {
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	source := httptest.NewServer(newWorld())
	defer source.Close()
	op, scope := r.takeOrders(t, source.URL)
	row := api.Row{ID: "A", Params: map[string]any{"ref": "A"}}
	first, err := r.Proposals.Prepare(ctx, scope, op, row)
	check(t, err)
	check(t, errorOf(r.Proposals.Propose(ctx, scope, first, effect.Caught{Proposal: &order{world: newWorld(), reference: "A"}})))
	check(t, errorOf(r.Inbox.SendBack(ctx, person, first.ID, "It is B")))
	row.Params = map[string]any{"ref": "B"}
	if second, err := r.Proposals.Prepare(ctx, scope, op, row); err != nil || second.ID == first.ID || second.State != api.Prepared {
		t.Errorf("got %+v, %v", second, err)
	}
}

func TestAProfileHasOnlyReject(t *testing.T) {
	r := newNode(t, storetest.Place{Dir: t.TempDir()})
	p, err := policy.Allow("local", "eu-portals", []string{"ted.europa.eu"}, nil)
	check(t, err)
	r.Authority.SetPolicy(p)
	e := r.hold(t, &form{})
	if _, err := r.Inbox.SendBack(t.Context(), person, e.ID, "Try again"); !fault.Is(err, fault.Prohibited) || e.CanSendBack() {
		t.Errorf("got %v", err)
	}
}

func TestAWriteThatASwitchStopsIsCounted(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx, late := t.Context(), &form{}
		check(t, errorOf(r.Incidents.SwitchOff(ctx, person, authority.Switch{Scope: "writes"})))
		if _, err := r.Proposals.Propose(ctx, r.held.Scope, nil, effect.Caught{Proposal: late}); !fault.Is(err, fault.SwitchedOff) {
			t.Errorf("the agent heard: %v", err)
		}
		if n, err := r.Inbox.Count(ctx, person, store.InboxFilter{States: []string{api.Denied}, Reason: string(fault.SwitchedOff)}); n != 2 || late.sends.Load() != 0 {
			t.Errorf("of a write before the switch and one after, %d are counted: %v", n, err)
		}
	})
}
