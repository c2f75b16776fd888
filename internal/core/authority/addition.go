package authority

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// An Addition is an origin or a rule that an admin has added to a target, beside its policy's.
type Addition struct {
	ID     string `json:"id"`
	Target string `json:"target"`
	policy.Addition
	By        string `json:"by"`
	CreatedAt string `json:"created_at"`
}

const maxAdditions = 200

// Add adds to a target, for live sessions too.
func (a *Authority) Add(ctx context.Context, admin identity.Actor, target string, what policy.Addition) (Addition, error) {
	added := Addition{ID: store.NewID("o"), Target: target, Addition: what, By: admin.Name, CreatedAt: now()}
	return added, a.administer(ctx, admin, "addition.made", func(tx *store.Tx) (any, error) {
		t, err := a.Policy().Target(admin.Tenant, cmp.Or(target, "-"))
		if err != nil {
			return nil, err
		}
		earlier, err := tx.Controls(kindAddition)
		if err == nil && len(earlier) >= maxAdditions {
			err = fault.New(fault.LimitReached, "%d origins and rules have been added already", maxAdditions).Next("Move them into the policy, and remove them here.")
		}
		if err := cmp.Or(err, checkText("a rule", what.String()), t.CheckAddition(what)); err != nil {
			return nil, err
		}
		return added, a.put(tx, kindAddition, added.ID, added)
	})
}

// Remove undoes Add.
func (a *Authority) Remove(ctx context.Context, admin identity.Actor, id string) (removed Addition, err error) {
	err = a.administer(ctx, admin, "addition.removed", func(tx *store.Tx) (_ any, err error) {
		var found bool
		if removed, found, err = get[Addition](a, tx, kindAddition, id); err == nil && !found {
			return nil, fault.New(fault.NotFound, "nothing has been added as %q", fault.Clip(id, 60)).Next("`interlock report` lists what has.")
		}
		if err == nil && removed.Origin+removed.Asset == "" { // a rule may be what holds a request back
			err = a.Trust.CheckLoosening(tx, admin)
		}
		if err != nil {
			return nil, err
		}
		return removed, tx.DeleteControl(kindAddition, id)
	})
	return removed, err
}

// Additions lists those of a target or, with "", of all.
func (a *Authority) Additions(tx *store.Tx, target string) ([]Addition, error) {
	all, err := list[Addition](a, tx, kindAddition)
	return slices.DeleteFunc(all, func(added Addition) bool { return target != "" && added.Target != target }), err
}

// Extended returns a copy of the target with what is added to it now.
func (a *Authority) Extended(tx *store.Tx, t *policy.Target) (*policy.Target, error) {
	all, err := a.Additions(tx, t.Name())
	if err != nil {
		return nil, err
	}
	return t.With(func(yield func(string, policy.Addition) bool) {
		for _, added := range all {
			if !yield(added.ID, added.Addition) {
				return
			}
		}
	}), nil
}

// AddHoldRule adds a rule that holds a link which was seen to write. That only tightens, so it needs no admin.
func (a *Authority) AddHoldRule(tx *store.Tx, target string, rule policy.Addition) (added bool, err error) {
	earlier, err := tx.Controls(kindAddition)
	if err != nil || len(earlier) >= maxAdditions/2 || rule.Then != policy.Hold.String() { // the rest is kept for admins
		return false, err
	}
	hold := Addition{ID: store.NewID("o"), Target: target, Addition: rule, By: "Interlock", CreatedAt: now()}
	if _, err := a.Log.Append(tx, audit.Entry{Kind: "addition.made", Content: audit.Fields{"what": hold}}); err != nil {
		return false, err
	}
	return true, a.put(tx, kindAddition, hold.ID, hold)
}

// Quieten adds the rule that always drops, or passes, a request like one that a session made.
func (a *Authority) Quieten(ctx context.Context, admin identity.Actor, target, summary string, fields []change.Field, pass bool) (Addition, error) {
	verdict := policy.Drop
	if pass {
		verdict = policy.Pass
	}
	return a.Add(ctx, admin, target, policy.RuleFor(summary, fields, verdict))
}

// AddOrigin admits an origin, or with asset only its files.
func (a *Authority) AddOrigin(ctx context.Context, admin identity.Actor, target, origin string, asset bool) (Addition, error) {
	origin = strings.TrimSpace(origin)
	if asset {
		return a.Add(ctx, admin, target, policy.Addition{Asset: origin})
	}
	return a.Add(ctx, admin, target, policy.Addition{Origin: origin})
}
