package incident

import (
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// SwitchOff throws a kill switch. The unsent effects, tables and kept sign-ins that it covers end with it, so that lifting it revives none.
func (r *Responder) SwitchOff(ctx context.Context, admin identity.Actor, w authority.Switch) (authority.Switch, error) {
	w, err := r.c.Authority.Switches().Add(ctx, admin, w, func(tx *store.Tx, w authority.Switch) error {
		if err := r.c.Stopper.DenySwitchedOff(tx, w); err != nil {
			return err
		}
		if err := r.denyTables(tx, w); err != nil {
			return err
		}
		return r.c.Authority.SignIns().Drop(tx, func(s authority.SignIn) bool {
			kept := authority.Scope{Target: s.Target, Account: s.Account, Actor: identity.Actor{Name: s.By}}
			return w.Scope != "sessions" && w.Stops(kept, nil, authority.Need{}) != nil
		})
	})
	if err != nil && !r.c.Authority.HasSwitch(r.c.DB.Read(ctx, admin.Tenant), w.ID) {
		err = r.c.Sessions.StopUnrecorded(admin.Tenant, "", err)
	}
	return w, err
}

func (r *Responder) denyTables(tx *store.Tx, w authority.Switch) error {
	tables, err := r.c.Tables.Standing(tx)
	for i := 0; i < len(tables) && err == nil; i++ {
		table, need := tables[i], tables[i].Need()
		target, _ := r.c.Authority.Target(tx, table.Target, table.Scope.Revision) // without it, each send is still refused
		if target != nil {
			need.Address = target.Base()
		}
		if stop := w.Stops(table.Scope, target, need); stop != nil {
			err = r.c.Tables.End(tx, table, api.Denied, string(fault.SwitchedOff), stop.Error())
		}
	}
	return err
}
