package suggest

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

// Draft returns a policy with an operation for each write that the session sent.
func Draft(events []audit.Event) (string, error) {
	h, err := read(events)
	if err != nil {
		return "", err
	}
	var operations []*operation
	for _, w := range h.writes {
		if !w.sent {
			h.background = append(h.background, w.Summary)
			continue
		}
		o := draftOperation(w, h.origins[0])
		if !slices.ContainsFunc(operations, func(other *operation) bool {
			return other.route == o.route && reflect.DeepEqual(other.fields, o.fields)
		}) {
			o.name = unique(o.name, func(name string) bool {
				return slices.ContainsFunc(operations, func(other *operation) bool { return other.name == name })
			})
			operations = append(operations, o)
		}
	}
	if len(operations) == 0 {
		return "", fault.New(fault.NotFound, "the session sent no write, so there is nothing to declare").Next("Do the task once, with its write approved, and name that session.")
	}
	var declared mapping
	for i, o := range operations {
		keys := o.keys(h.origins[0])
		// Steps that open no page carry on from the write before.
		if i+1 < len(operations) && !slices.ContainsFunc(operations[i+1].steps, func(s step) bool { return s.Kind == "navigate" }) {
			keys = append(keys, pair("then", word(operations[i+1].name)))
		}
		declared = append(declared, pair(word(o.name), keys))
	}
	target := append(h.targetKeys(operations), pair("requests", h.rules(operations)), pair("operations", declared))
	return render(mapping{
		comment("A draft, from session " + h.scope.Session + ". Read every line, and settle each REVIEW."),
		comment("If the target has a login or other keys in a policy already, move these operations and rules there."),
		pair("version", 1),
		pair("targets", mapping{pair(word(h.scope.Target), target)}),
	}), nil
}

// review stands for a value that a person must supply.
const review word = "REVIEW"

func (h *history) targetKeys(operations []*operation) mapping {
	keys := mapping{pair("origins", h.origins), pair("level", 2)}
	if h.scope.Actor.Tenant != identity.DefaultTenant {
		keys = append(keys, pair("tenant", h.scope.Actor.Tenant))
	}
	if slices.ContainsFunc(operations, func(o *operation) bool {
		return slices.ContainsFunc(o.steps, func(s step) bool { return s.Kind == "upload" })
	}) {
		keys = append(keys, pair("uploads", "/srv/uploads").note("REVIEW"))
	}
	var admission mapping
	for key := range strings.FieldsSeq("owner technical_owner missing_api why_not_simpler drift_cost retire_when retirement_owner") {
		admission = append(admission, pair(word(key), review))
	}
	return append(keys, pair("admission", admission))
}

func (o *operation) keys(base string) mapping {
	keys := mapping{pair("params", o.params), pair("request", o.route), pair("fields", o.fields)}
	if o.confirm != "" {
		keys = append(keys, pair("confirm", o.confirm))
	}
	var screen mapping
	if o.page != "" {
		screen = append(screen, pair("page", o.withIDs(o.page)))
	}
	var controls, steps list
	for _, control := range o.Form {
		controls = append(controls, item(control))
	}
	if len(controls) > 0 {
		screen = append(screen, pair("form", controls))
	}
	for i := range o.steps {
		steps = append(steps, o.stepEntry(i, base))
	}
	return append(keys, pair("screen", screen), pair("steps", steps),
		comment("REVIEW: without a readback, a person must say whether each write worked. Add one, by http, sql, file or page:"),
		comment(`readback: {http: {url: "/api/…"}, require: size(before) == 0, expect: size(added) == 1}`))
}

// rules drops what the page sent by itself, and what the agent left uncommitted. It never passes anything.
func (h *history) rules(operations []*operation) (rules list) {
	general := func(route string) string { return anyID.ReplaceAllString(route, "/*$2") }
	for _, summary := range h.background {
		method, address, _ := splitSummary(summary)
		route := general(method + " " + relative(address, h.origins[0]))
		rule := item(inline{pair("match", route), pair("then", word("drop"))}).
			note("REVIEW: if the page needs it and it changes nothing, list its fields and pass it")
		if method == "GET" || slices.ContainsFunc(operations, func(o *operation) bool { return general(o.route) == route }) {
			rule = comment(fmt.Sprintf("REVIEW: the page also made %q, which a rule could tell from what is needed only by its fields", route))
		}
		if !slices.ContainsFunc(rules, func(other entry) bool { return reflect.DeepEqual(other, rule) }) {
			rules = append(rules, rule)
		}
	}
	return rules
}

var anyID = regexp.MustCompile(`/(\d+|\{\w+\})(/|$)`)
