package effect

import (
	"context"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// SwitchOff throws a kill switch. The unsent effects and the tables that it covers end with it, so that lifting it revives none.
func (en *Engine) SwitchOff(ctx context.Context, admin identity.Actor, w authority.Switch) (authority.Switch, error) {
	defer en.changed.Fire()
	w, err := en.Authority.Throw(store.Stopping(ctx), admin, w, func(tx *store.Tx, w authority.Switch) error {
		unsent, err := en.loadUndamaged(tx, store.EffectFilter{States: []State{Requested, Authorized, Prepared, Staged}})
		for i := 0; i < len(unsent) && err == nil; i++ {
			e, need := unsent[i], unsent[i].need()
			target, _, _ := en.operation(tx, e) // without it, the session's own node finds what this one misses
			if e.Standing() && target != nil {
				need.Address = target.Base()
			}
			if stop := w.Stops(e.Scope, target, need); stop != nil {
				err = en.deny(tx, e, fault.From(stop))
			}
		}
		if err != nil {
			return err
		}
		return en.Authority.DropSignIns(tx, func(s authority.SignIn) bool {
			kept := authority.Scope{Target: s.Target, Account: s.Account, Actor: identity.Actor{Name: s.By}}
			return w.Scope != "sessions" && w.Stops(kept, nil, authority.Need{}) != nil
		})
	})
	if err != nil && !en.Authority.HasSwitch(en.DB.Read(ctx, admin.Tenant), w.ID) {
		err = en.stopUnrecorded(admin.Tenant, "", err)
	}
	return w, err
}
