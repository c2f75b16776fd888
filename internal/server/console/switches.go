package console

import (
	"context"
	"slices"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

// A switchKind is a scope of kill switch, in a person's words.
type switchKind struct {
	Scope, Name, Meaning string
	// Which names its value, if it takes one. Any is what no value means, if it needs none.
	Which, Any string
	Choices    []string
}

var switchKinds = []switchKind{
	{Scope: "writes", Name: "Writes", Which: "Target", Any: "Every target", Meaning: "Nothing is sent, and writes that wait are denied for good. Agents can still look."},
	{Scope: "reads", Name: "Reads and writes", Which: "Target", Any: "Every target", Meaning: "Agents can neither look nor act, and writes that wait are denied. Sessions stay open."},
	{Scope: "sessions", Name: "Sessions", Which: "Target", Any: "Every target", Meaning: "Live sessions end, no new one opens, and writes that wait are denied."},
	{Scope: "identity", Name: "An agent or a person", Which: "Name", Meaning: "Their sessions end, and nothing that they asked for or approved is sent."},
	{Scope: "account", Name: "An account", Which: "Account", Meaning: "Sessions that work as this account in a target end, and its kept sign-in is destroyed."},
	{Scope: "destination", Name: "A destination", Which: "Origin", Meaning: "No request goes to this origin, from any session."},
	{Scope: "credential", Name: "A secret or a key", Which: "Secret or key", Meaning: "Whatever signs in with it stops. With a target's secret, so does checking what was sent."},
	{Scope: "build", Name: "A build", Which: "Build or release", Any: "This build of Interlock", Meaning: "Sessions on this release, or this build of Interlock or the browser, end and do not open."},
	{Scope: "all", Name: "Everything", Meaning: "Every session ends, nothing is sent, and kept sign-ins are destroyed."},
}

// A thrown is a switch that stands.
type thrown struct{ authority.Switch }

// Sentence says what is switched off.
func (t thrown) Sentence() string {
	i := slices.IndexFunc(switchKinds, func(k switchKind) bool { return k.Scope == t.Scope })
	switch {
	case i < 0 || t.Scope == "all": // a scope that only a later build knows stops everything
		return "Everything is switched off"
	case switchKinds[i].Which != "Target":
		return switchKinds[i].Name + " is switched off: " + t.Value
	case t.Value == "":
		return switchKinds[i].Name + " are switched off everywhere"
	}
	return switchKinds[i].Name + " are switched off for " + t.Value
}

// A banner is what every page must say.
type banner struct {
	Switches  []thrown
	Incidents []authority.Incident // those that are open
}

// bannerFor leaves out what cannot be read, since the page itself reports a failing store.
func (c *Console) bannerFor(ctx context.Context, actor identity.Actor) (b banner) {
	switches, _ := c.Core.Authority.Switches().List(ctx, actor)
	for _, one := range switches {
		b.Switches = append(b.Switches, thrown{one})
	}
	incidents, _ := c.Core.Authority.Incidents().List(ctx, actor)
	b.Incidents = slices.DeleteFunc(incidents, func(i authority.Incident) bool { return i.ClosedAt != "" })
	return b
}
