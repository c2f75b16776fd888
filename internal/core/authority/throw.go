package authority

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// Switches lists those that stand.
func (a *Authority) Switches(ctx context.Context, person identity.Actor) ([]Switch, error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return nil, err
	}
	return list[Switch](a, a.DB.Read(ctx, person.Tenant), kindSwitch)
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
	return cmp.Or(checkText("a value", w.Value), checkText("a reason", w.Reason))
}

// Throw stores a switch. Then runs in the same transaction, for what the switch ends at once.
// If that fails, the switch is stored without it, and the error says so.
func (a *Authority) Throw(ctx context.Context, admin identity.Actor, w Switch, then func(*store.Tx, Switch) error) (Switch, error) {
	w.Value = strings.TrimSpace(w.Value)
	if w.Scope == "build" {
		w.Value = cmp.Or(w.Value, a.Build)
	}
	var unfinished error
	attempt := func(tx *store.Tx) (_ any, err error) {
		if w, err = a.throw(tx, admin, w); err == nil && unfinished == nil {
			unfinished = then(tx, w)
			err = unfinished
		}
		return w, err
	}
	if err := a.administer(ctx, admin, "switch.thrown", attempt); unfinished == nil {
		return w, err
	}
	if err := a.administer(ctx, admin, "switch.thrown", attempt); err != nil {
		return w, err
	}
	return w, fault.New(fault.Unavailable, "switch %s of tenant %s stands, but what was under way could not be ended: %v", w.ID, admin.Tenant, unfinished).
		Next("Nothing that it covers is sent while it stands. Run `interlock audit verify`, and restore a backup before you lift it.")
}

func (a *Authority) throw(tx *store.Tx, admin identity.Actor, w Switch) (Switch, error) {
	if err := checkSwitch(w); err != nil {
		return w, err
	}
	w.ID, w.By, w.CreatedAt, w.Warning = store.NewID("k"), admin.Name, now(), a.warnOfUnknown(tx, w)
	return w, a.put(tx, kindSwitch, w.ID, w)
}

// warnOfUnknown says so if a switch names a target or a session that is not known. It is thrown all the same, since it may be meant for one to come.
func (a *Authority) warnOfUnknown(tx *store.Tx, w Switch) string {
	if w.Value == "" || !slices.Contains([]string{"sessions", "reads", "writes"}, w.Scope) || a.Filed(tx.Tenant(), w.Value) != nil {
		return ""
	}
	used, _ := tx.Sessions(store.SessionFilter{Targets: []string{w.Value}, Limit: 1})
	if _, err := tx.Session(w.Value); len(used) > 0 || err == nil && w.Scope == "sessions" {
		return ""
	}
	return fmt.Sprintf("no target is known as %q, so this may stop nothing; check the spelling", fault.Clip(w.Value, 80))
}

// Lift removes a switch, and leaves the others as they are. What it ended stays ended.
func (a *Authority) Lift(ctx context.Context, admin identity.Actor, id string) (lifted Switch, err error) {
	err = a.administer(ctx, admin, "switch.lifted", func(tx *store.Tx) (_ any, err error) {
		var found bool
		if lifted, found, err = get[Switch](a, tx, kindSwitch, id); err == nil && !found {
			return nil, fault.New(fault.NotFound, "there is no switch %q", fault.Clip(id, 60)).Next("`interlock switch list` lists them.")
		}
		if err != nil {
			return lifted, err
		}
		return lifted, tx.DeleteControl(kindSwitch, id)
	})
	return lifted, err
}
