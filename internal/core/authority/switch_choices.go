package authority

import (
	"context"
	"slices"

	"interlock/internal/core/identity"
)

// Choices returns, by scope, the values that a switch is known to act on.
func (s Switches) Choices(ctx context.Context, admin identity.Actor) (map[string][]string, error) {
	if err := admin.Require(identity.Administer); err != nil {
		return nil, err
	}
	actors, err := identity.Known(s.a.db.Read(ctx, admin.Tenant))
	choices := map[string][]string{}
	add := func(scope string, values ...string) { choices[scope] = append(choices[scope], values...) }
	for _, actor := range actors {
		add("identity", actor.Name)
		add("credential", actor.Name)
	}
	add("credential", s.a.Logins().secrets(s.a.db.Read(ctx, admin.Tenant))...)
	for name, t := range s.a.Policy().Targets {
		if t.Tenant != admin.Tenant {
			continue
		}
		for _, scope := range []string{"sessions", "reads", "writes"} {
			add(scope, name)
		}
		if t.Account != "" {
			add("account", name+"/"+t.Account)
		}
		add("destination", slices.Concat(t.Origins, t.Assets, t.TakeOver.Origins)...)
		add("credential", t.Secrets()...)
	}
	for scope, values := range choices {
		choices[scope] = slices.Compact(slices.Sorted(slices.Values(values)))
	}
	return choices, err
}
