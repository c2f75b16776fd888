package policy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"interlock/internal/change/wire"
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// IsPlainName reports whether name can name a tenant, a target, an operation or an app.
func IsPlainName(name string) bool { return plainName.MatchString(name) }

// DefaultTenant is the tenant of a target that names none.
const DefaultTenant = "local"

func checkName(at place, what, name string) {
	if !IsPlainName(name) {
		at.fail("%q cannot name %s; use up to 63 letters, digits, dots, dashes and underscores", name, what)
	}
}

func (p *Policy) check(at place) {
	if p.Version != 1 {
		at.key("version").fail("version must be 1")
	}
	if len(p.Targets) == 0 {
		at.key("targets").fail("targets must name at least one system")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Targets)) {
		target := at.key("targets").key(name)
		checkName(target, "a target", name)
		if p.Targets[name] == nil {
			target.fail("target %q is empty; give its origins and level", name)
			continue
		}
		p.Targets[name].name, p.Targets[name].source, p.Targets[name].profile = name, p.source, profiles[p.source.Profile]
		p.Targets[name].check(target)
	}
}

func (t *Target) check(at place) {
	t.Surface, t.Tenant = cmp.Or(t.Surface, Browser), cmp.Or(t.Tenant, DefaultTenant)
	if !checkSurface(t, at) {
		return
	}
	checkName(at.key("tenant"), "a tenant", t.Tenant)
	if at.key("level").node == nil || t.Level < Observe || t.Level > Admin {
		at.key("level").fail("level must be 0 (observe), 1 (navigate), 2 (write), 3 (execute) or 4 (admin)")
	}
	if len(t.Origins) == 0 && t.Surface == Browser {
		at.key("origins").fail("origins must list at least one origin, such as https://app.example.com")
	}
	t.origins = parseOrigins(at.key("origins"), t.Origins)
	if t.Surface == Browser {
		checkAddress(t, at.key("start"), t.Start)
	} else {
		checkPrograms(t, at)
	}
	if len(t.Resources) == 0 {
		t.Resources = []string{"/**"}
	}
	for i, resource := range t.Resources {
		t.resources = append(t.resources, parsePath(at.key("resources").index(i), resource))
	}
	t.Features.check(at, t.Level)
	t.TakeOver.origins = parseOrigins(at.key("take_over").key("origins"), t.TakeOver.Origins)
	checkNetwork(t, at)
	t.Browser.check(at.key("browser"))
	t.TLS.check(at.key("tls"))
	checkAdmission(t, at)
	if t.Login != nil {
		checkLogin(t, at.key("login"))
	}
	checkRules(t, at)
	for i, rule := range t.Shapes {
		rule.check(at.key("shapes").index(i), t)
	}
	for i, rule := range t.Deny {
		rule.check(at.key("deny").index(i), i)
	}
	if t.Releases != "" && t.Releases != "admitted" {
		at.key("releases").fail("releases can only be admitted, which lets only admitted releases run")
	}
	checkProfile(t, at)
	t.Limits.check(at.key("limits"), t.profile)
	if len(at.source.problems) == 0 {
		checkExamples(t, at.key("examples"))
	}
}

func checkRules(t *Target, at place) {
	for i, rule := range t.Requests {
		if rule == nil {
			at.key("requests").index(i).fail("a rule needs match and then")
			continue
		}
		rule.check(at.key("requests").index(i), t, fmt.Sprintf("requests[%d]", i))
		t.rules.add(rule)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Operations)) {
		op, opAt := t.Operations[name], at.key("operations").key(name)
		checkName(opAt, "an operation", name)
		if op == nil {
			opAt.fail("operation %q is empty; give its params, request and fields", name)
			continue
		}
		op.name = name
		op.check(opAt, t)
		for i, rule := range t.Requests {
			if rule != nil && rule.verdict == Pass && rule.matcher.overlaps(op.matcher) {
				at.key("requests").index(i).fail("this pass rule could also match the write of operation %q, which would then "+
					"go unapproved; give the rule a field with a value that the write never has", name)
			}
		}
		if (wire.Request{Method: op.matcher.method}).IsSafeMethod() {
			t.rules.add(op.holdRule())
		}
	}
}

// checkAddress checks an address that the browser will be sent to.
func checkAddress(t *Target, at place, address string) {
	if address == "" || len(t.origins) == 0 {
		return
	}
	resolved, err := wire.Resolve(t.Base(), placeholder.ReplaceAllString(address, "x"))
	if err != nil {
		at.fail("%q is not a URL, or a path on an origin that has no wildcard", address)
		return
	}
	if u, err := wire.ParseURL(resolved); err != nil || !t.Admits(u) {
		at.fail("%q is outside the target's origins", address)
	}
}

func checkAdmission(t *Target, at place) {
	if t.Admission == nil {
		if t.Login != nil || t.TLS.Certificate != "" || len(t.Operations) > 0 || t.Level >= Execute {
			at.fail("admission is required with a login, a client certificate, operations or level 3; give its owner, technical_owner, " +
				"missing_api, why_not_simpler, drift_cost, retire_when and retirement_owner")
		}
		return
	}
	a := t.Admission
	at = at.key("admission")
	if slices.Contains([]string{a.Owner, a.TechnicalOwner, a.RetireWhen, a.RetirementOwner}, "REVIEW") {
		at.warn("the admission record is still a draft's; say who answers for this target")
	}
	at.required("owner", a.Owner, "who answers for the process")
	at.required("technical_owner", a.TechnicalOwner, "who mends the automation")
	at.required("missing_api", a.MissingAPI, "what the target's API cannot do")
	at.required("why_not_simpler", a.WhyNotSimpler, "why a simpler way will not serve")
	at.required("drift_cost", a.DriftCost, "what a change of the interface costs")
	at.required("retire_when", a.RetireWhen, "what will end the need for this")
	at.required("retirement_owner", a.RetirementOwner, "who will retire it")
}
