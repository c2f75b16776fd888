package authority

import (
	"fmt"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// warnOfUnknown says so if a switch names nothing that is known. It is set all the same, since it may be meant for something to come.
func (s Switches) warnOfUnknown(tx *store.Tx, w Switch) string {
	if w.Value == "" || w.Scope == "build" || s.namesKnown(tx, w) {
		return ""
	}
	what := w.Scope
	if slices.Contains([]string{"sessions", "reads", "writes"}, w.Scope) {
		what = "target"
	}
	return fmt.Sprintf("no %s is known as %q, so this may stop nothing; check the spelling", what, fault.Clip(w.Value, 80))
}

// namesKnown takes a failed lookup as unknown, since all that follows is a warning.
func (s Switches) namesKnown(tx *store.Tx, w Switch) bool {
	inPolicy := func(names func(*policy.Target) bool) bool {
		for _, t := range s.a.Policy().Targets {
			if t.Tenant == tx.Tenant() && names(t) {
				return true
			}
		}
		return false
	}
	switch w.Scope {
	case "destination":
		return inPolicy(func(t *policy.Target) bool {
			return slices.ContainsFunc(slices.Concat(t.Origins, t.Assets), func(origin string) bool {
				return policy.Covers(origin, withScheme(w.Value)) || policy.Covers(w.Value, withScheme(origin))
			})
		})
	case "identity", "credential", "account":
		known, _ := identity.Known(tx)
		return slices.ContainsFunc(known, func(a identity.Actor) bool { return w.Stops(Scope{Actor: a}, nil, Need{}) != nil }) ||
			slices.ContainsFunc(s.a.Logins().secrets(tx), func(source string) bool {
				return w.Stops(Scope{LoginSecrets: []string{digestOfSource(source)}}, nil, Need{}) != nil
			}) ||
			inPolicy(func(t *policy.Target) bool {
				return w.Stops(Scope{Target: t.Name(), Account: t.Account}, t, Need{}) != nil
			})
	}
	used, _ := tx.Sessions(store.SessionFilter{Targets: []string{w.Value}, Limit: 1})
	_, err := tx.Session(w.Value)
	return s.a.InForce(tx.Tenant(), w.Value) != nil || len(used) > 0 || err == nil && w.Scope == "sessions"
}

func withScheme(origin string) string {
	if strings.Contains(origin, "://") {
		return origin
	}
	return "https://" + origin
}
