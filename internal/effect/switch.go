package effect

import (
	"cmp"
	"context"

	"interlock/internal/authority"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/store"
)

// SwitchOff throws a kill switch. The unsent effects that it covers end with it, so that lifting it revives none.
func (en *Engine) SwitchOff(ctx context.Context, admin identity.Actor, w authority.Switch) (authority.Switch, error) {
	defer en.changed.Fire()
	return en.Authority.Throw(ctx, admin, w, func(tx *store.Tx, w authority.Switch) error {
		unsent, err := en.loadUndamaged(tx, store.EffectFilter{States: []State{Prepared, Staged}})
		for i := 0; i < len(unsent) && err == nil; i++ {
			e := unsent[i]
			target, _, _ := en.operation(tx, e) // without it, the session's own node finds what this one misses
			if stop := w.Stops(e.Scope, target, e.need()); stop != nil {
				err = en.deny(tx, e, fault.From(stop))
			}
		}
		return cmp.Or(err, en.Authority.DropSignIns(tx, func(s authority.SignIn) bool {
			kept := authority.Scope{Target: s.Target, Account: s.Account, Actor: identity.Actor{Name: s.By}}
			return w.Scope != "sessions" && w.Stops(kept, nil, authority.Need{}) != nil
		}))
	})
}
