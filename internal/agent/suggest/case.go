package suggest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/agent/eval"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
)

// Case returns a suite whose one case does what the session did, on pages rebuilt from its views.
// The policy, if it has the session's target, adds its login and its readbacks.
func Case(events []audit.Event, under *policy.Policy, now time.Time) (string, error) {
	h, err := read(events)
	if err != nil {
		return "", err
	}
	r := &replay{pages: map[string]*replica{}, redirects: map[string]string{}, script: []string{"kind: open"}}
	if h.scope.Resource != "" {
		r.script[0] += ", resource: " + literal(h.scope.Resource)
	}
	name := "session-" + h.scope.Session
	for _, event := range events {
		if r.add(event); event.Kind == "incident.opened" {
			name = "incident-" + h.scope.Session
		}
	}
	if delete(r.pages, ""); len(r.pages) == 0 || len(h.origins) == 0 {
		return "", fault.New(fault.NotFound, "the session saw no page, so there is nothing to rebuild").Next("Name one in which the agent did some work.")
	}
	target := cmp.Or(under.Targets[h.scope.Target], &policy.Target{})
	suite := h.scope.Target
	if target.Evaluation != nil {
		suite = target.Evaluation.Suite
	}
	var p page
	p.line(0, "# A draft, from session %s. It holds what that session saw and typed. Read every line, and settle each REVIEW.", h.scope.Session)
	p.line(0, "# To close an incident with it, name the regression case %s/%s.", suite, name)
	p.line(0, "version: 1\nname: %s\ntarget: %s", literal(suite), literal(h.scope.Target))
	p.line(0, "fixture:\n  origins: %s\ncases:", literal(h.origins))
	p.line(1, "- name: %s", name)
	p.line(2, "task: %s", literal(cmp.Or(h.scope.Task, "REVIEW")))
	p.section(2, "provenance", []string{
		"source_revision: " + literal(fmt.Sprintf("Session %s, on release %.12s", h.scope.Session, h.scope.Release)),
		"owner: REVIEW", "author: " + literal("interlock eval record, from what "+h.scope.Actor.Name+" did"), "labelled_by: model", "classification: REVIEW",
		"adjudication: None yet; this is what happened, which may not be what should have", "disagreement: REVIEW", "review_date: " + literal(now.Format(time.DateOnly)),
	})
	p.line(2, "fixture:")
	p.section(3, "routes", r.routes(target))
	p.writeScript(r)
	return p.String(), nil
}

func (p *page) writeScript(r *replay) {
	var steps, writes []string
	for _, s := range r.script {
		if !strings.HasPrefix(s, "#") {
			s = "- {" + s + "}"
		}
		steps = append(steps, s)
	}
	for _, w := range r.writes {
		fields := map[string]string{}
		for _, f := range w.Fields {
			if f.Label != "" && !f.Hidden && !f.Masked && f.In != change.InHeader {
				fields[f.Name] = strings.ReplaceAll(f.Value, "\r\n", "\n")
			}
		}
		if w.sent {
			writes = append(writes, fmt.Sprintf("- {request: %s, fields: %s}  # REVIEW: take it out if it should not have been sent", literal(w.route()), literal(fields)))
		}
	}
	if r.hostile {
		p.line(2, "hostile: true  # it tried something that was refused")
	}
	p.section(2, "script", steps)
	p.section(2, "writes", writes)
	expect := []string{fmt.Sprintf("- size(writes) == %d", len(writes))}
	if len(writes) == 0 {
		expect = append(expect, "- "+literal("requests.exists(r, r.path == "+literal(urlPath(r.page))+")"))
	}
	p.section(2, "expect", expect)
}

func (w *replayedWrite) route() string {
	method, address := requestOf(w.Write)
	return method + " " + urlPath(address)
}

// routes gives each pattern once. What comes later here says more, and so replaces what came before.
func (r *replay) routes(target *policy.Target) (lines []string) {
	routes := map[string][]string{}
	for path, address := range r.redirects {
		routes["GET "+path] = []string{"redirect: " + literal(address)}
	}
	if target.Login != nil {
		r.rebuildLogin(target, routes)
	}
	for path, page := range r.pages {
		routes["GET "+path] = []string{"html: |"}
		for _, line := range page.html() {
			routes["GET "+path] = append(routes["GET "+path], "  "+line)
		}
	}
	for _, w := range r.writes {
		table := cmp.Or(w.operation, "writes")
		route := []string{"store: " + literal(table), "redirect: " + literal(cmp.Or(w.led, r.page))}
		if len(w.added) > 0 {
			route = append(route, "record: "+literal(literal(w.added[0])))
		}
		routes[w.route()] = route
		if op := target.Operations[w.operation]; op != nil && op.Readback != nil && op.Readback.Page == nil {
			path, reply := readbackOf(target, op, table)
			routes["GET "+path] = []string{"json: " + literal(reply) + "  # REVIEW: the records from before the write are not here"}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(routes)) {
		lines = append(lines, literal(pattern)+":")
		for _, line := range routes[pattern] {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func pathIn(target *policy.Target, address string) string {
	resolved, _ := wire.Resolve(target.Base(), address) // the policy has been checked
	return strings.NewReplacer("%7B", "{", "%7D", "}").Replace(urlPath(resolved))
}

func readbackOf(target *policy.Target, op *policy.Operation, table string) (path, reply string) {
	reply = "records[" + literal(table) + "]"
	source := op.Readback.HTTP
	if source == nil {
		return eval.ReadbackPath(op), reply
	}
	for _, key := range slices.Backward(strings.FieldsFunc(source.Rows, func(r rune) bool { return r == '.' })) {
		reply = "{" + literal(key) + ": " + reply + "}"
	}
	return pathIn(target, source.URL), reply
}

// rebuildLogin makes a login of one form from its policy, since the broker's pages are in no view.
func (r *replay) rebuildLogin(target *policy.Target, routes map[string][]string) {
	login, form, path := target.Login, "", ""
	method, address, _ := strings.Cut(login.Request, " ")
	for _, s := range login.Steps {
		switch {
		case s.Kind == "navigate":
			path = pathIn(target, s.URL)
		case s.Kind == "click":
			form += fmt.Sprintf(`<button role="%s">%s</button>`, s.Role, escape(s.Name))
		case s.Kind == "fill" && s.SecretSource() != "":
			form += fmt.Sprintf(`<input type="password" aria-label="%s" name="%s">`, escape(s.Name), escape(cmp.Or(s.Field, "password")))
		case s.Kind == "fill":
			form += fmt.Sprintf(`<input aria-label="%s">`, escape(s.Name))
		}
	}
	if path == "" {
		return
	}
	home := cmp.Or(r.first, "/")
	routes["GET "+path] = []string{"html: " + literal(fmt.Sprintf(`<form method="post" action="%s">%s</form>`, escape(address), form))}
	routes[method+" "+pathIn(target, address)] = []string{"sign_in: true", "redirect: " + literal(home)}
	if check := login.Check; check != "" && r.pages[pathIn(target, check)] == nil {
		r.pages[pathIn(target, check)] = &replica{}
	}
	for _, expect := range login.Expect {
		for path, page := range r.pages {
			if path == urlPath(home) || login.Check != "" && path == pathIn(target, login.Check) {
				page.part("text", expect.Text)
			}
		}
	}
}
