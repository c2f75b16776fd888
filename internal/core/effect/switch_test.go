package effect

import (
	"testing"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store/storetest"
)

// A node that lacks the policy cannot tell which effects a switch covers, so their sessions may find it first.
func TestAWriteIsSwitchedOffThoughItsSessionSawTheSwitchFirst(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		check(t, r.EndSession(t.Context(), "local", r.held.SessionID, Ending{Reason: "told_to_stop", Detail: "an admin has switched off it", Switch: "k_1"}))
		if _, err := r.Commit(t.Context(), r.held.Scope.Actor, r.held.ID); !fault.Is(err, fault.SwitchedOff) {
			t.Errorf("the agent heard: %v", err)
		}
		if _, err := r.Approve(t.Context(), person, r.held.ID, "digest", nil); !fault.Is(err, fault.SwitchedOff) {
			t.Errorf("the approver heard: %v", err)
		}
		r.want(t, Denied, 0)
	})
}

func TestAnAdminWhoIsSwitchedOffChangesNothing(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx, admin := t.Context(), identity.Actor{Tenant: "local", ID: "o_1", Name: "leaver", Role: identity.Admin}
		_, err := r.Authority.Grant(ctx, admin, r.held.SessionID, "Cancel it.", 0)
		check(t, err)
		own, err := r.SwitchOff(ctx, person, authority.Switch{Scope: "identity", Value: admin.Name})
		check(t, err)
		for deed, err := range map[string]error{
			"lift the switch":     errorOf(r.Authority.Lift(ctx, admin, own.ID)),
			"add an origin":       errorOf(r.Authority.AddOrigin(ctx, admin, "web", "other.test", false)),
			"watch a grant":       errorOf(r.Authority.Watch(ctx, admin, r.held.SessionID)),
			"declare an incident": errorOf(r.DeclareIncident(ctx, admin, r.held.SessionID, "")),
			"erase":               r.Erase(ctx, admin, r.held.SessionID),
		} {
			if !fault.Is(err, fault.SwitchedOff) {
				t.Errorf("trying to %s: %v", deed, err)
			}
		}
		r.want(t, Staged, 0)

		owners, err := r.SwitchOff(ctx, person, authority.Switch{Scope: "identity", Value: person.Name})
		check(t, err)
		check(t, errorOf(r.Authority.Lift(ctx, person, owners.ID))) // or no one could
	})
}
