package effect

import (
	"errors"
	"testing"

	"interlock/internal/authority"
	"interlock/internal/fault"
	"interlock/internal/keyring"
	"interlock/internal/store"
	"interlock/internal/store/storetest"
)

func TestADamagedRowHoldsUpNoStop(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		ctx, scope := t.Context(), r.held.Scope
		check(t, r.DB.Write(ctx, "local", func(tx *store.Tx) error { return r.Authority.KeepSignIn(tx, authority.SignIn{Target: "web"}) }))
		place.Exec(t, "UPDATE effects SET readback = 'matched'")
		place.Exec(t, "UPDATE controls SET id = 'other' WHERE kind = 'sign-in'")
		if _, err := r.Get(ctx, person, r.held.ID); !errors.Is(err, keyring.ErrDamaged) || !fault.Is(err, fault.Unavailable) {
			t.Fatalf("the damage was not told: %v", err)
		}

		check(t, errorOf(r.SwitchOff(ctx, person, authority.Switch{Scope: "writes"})))
		check(t, r.EndSession(ctx, "local", scope.Session, Ending{Reason: "told_to_stop"}))
		check(t, errorOf(r.AfterRestore(ctx, person)))
		if switches, err := r.Authority.Switches(ctx, person); len(switches) != 2 {
			t.Errorf("%d switches stand: %v", len(switches), err)
		}

		check(t, r.Erase(ctx, person, scope.Session))
		if _, err := r.List(ctx, person, store.EffectFilter{}); err != nil || r.write.sends.Load() != 0 {
			t.Errorf("after its session was erased: %v, and %d sends", err, r.write.sends.Load())
		}
	})
}
