package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/wire"
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func checkName(at place, what, name string) {
	if !plainName.MatchString(name) {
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
		p.Targets[name].name = name
		p.Targets[name].check(target)
	}
}

func (t *Target) check(at place) {
	t.Surface, t.Tenant = cmp.Or(t.Surface, "browser"), cmp.Or(t.Tenant, "local")
	if t.Surface != "browser" {
		at.key("surface").fail("surface must be browser")
	}
	checkName(at.key("tenant"), "a tenant", t.Tenant)
	if at.key("level").node == nil || t.Level < Observe || t.Level > Execute {
		at.key("level").fail("level must be 0 (observe), 1 (navigate), 2 (write) or 3 (execute)")
	}
	if len(t.Origins) == 0 {
		at.key("origins").fail("origins must list at least one origin, such as https://app.example.com")
	}
	t.origins = parseOrigins(at.key("origins"), t.Origins)
	t.checkAddress(at.key("start"), t.Start)
	if len(t.Resources) == 0 {
		t.Resources = []string{"/**"}
	}
	for i, resource := range t.Resources {
		t.resources = append(t.resources, parsePath(at.key("resources").index(i), resource))
	}
	t.Features.check(at, t.Level)
	t.checkAdmission(at)
	if t.Login != nil {
		t.checkLogin(at.key("login"))
	}
	t.checkRules(at)

	canonical, err := json.Marshal(t)
	if err != nil {
		at.fail("the target holds a value that JSON cannot: %v", err)
	}
	t.revision = change.Hash(string(canonical))
}

func (t *Target) checkRules(at place) {
	for i, rule := range t.Requests {
		if rule == nil {
			at.key("requests").index(i).fail("a rule needs match and then")
			continue
		}
		rule.check(at.key("requests").index(i), t, fmt.Sprintf("requests[%d]", i))
		t.rules = append(t.rules, rule)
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
			t.rules = append(t.rules, &Rule{name: "operations." + name, verdict: Hold, matcher: op.matcher})
		}
	}
}

// checkAddress checks an address that the browser will be sent to.
func (t *Target) checkAddress(at place, address string) {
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

func (t *Target) checkAdmission(at place) {
	if t.Admission == nil {
		if t.Login != nil || len(t.Operations) > 0 || t.Level >= Execute {
			at.fail("admission is required with a login, operations or level 3; give its owner, technical_owner, " +
				"missing_api, why_not_simpler, drift_cost, retire_when and retirement_owner")
		}
		return
	}
	a := t.Admission
	at = at.key("admission")
	at.required("owner", a.Owner, "who answers for the process")
	at.required("technical_owner", a.TechnicalOwner, "who mends the automation")
	at.required("missing_api", a.MissingAPI, "what the target's API cannot do")
	at.required("why_not_simpler", a.WhyNotSimpler, "why a simpler way will not serve")
	at.required("drift_cost", a.DriftCost, "what a change of the interface costs")
	at.required("retire_when", a.RetireWhen, "what will end the need for this")
	at.required("retirement_owner", a.RetirementOwner, "who will retire it")
}

func (t *Target) checkLogin(at place) {
	l := t.Login
	l.route = t.parseRoute(at.key("request"), l.Request, nil)
	if (wire.Request{Method: l.route.method}).IsSafeMethod() {
		at.key("request").fail("a login must not be a %s, which would put the secret in an address", l.route.method)
	}
	t.checkSteps(at.key("steps"), l.Steps, nil)
	if !slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Secret != "" }) {
		at.key("steps").fail(`a login needs a fill step with a secret, such as secret: "env:SHOP_PASSWORD"`)
	}
	if len(l.Expect) == 0 {
		at.key("expect").fail("expect is required, so that a failed login is noticed: [{text: what the page shows once signed in}]")
	}
	for i, expect := range l.Expect {
		at.key("expect").index(i).required("text", expect.Text, "what the page shows once signed in")
	}
}

// checkSteps checks an operation's steps or, with a nil op, a login's.
func (t *Target) checkSteps(steps place, list []Step, op *Operation) {
	for i, s := range list {
		at := steps.index(i)
		switch s.Kind {
		case "navigate":
			at.required("url", s.URL, "where to go")
			t.checkAddress(at.key("url"), s.URL)
		case "press":
			at.required("key", s.Key, "such as Enter")
		case "wait":
			at.required("text", s.Text, "what to wait for")
		case "click", "fill", "select", "check":
			if !slices.Contains(stepRoles, s.Role) {
				at.key("role").fail("role must be as a view prints it: one of %s", strings.Join(stepRoles, ", "))
			}
			if at.key("name").node == nil {
				at.fail("name is required: the element's name, as a view prints it")
			}
		default:
			at.key("kind").fail("kind must be navigate, click, fill, select, check, press or wait")
		}
		switch {
		case !op.givesBoolean(s.Checked):
			at.key("checked").fail(`checked must be true, false, or a boolean parameter as in "{urgent}"`)
		case s.Kind == "select" && len(s.Values) == 0:
			at.fail("a select step needs values")
		case s.Kind == "fill" && (at.key("text").node == nil) == (s.Secret == ""):
			at.fail("a fill step needs either text or secret")
		case s.Secret != "" && (op != nil || s.Kind != "fill"):
			at.key("secret").fail("a secret belongs only in a fill step of the login")
		case s.Secret != "":
			checkSecret(at.key("secret"), s.Secret)
		}
		// The decoder would turn 007 into 7.
		if typed, ok := at.key("text").value().(interface{ GetValue() any }); ok {
			list[i].Text, _ = at.key("text").text(typed.GetValue())
		}
		if op != nil {
			op.checkTemplate(at, strings.Join(append([]string{s.URL, s.Name, s.Text}, s.Values...), " "))
		}
	}
}

var stepRoles = strings.Fields("button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton " +
	"tab menuitem menuitemcheckbox menuitemradio treeitem generic")

// givesBoolean reports whether a step's checked is absent, a boolean, or a parameter that is one. O may be nil.
func (o *Operation) givesBoolean(checked any) bool {
	text, isText := checked.(string)
	if name, isParam := paramOf(text); isText {
		return isParam && o != nil && o.Params[name]["type"] == "boolean"
	}
	_, isBoolean := checked.(bool)
	return isBoolean || checked == nil
}

var secretSource = regexp.MustCompile(`^env:[A-Za-z_][A-Za-z0-9_]*$`)

// checkSecret never repeats its input, which may be the secret itself.
func checkSecret(at place, source string) {
	if !secretSource.MatchString(source) {
		at.fail(`a secret is never written in the policy; name where it is kept, as in "env:SHOP_PASSWORD"`)
	}
}
