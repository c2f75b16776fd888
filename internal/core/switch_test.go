package core_test

import (
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store/storetest"
)

// A node that lacks the policy cannot tell which effects a switch covers, so their sessions may find it first.
func TestAWriteIsSwitchedOffThoughItsSessionSawTheSwitchFirst(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		check(t, r.Stopper.EndSession(t.Context(), "local", r.held.SessionID, api.Ending{Reason: "told_to_stop", Detail: "an admin has switched off it", Switch: "k_1"}))
		if _, err := r.Proposals.Commit(t.Context(), r.held.Scope.Actor, r.held.ID, ""); !fault.Is(err, fault.SwitchedOff) {
			t.Errorf("the agent heard: %v", err)
		}
		if _, err := r.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); !fault.Is(err, fault.SwitchedOff) {
			t.Errorf("the approver heard: %v", err)
		}
		r.want(t, api.Denied, 0)
	})
}

func TestAnAdminWhoIsSwitchedOffChangesNothing(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx, admin := t.Context(), identity.Actor{Tenant: "local", ID: "o_1", Name: "leaver", Role: identity.Admin}
		_, err := r.Authority.Grants().Give(ctx, admin, r.held.SessionID, "Cancel it.", 0)
		check(t, err)
		own, err := r.Incidents.SwitchOff(ctx, person, authority.Switch{Scope: "identity", Value: admin.Name})
		check(t, err)
		for command, err := range map[string]error{
			"lift the switch":     errorOf(r.Authority.Switches().Lift(ctx, admin, own.ID)),
			"add an origin":       errorOf(r.Authority.Additions().AddOrigin(ctx, admin, "web", "other.test", false)),
			"watch a grant":       errorOf(r.Authority.Grants().Watch(ctx, admin, r.held.SessionID)),
			"declare an incident": errorOf(r.Incidents.Declare(ctx, admin, r.held.SessionID, "")),
			"erase":               r.Retention.Erase(ctx, admin, r.held.SessionID),
		} {
			if !fault.Is(err, fault.SwitchedOff) {
				t.Errorf("trying to %s: %v", command, err)
			}
		}
		r.want(t, api.Staged, 0)

		owners, err := r.Incidents.SwitchOff(ctx, person, authority.Switch{Scope: "identity", Value: person.Name})
		check(t, err)
		check(t, errorOf(r.Authority.Switches().Lift(ctx, person, owners.ID))) // or no one could
	})
}
