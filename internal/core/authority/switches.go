package authority

import (
	"cmp"
	"context"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// Switches are a tenant's kill switches.
type Switches struct{ a *Authority }

// Switches returns the kill switches.
func (a *Authority) Switches() Switches { return Switches{a} }

// List returns those that stand.
func (s Switches) List(ctx context.Context, person identity.Actor) ([]Switch, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	return s.a.switches.list(s.a.db.Read(ctx, person.Tenant))
}

// Add stores a switch. End runs in the same transaction, for what the switch ends at once.
// If that fails, the switch is stored without it, and the error says so.
func (s Switches) Add(ctx context.Context, admin identity.Actor, w Switch, end func(*store.Tx, Switch) error) (Switch, error) {
	w.Value = strings.TrimSpace(w.Value)
	if w.Scope == "build" {
		w.Value = cmp.Or(w.Value, s.a.build)
	}
	var unfinished error
	attempt := func() (Switch, error) {
		return changeSetting(ctx, s.a, admin, AdminStops, "switch.thrown", func(tx *store.Tx) (Switch, error) {
			added, err := s.put(tx, admin, w)
			if err == nil && unfinished == nil {
				unfinished = end(tx, added)
				err = unfinished
			}
			return added, err
		})
	}
	added, err := attempt()
	if unfinished == nil {
		return added, err
	}
	if added, err = attempt(); err != nil {
		return added, err
	}
	return added, fault.New(fault.Unavailable, "switch %s of tenant %s stands, but what was under way could not be ended: %v", added.ID, admin.Tenant, unfinished).
		Next("Nothing that it covers is sent while it stands. Run `interlock audit verify`, and restore a backup before you lift it.")
}

func (s Switches) put(tx *store.Tx, admin identity.Actor, w Switch) (Switch, error) {
	if err := checkSwitch(w); err != nil {
		return w, err
	}
	w.ID, w.By, w.CreatedAt, w.Warning = store.NewID("k"), admin.Name, now(), s.warnOfUnknown(tx, w)
	return w, s.a.switches.put(tx, w.ID, w)
}

// Lift removes a switch, and leaves the others as they are. What it ended stays ended.
func (s Switches) Lift(ctx context.Context, admin identity.Actor, id string) (Switch, error) {
	return changeSetting(ctx, s.a, admin, AdminLoosens, "switch.lifted", func(tx *store.Tx) (Switch, error) {
		lifted, found, err := s.a.switches.get(tx, id)
		if err != nil {
			return lifted, err
		}
		if !found {
			return lifted, fault.New(fault.NotFound, "there is no switch %q", fault.Clip(id, 60)).Next("`interlock switch list` lists them.")
		}
		return lifted, s.a.switches.delete(tx, id)
	})
}

func checkSwitch(w Switch) error {
	scope, known := switchScopes[w.Scope]
	switch {
	case !known:
		return fault.New(fault.InvalidInput, "%q is not a scope", fault.Clip(w.Scope, 40)).Next("Nothing was switched off. Use one of: %s.", strings.Join(SwitchScopes(), ", "))
	case scope.value == "" && w.Value != "":
		return fault.New(fault.InvalidInput, "the scope %s takes no value", w.Scope).Next("Nothing was switched off. Leave the value out.")
	case scope.value != "" && w.Value == "" && !scope.optional:
		return fault.New(fault.InvalidInput, "the scope %s needs a value", w.Scope).Next("Nothing was switched off. Give %s.", scope.value)
	case w.Scope == "destination":
		return policy.CheckOrigin(w.Value)
	}
	return cmp.Or(CheckText("a value", w.Value), CheckText("a reason", w.Reason))
}
