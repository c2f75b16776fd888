package authority

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/store"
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

func isActor(value string, actors ...*identity.Actor) bool {
	return slices.ContainsFunc(actors, func(a *identity.Actor) bool { return a != nil && (a.Name == value || a.ID == value) })
}

func onTarget(value string, s Scope) bool { return !s.Reader && (value == "" || value == s.Target) }

var switchScopes = map[string]switchScope{
	"all": {stops: func(_ string, s Scope, _ *policy.Target, _ Need) bool { return !s.Reader }},
	"sessions": {"a target or a session", true, func(v string, s Scope, _ *policy.Target, _ Need) bool {
		return onTarget(v, s) || v == s.Session
	}},
	// A send reads too: its baseline, and its answer.
	"reads":  {"a target", true, func(v string, s Scope, _ *policy.Target, n Need) bool { return (n.Read || n.Write) && onTarget(v, s) }},
	"writes": {"a target", true, func(v string, s Scope, _ *policy.Target, n Need) bool { return n.Write && onTarget(v, s) }},
	"identity": {"the name or id of an agent or a person", false, func(v string, s Scope, _ *policy.Target, n Need) bool {
		return !s.Reader && isActor(v, &s.Actor, s.User, n.Approver)
	}},
	"account": {"a target's account, or TARGET/ACCOUNT", false, func(v string, s Scope, _ *policy.Target, _ Need) bool {
		return !s.Reader && (v == s.Account || v == s.Target+"/"+s.Account)
	}},
	"destination": {"an origin, as it would stand in a policy", false, func(v string, s Scope, _ *policy.Target, n Need) bool {
		return !s.Reader && n.Address != "" && policy.Covers(v, n.Address)
	}},
	"credential": {`a secret's source, such as env:SHOP_PASSWORD, or a key's name or id`, false, func(v string, s Scope, t *policy.Target, n Need) bool {
		return isActor(v, &s.Actor) || !s.Reader && isActor(v, s.User, n.Approver) || t != nil && slices.ContainsFunc(t.Secrets(), func(source string) bool { return source == v || source == "env:"+v })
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
	switches, err := list[Switch](a, tx, kindSwitch)
	for i := 0; i < len(switches) && err == nil; i++ {
		err = switches[i].Stops(s, t, need)
	}
	return err
}

// CheckPerson returns the fault of a switch that names this person or their key.
func (a *Authority) CheckPerson(tx *store.Tx, person identity.Actor) error {
	switches, err := list[Switch](a, tx, kindSwitch)
	for _, w := range switches {
		if w.Scope == "identity" || w.Scope == "credential" {
			err = cmp.Or(err, w.Stops(Scope{Actor: person}, nil, Need{}))
		}
	}
	return err
}

// CheckAdmin is CheckPerson for a change to the tenant itself. It spares the owner, so that someone can always lift a switch.
func (a *Authority) CheckAdmin(tx *store.Tx, person identity.Actor) error {
	if person.ID == identity.Owner(person.Tenant).ID {
		return nil
	}
	return a.CheckPerson(tx, person)
}

// doubt says so if a switch names a target or a session that is not known. It is thrown all the same, since it may be meant for one to come.
func (a *Authority) doubt(tx *store.Tx, w Switch) string {
	if w.Value == "" || !slices.Contains([]string{"sessions", "reads", "writes"}, w.Scope) || a.Filed(tx.Tenant(), w.Value) != nil {
		return ""
	}
	used, _ := tx.Sessions(store.SessionFilter{Targets: []string{w.Value}, Limit: 1})
	if _, err := tx.Session(w.Value); len(used) > 0 || err == nil && w.Scope == "sessions" {
		return ""
	}
	return fmt.Sprintf("no target is known as %q, so this may stop nothing; check the spelling", fault.Clip(w.Value, 80))
}

// HasSwitch reports whether a switch still stands.
func (a *Authority) HasSwitch(tx *store.Tx, id string) bool {
	_, err := tx.Control(kindSwitch, id)
	return err == nil
}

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
func (a *Authority) Throw(ctx context.Context, admin identity.Actor, w Switch, then func(*store.Tx, Switch) error) (Switch, error) {
	if w.Value = strings.TrimSpace(w.Value); w.Scope == "build" {
		w.Value = cmp.Or(w.Value, a.Build)
	}
	err := a.administer(ctx, admin, "switch.thrown", func(tx *store.Tx) (_ any, err error) {
		if w, err = a.throw(tx, admin, w); err == nil {
			err = then(tx, w)
		}
		return w, err
	})
	return w, err
}

func (a *Authority) throw(tx *store.Tx, admin identity.Actor, w Switch) (Switch, error) {
	if err := checkSwitch(w); err != nil {
		return w, err
	}
	w.ID, w.By, w.CreatedAt, w.Warning = store.NewID("k"), admin.Name, now(), a.doubt(tx, w)
	return w, a.put(tx, kindSwitch, w.ID, w)
}

// Lift removes a switch, and leaves the others as they are. What it ended stays ended.
func (a *Authority) Lift(ctx context.Context, admin identity.Actor, id string) (lifted Switch, err error) {
	err = a.administer(ctx, admin, "switch.lifted", func(tx *store.Tx) (_ any, err error) {
		var found bool
		if lifted, found, err = get[Switch](a, tx, kindSwitch, id); err == nil && !found {
			return nil, fault.New(fault.NotFound, "there is no switch %q", fault.Clip(id, 60)).Next("`interlock switch list` lists them.")
		}
		return lifted, cmp.Or(err, tx.DeleteControl(kindSwitch, id))
	})
	return lifted, err
}
