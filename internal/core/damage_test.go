package core_test

import (
	"errors"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestADamagedRowHoldsUpNoStop(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		ctx, scope := t.Context(), r.held.Scope
		check(t, r.Authority.SignIns().Keep(ctx, person, authority.SignIn{Target: "web"}))
		check(t, errorOf(r.Oversight.Pause(ctx, person, scope.Session, "")))
		place.Exec(t, "UPDATE effects SET readback = 'matched'")
		place.Exec(t, "UPDATE sessions SET pause = (SELECT content FROM effects)")
		place.Exec(t, "UPDATE controls SET id = 'other' WHERE kind = 'sign-in'")
		if _, err := r.Effects.Get(ctx, person, r.held.ID); !errors.Is(err, keyring.ErrDamaged) || !fault.Is(err, fault.Unavailable) {
			t.Fatalf("the damage was not told: %v", err)
		}

		check(t, errorOf(r.Incidents.SwitchOff(ctx, person, authority.Switch{Scope: "writes"})))
		check(t, errorOf(r.Oversight.Stop(ctx, person, scope.Session, "")))
		check(t, errorOf(r.Incidents.AfterRestore(ctx, person)))
		if switches, err := r.Authority.Switches().List(ctx, person); len(switches) != 2 {
			t.Errorf("%d switches stand: %v", len(switches), err)
		}

		check(t, r.Retention.Erase(ctx, person, scope.Session))
		if all, err := r.Effects.List(ctx, person, store.EffectFilter{}); err != nil || all[0].State != api.Escalated || r.write.sends.Load() != 0 {
			t.Errorf("after its session was erased: %v, %v, and %d sends", all, err, r.write.sends.Load())
		}
	})
}

func TestASwitchStandsWhateverElseFails(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		place.Exec(t, "UPDATE data_keys SET wrapped = (SELECT content FROM effects) WHERE scope <> ''")
		thrown, err := r.Incidents.SwitchOff(t.Context(), person, authority.Switch{Scope: "all"})
		if !fault.Is(err, fault.Unavailable) || !r.Authority.HasSwitch(r.DB.Read(t.Context(), "local"), thrown.ID) {
			t.Errorf("want the switch, and word of what failed: %v", err)
		}
	})
}

func TestAnEffectThatLostItsContentStopsNoNode(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		place.Exec(t, "UPDATE effects SET content = NULL")
		if _, err := r.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); err == nil {
			t.Error("it was approved")
		}
		place.Exec(t, "UPDATE effects SET state = 'effect_unknown', readback = 'pending', due_at = 1")
		check(t, r.Sweep(t.Context()))
	})
}
