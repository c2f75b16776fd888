package suggest

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
)

// Draft returns a policy with an operation for each write that a session sent. Effects are all of the session's, oldest first.
// Admission and login, which is YAML, are its target's, if it has them.
func Draft(events []audit.Event, effects []*effect.Effect, admission *policy.Admission, login string) (string, error) {
	h, err := read(events)
	if err != nil {
		return "", err
	}
	var operations []*Operation
	var declared mapping
	failure := error(fault.New(fault.NotFound, "the session sent no write, so there is nothing to declare").Next("Do the task once, with its write approved, and name that session."))
	for _, e := range effects {
		if e.Write == nil || e.State == api.Passed || !strings.Contains(e.Write.Summary, " http") {
			continue
		} else if e.Sent == api.SentNo {
			h.background = append(h.background, e.Write.Summary)
			continue
		}
		drafts, err := Operations(e, effects)
		if err != nil {
			declared, failure = append(declared, comment("REVIEW: "+fault.From(err).Message)), err
		} else if o := drafts[0]; !slices.ContainsFunc(operations, func(other *Operation) bool { return other.Text() == o.Text() }) {
			name := unique(o.Name(), func(name string) bool {
				return slices.ContainsFunc(declared, func(e entry) bool { return e.key == word(name) })
			})
			operations, declared = append(operations, o), append(declared, pair(word(name), o.keys()))
		}
	}
	if len(operations) == 0 {
		return "", failure
	}
	target := append(h.targetKeys(operations, login), pair("admission", admissionKeys(admission)), pair("requests", h.rules(operations)), pair("operations", declared))
	text := render(mapping{
		comment("A draft, from session " + h.scope.Session + ". Read every line, and settle each REVIEW."),
		comment("If the target has other keys in a policy already, move these operations and rules there."),
		pair("version", 1),
		pair("targets", mapping{pair(word(h.scope.Target), target)}),
	})
	return text + loginKeys(login), nil
}

// review stands for a value that a person must supply.
const review word = "REVIEW"

func (h *history) targetKeys(operations []*Operation, login string) mapping {
	keys := mapping{pair("origins", h.origins), pair("level", 2)}
	if h.scope.Actor.Tenant != identity.DefaultTenant {
		keys = append(keys, pair("tenant", h.scope.Actor.Tenant))
	}
	if login == "" {
		keys = append(keys, pair("take_over", inline{pair("sign_in", true)}))
	}
	if slices.ContainsFunc(operations, func(o *Operation) bool {
		return slices.ContainsFunc(o.fields, func(r *role) bool { return r.kind == "file" })
	}) {
		keys = append(keys, pair("uploads", "/srv/uploads").note("REVIEW"))
	}
	return keys
}

// admissionKeys has REVIEW for each answer if there is no record.
func admissionKeys(record *policy.Admission) (keys mapping) {
	for field := range reflect.TypeFor[policy.Admission]().Fields() {
		var answer any = review
		if record != nil {
			answer = reflect.ValueOf(*record).FieldByName(field.Name).String()
		}
		keys = append(keys, pair(word(field.Tag.Get("yaml")), answer))
	}
	return keys
}

func indent(text string, depth int) string {
	by := strings.Repeat("  ", depth)
	return by + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+by) + "\n"
}

// loginKeys returns a login as the last key of a target.
func loginKeys(login string) string {
	if login == "" {
		return ""
	}
	return indent("login:", 2) + indent(login, 3)
}

// AsPolicy returns the texts of saved operations, by name, as a part of a policy file.
func AsPolicy(target string, admission *policy.Admission, login string, texts map[string]string) string {
	key := func(name string) string { return toNode(word(name), 1).String() + ":" }
	out := "# Merge this into the policy. Every write to the target must then be declared.\ntargets:\n" + indent(key(target), 1)
	out += indent(render(mapping{pair("admission", admissionKeys(admission))}), 2) + loginKeys(login) + indent("operations:", 2)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		out += indent(key(name), 3) + indent(texts[name], 4)
	}
	return out
}

// rules drops what the page sent by itself, and what the agent left uncommitted. It never passes anything.
func (h *history) rules(operations []*Operation) (rules list) {
	general := func(route string) string { return anyID.ReplaceAllString(route, "/*$2") }
	for _, summary := range h.background {
		method, address := splitSummary(summary)
		route := general(method + " " + relative(address, h.origins[0]))
		rule := item(inline{pair("match", route), pair("then", word("drop"))}).
			note("REVIEW: if the page needs it and it changes nothing, list its fields and pass it")
		if method == "GET" || slices.ContainsFunc(operations, func(o *Operation) bool { return general(o.request) == route }) {
			rule = comment(fmt.Sprintf("REVIEW: the page also made %q, which a rule could tell from what is needed only by its fields", route))
		}
		if !slices.ContainsFunc(rules, func(other entry) bool { return reflect.DeepEqual(other, rule) }) {
			rules = append(rules, rule)
		}
	}
	return rules
}

var anyID = regexp.MustCompile(`/(\d+|\{\w+\})(/|$)`)
