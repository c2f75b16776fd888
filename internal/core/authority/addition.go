package authority

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

// Additions are what has been added to a tenant's targets while Interlock runs.
type Additions struct{ a *Authority }

// Additions returns the added origins and rules.
func (a *Authority) Additions() Additions { return Additions{a} }

// add adds to a target, for live sessions too.
func (s Additions) add(ctx context.Context, admin identity.Actor, target string, what policy.Addition) (Addition, error) {
	added := Addition{ID: store.NewID("o"), Target: target, Addition: what, By: admin.Name, CreatedAt: now()}
	return changeSetting(ctx, s.a, admin, AdminLoosens, "addition.made", func(tx *store.Tx) (Addition, error) {
		t, err := s.a.Policy().Target(admin.Tenant, cmp.Or(target, "-"))
		if err != nil {
			return added, err
		}
		earlier, err := s.count(tx, false)
		if err == nil && earlier >= maxAdditions {
			err = fault.New(fault.LimitReached, "%d origins and rules have been added already", maxAdditions).Next("Move them into the policy, and remove them here.")
		}
		if err := cmp.Or(err, CheckText("a rule", what.String()), t.CheckAddition(what)); err != nil {
			return added, err
		}
		return added, s.a.additions.put(tx, added.ID, added)
	})
}

// AddOrigin admits an origin, or with asset only its files.
func (s Additions) AddOrigin(ctx context.Context, admin identity.Actor, target, origin string, asset bool) (Addition, error) {
	origin = strings.TrimSpace(origin)
	if asset {
		return s.add(ctx, admin, target, policy.Addition{Asset: origin})
	}
	return s.add(ctx, admin, target, policy.Addition{Origin: origin})
}

// AddHoldRule adds a rule that holds a link which was seen to write. That only tightens, so it needs no admin.
func (s Additions) AddHoldRule(ctx context.Context, scope Scope, rule policy.Addition) (added bool, err error) {
	err = s.a.db.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		earlier, err := s.count(tx, false)
		if err != nil || earlier >= maxAdditions/2 || rule.Then != policy.Hold.String() { // the rest is kept for admins
			return err
		}
		hold := Addition{ID: store.NewID("o"), Target: scope.Target, Addition: rule, By: "Interlock", CreatedAt: now()}
		if _, err := s.a.log.Append(tx, audit.Entry{Content: settingChanged[Addition]{kind: "addition.made", What: hold}}); err != nil {
			return err
		}
		added = true
		return s.a.additions.put(tx, hold.ID, hold)
	})
	return added && err == nil, err
}

// Remove takes an addition away again.
func (s Additions) Remove(ctx context.Context, admin identity.Actor, id string) (Addition, error) {
	command := AdminLoosens // a rule may be what holds a request back
	if added, _, _ := s.a.additions.get(s.a.db.Read(ctx, admin.Tenant), id); added.Then == "" {
		command = AdminStops
	}
	return changeSetting(ctx, s.a, admin, command, "addition.removed", func(tx *store.Tx) (Addition, error) {
		removed, found, err := s.a.additions.get(tx, id)
		if err != nil {
			return removed, err
		}
		if !found || removed.Then != "" && command.Class == Stops { // the read above may have failed
			return removed, fault.New(fault.NotFound, "nothing has been added as %q", fault.Clip(id, 60)).Next("`interlock report` lists what has.")
		}
		return removed, s.a.additions.delete(tx, id)
	})
}

// List returns all of them, to an admin.
func (s Additions) List(ctx context.Context, admin identity.Actor) ([]Addition, error) {
	if err := admin.Require(identity.Administer); err != nil {
		return nil, err
	}
	return s.a.additions.list(s.a.db.Read(ctx, admin.Tenant))
}

func (s Additions) to(tx *store.Tx, target string) ([]Addition, error) {
	all, err := s.a.additions.list(tx)
	return slices.DeleteFunc(all, func(added Addition) bool { return added.Target != target }), err
}

// Extend returns a copy of the target with what is added to it now.
func (s Additions) Extend(ctx context.Context, t *policy.Target) (*policy.Target, error) {
	all, err := s.to(s.a.db.Read(ctx, t.Tenant), t.Name())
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

// count counts the shapes, or else the origins and rules.
func (s Additions) count(tx *store.Tx, shapes bool) (int, error) {
	all, err := s.a.additions.list(tx)
	return len(slices.DeleteFunc(all, func(added Addition) bool { return (added.Shape != nil) != shapes })), err
}
