package authority

import (
	"maps"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A Switch stops something in one tenant until it is lifted. Readback of what was sent goes on.
type Switch struct {
	ID        string `json:"id"`
	Scope     string `json:"scope"`
	Value     string `json:"value,omitempty"`
	Reason    string `json:"reason,omitempty"`
	By        string `json:"by"`
	CreatedAt string `json:"created_at"`
	Warning   string `json:"warning,omitempty" doc:"Set if its value named nothing known when it was thrown"`
}

// A switchScope says what its value is, and whether it stops a need. T is nil on a node that lacks the target's policy.
type switchScope struct {
	value    string
	optional bool
	stops    func(value string, s Scope, t *policy.Target, n Need) bool
}

// Names match in any case: a switch that stops too much can be lifted, but one that stops nothing looks the same as one that works.
func isActor(value string, actors ...*identity.Actor) bool {
	return slices.ContainsFunc(actors, func(a *identity.Actor) bool {
		return a != nil && (strings.EqualFold(a.Name, value) || strings.EqualFold(a.ID, value))
	})
}

func onTarget(value string, s Scope) bool {
	return !s.Reader && (value == "" || strings.EqualFold(value, s.Target))
}

var switchScopes = map[string]switchScope{
	"all": {stops: func(_ string, s Scope, _ *policy.Target, _ Need) bool { return !s.Reader }},
	"sessions": {"a target or a session", true, func(v string, s Scope, _ *policy.Target, _ Need) bool {
		return onTarget(v, s) || strings.EqualFold(v, s.Session)
	}},
	// A send reads too: its baseline, and its answer.
	"reads":  {"a target", true, func(v string, s Scope, _ *policy.Target, n Need) bool { return (n.Read || n.Write) && onTarget(v, s) }},
	"writes": {"a target", true, func(v string, s Scope, _ *policy.Target, n Need) bool { return n.Write && onTarget(v, s) }},
	"identity": {"the name or id of an agent or a person", false, func(v string, s Scope, _ *policy.Target, n Need) bool {
		return !s.Reader && isActor(v, &s.Actor, s.User, n.Approver)
	}},
	"account": {"a target's account, or TARGET/ACCOUNT", false, func(v string, s Scope, _ *policy.Target, _ Need) bool {
		return !s.Reader && (strings.EqualFold(v, s.Account) || strings.EqualFold(v, s.Target+"/"+s.Account))
	}},
	"destination": {"an origin, as it would stand in a policy", false, func(v string, s Scope, _ *policy.Target, n Need) bool {
		return !s.Reader && n.Address != "" && policy.Covers(v, n.Address)
	}},
	"credential": {`a secret's source, such as env:SHOP_PASSWORD, or a key's name or id`, false, func(v string, s Scope, t *policy.Target, n Need) bool {
		if t != nil {
			s.Secrets = secretsOf(t)
		}
		s.Secrets = slices.Concat(s.Secrets, s.LoginSecrets)
		return isActor(v, &s.Actor) || !s.Reader && isActor(v, s.User, n.Approver) || slices.Contains(s.Secrets, digestOfSource(v)) || slices.Contains(s.Secrets, digestOfSource("env:"+v))
	}},
	"build": {"the digest of a release, or a build of Interlock or of the browser; with none, this build", true, func(v string, s Scope, _ *policy.Target, _ Need) bool {
		return slices.Contains([]string{s.Release, s.Build, s.Program}, v) || len(v) >= shortDigest && strings.HasPrefix(s.Release, v)
	}},
}

// SwitchScopes lists the scopes.
func SwitchScopes() []string { return slices.Sorted(maps.Keys(switchScopes)) }

// A Stop is the fault of a switch.
type Stop struct {
	Switch string
	cause  *fault.Error
}

func (s *Stop) Error() string { return s.cause.Message }
func (s *Stop) Unwrap() error { return s.cause }

// Stops returns the switch's fault if it stops this need.
func (w Switch) Stops(s Scope, t *policy.Target, need Need) error {
	//without:switches return nil
	// A scope that only a later build knows stops everything.
	if scope, known := switchScopes[w.Scope]; known && !scope.stops(w.Value, s, t, need) {
		return nil
	}
	return &Stop{w.ID, fault.New(fault.SwitchedOff, "an admin has switched off %s (%s)", w.what(), w.ID).
		Next("Stop, and tell the user. Nothing unsent will be sent; only an admin can lift the switch.")}
}

func (w Switch) what() string {
	if w.Scope == "all" {
		return "everything"
	}
	return strings.TrimSpace(w.Scope + " " + fault.Clip(w.Value, 80))
}

func (a *Authority) checkSwitches(tx *store.Tx, s Scope, t *policy.Target, need Need) error {
	switches, err := a.switches.list(tx)
	for i := 0; i < len(switches) && err == nil; i++ {
		err = switches[i].Stops(s, t, need)
	}
	return err
}

// HasSwitch reports whether a switch still stands.
func (a *Authority) HasSwitch(tx *store.Tx, id string) bool {
	stands, _ := a.switches.has(tx, id) // callers only choose their words by it
	return stands
}
