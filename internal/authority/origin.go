package authority

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/store"
)

// An Origin is one that an admin has added to a target, beside its policy's.
type Origin struct {
	ID        string `json:"id"`
	Target    string `json:"target"`
	Origin    string `json:"origin"`
	By        string `json:"by"`
	CreatedAt string `json:"created_at"`
}

const maxAddedOrigins = 200

// AddOrigin admits an origin to a target, for live sessions too.
func (a *Authority) AddOrigin(ctx context.Context, admin identity.Actor, target, entry string) (Origin, error) {
	o := Origin{ID: store.NewID("o"), Target: target, Origin: strings.TrimSpace(entry), By: admin.Name, CreatedAt: now()}
	return o, a.administer(ctx, admin, "origin.added", func(tx *store.Tx) (any, error) {
		_, missing := a.Policy().Target(admin.Tenant, cmp.Or(target, "-"))
		added, err := tx.Controls(kindOrigin)
		if err == nil && len(added) >= maxAddedOrigins {
			err = fault.New(fault.LimitReached, "%d origins have been added already", maxAddedOrigins).Next("Move them into the policy, and remove them here.")
		}
		if err := cmp.Or(missing, err, checkText("an origin", entry), policy.CheckOrigin(entry)); err != nil {
			return nil, err
		}
		return o, a.put(tx, kindOrigin, o.ID, o)
	})
}

// RemoveOrigin undoes AddOrigin.
func (a *Authority) RemoveOrigin(ctx context.Context, admin identity.Actor, id string) (removed Origin, err error) {
	err = a.administer(ctx, admin, "origin.removed", func(tx *store.Tx) (_ any, err error) {
		var found bool
		if removed, found, err = get[Origin](a, tx, kindOrigin, id); err == nil && !found {
			return nil, fault.New(fault.NotFound, "there is no added origin %q", fault.Clip(id, 60)).Next("`interlock report` lists them.")
		}
		return removed, cmp.Or(err, tx.DeleteControl(kindOrigin, id))
	})
	return removed, err
}

func (a *Authority) originsOf(tx *store.Tx, target string) ([]Origin, error) {
	all, err := list[Origin](a, tx, kindOrigin)
	return slices.DeleteFunc(all, func(o Origin) bool { return o.Target != target }), err
}

// Widen gives a session's own copy of its target the origins that are added now.
func (a *Authority) Widen(tx *store.Tx, t *policy.Target) error {
	added, err := a.originsOf(tx, t.Name())
	entries := make([]string, len(added))
	for i, o := range added {
		entries[i] = o.Origin
	}
	t.SetAdded(entries)
	return err
}
