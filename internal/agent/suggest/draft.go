package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

// A page is YAML being written. All text from the session goes in quoted.
type page struct{ strings.Builder }

func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

func (p *page) section(depth int, key string, lines []string) {
	if len(lines) > 0 {
		p.line(depth, "%s:", key)
	}
	for _, line := range lines {
		p.line(depth+1, "%s", line)
	}
}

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
		if !slices.ContainsFunc(operations, func(other *operation) bool { return other.route == o.route && slices.Equal(other.lines, o.lines) }) {
			o.name = unique(o.name, func(name string) bool {
				return slices.ContainsFunc(operations, func(other *operation) bool { return other.name == name })
			})
			operations = append(operations, o)
		}
	}
	if len(operations) == 0 {
		return "", fault.New(fault.NotFound, "the session sent no write, so there is nothing to declare").Next("Do the task once, with its write approved, and name that session.")
	}
	var p page
	p.writeTarget(h, operations)
	p.section(2, "requests", h.rules(operations))
	p.line(2, "operations:")
	for i, o := range operations {
		p.writeOperation(o, h.origins[0])
		// Steps that open no page carry on from the write before.
		if i+1 < len(operations) && !slices.ContainsFunc(operations[i+1].steps, func(s step) bool { return s.Kind == "navigate" }) {
			p.line(4, "then: %s", operations[i+1].name)
		}
	}
	return p.String(), nil
}

func (p *page) writeTarget(h *history, operations []*operation) {
	p.line(0, "# A draft, from session %s. Read every line, and settle each REVIEW.", h.scope.Session)
	p.line(0, "# If the target has a login or other keys in a policy already, move these operations and rules there.")
	p.line(0, "version: 1\ntargets:\n  %s:", h.scope.Target)
	var origins []string
	for _, origin := range h.origins {
		origins = append(origins, strconv.Quote(origin))
	}
	p.line(2, "origins: [%s]", strings.Join(origins, ", "))
	p.line(2, "level: 2")
	if h.scope.Actor.Tenant != identity.DefaultTenant {
		p.line(2, "tenant: %q", h.scope.Actor.Tenant)
	}
	if slices.ContainsFunc(operations, func(o *operation) bool {
		return slices.ContainsFunc(o.steps, func(s step) bool { return s.Kind == "upload" })
	}) {
		p.line(2, "uploads: /srv/uploads  # REVIEW")
	}
	p.line(2, "admission:")
	for _, key := range strings.Fields("owner technical_owner missing_api why_not_simpler drift_cost retire_when retirement_owner") {
		p.line(3, "%s: REVIEW", key)
	}
}

func (p *page) writeOperation(o *operation, base string) {
	p.line(3, "%s:", o.name)
	p.section(4, "params", o.params)
	p.line(4, "request: %q", o.route)
	p.section(4, "fields", o.lines)
	if o.confirm != "" {
		p.line(4, "confirm: %q", o.confirm)
	}
	if o.page != "" {
		p.line(4, "screen:")
		p.line(5, "page: %q", o.withIDs(o.page))
	}
	var controls, steps []string
	for _, control := range o.Form {
		controls = append(controls, "- "+strconv.Quote(control))
	}
	p.section(5, "form", controls)
	for i := range o.steps {
		steps = append(steps, o.stepLine(i, base))
	}
	p.section(4, "steps", steps)
	p.line(4, "# REVIEW: without a readback, a person must say whether each write worked. Add one, by http, sql, file or page:")
	p.line(4, `# readback: {http: {url: "/api/…"}, require: size(before) == 0, expect: size(added) == 1}`)
}

// rules drops what the page sent by itself, and what the agent left uncommitted. It never passes anything.
func (h *history) rules(operations []*operation) (lines []string) {
	general := func(route string) string { return anyID.ReplaceAllString(route, "/*$2") }
	for _, summary := range h.background {
		method, address, _ := splitSummary(summary)
		route := general(method + " " + relative(address, h.origins[0]))
		line := fmt.Sprintf("- {match: %q, then: drop}  # REVIEW: if the page needs it and it changes nothing, list its fields and pass it", route)
		if method == "GET" || slices.ContainsFunc(operations, func(o *operation) bool { return general(o.route) == route }) {
			line = fmt.Sprintf("# REVIEW: the page also made %q, which a rule could tell from what is needed only by its fields", route)
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

var anyID = regexp.MustCompile(`/(\d+|\{\w+\})(/|$)`)
