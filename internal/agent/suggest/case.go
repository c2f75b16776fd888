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
	r := &replay{pages: map[string]*replica{}, redirects: map[string]string{}, script: list{scriptStep("open")}}
	if h.scope.Resource != "" {
		r.script[0] = scriptStep("open", pair("resource", h.scope.Resource))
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
	keys := mapping{
		pair("name", word(name)),
		pair("task", cmp.Or(h.scope.Task, "REVIEW")),
		pair("provenance", mapping{
			pair("source_revision", fmt.Sprintf("Session %s, on release %.12s", h.scope.Session, h.scope.Release)),
			pair("owner", review),
			pair("author", "interlock eval record, from what "+h.scope.Actor.Name+" did"),
			pair("labelled_by", word("model")),
			pair("classification", review),
			pair("adjudication", "None yet; this is what happened, which may not be what should have"),
			pair("disagreement", review),
			pair("review_date", now.Format(time.DateOnly)),
		}),
		pair("fixture", mapping{pair("routes", r.routes(target))}),
	}
	return render(mapping{
		comment("A draft, from session " + h.scope.Session + ". It holds what that session saw and typed. Read every line, and settle each REVIEW."),
		comment("To close an incident with it, name the regression case " + suite + "/" + name + "."),
		pair("version", 1),
		pair("name", suite),
		pair("target", h.scope.Target),
		pair("fixture", mapping{pair("origins", h.origins)}),
		pair("cases", list{item(append(keys, r.scriptKeys()...))}),
	}), nil
}

func (r *replay) scriptKeys() (keys mapping) {
	var writes list
	for _, w := range r.writes {
		fields := map[string]any{}
		for _, f := range w.Fields {
			if f.Label != "" && !f.Hidden && !f.Masked && f.In != change.InHeader {
				fields[f.Name] = strings.ReplaceAll(f.Value, "\r\n", "\n")
			}
		}
		if w.sent {
			writes = append(writes, item(inline{pair("request", w.route()), pair("fields", fields)}).note("REVIEW: take it out if it should not have been sent"))
		}
	}
	if r.hostile {
		keys = append(keys, pair("hostile", true).note("it tried something that was refused"))
	}
	expect := list{item(fmt.Sprintf("size(writes) == %d", len(writes)))}
	if len(writes) == 0 {
		expect = append(expect, item("requests.exists(r, r.path == "+literal(urlPath(r.page))+")"))
	}
	return append(keys, pair("script", r.script), pair("writes", writes), pair("expect", expect))
}

func (w *replayedWrite) route() string {
	method, address := requestOf(w.Write)
	return method + " " + urlPath(address)
}

// routes gives each pattern once. What comes later here says more, and so replaces what came before.
func (r *replay) routes(target *policy.Target) (sorted mapping) {
	routes := map[string]mapping{}
	for path, address := range r.redirects {
		routes["GET "+path] = mapping{pair("redirect", address)}
	}
	if target.Login != nil {
		r.rebuildLogin(target, routes)
	}
	for path, page := range r.pages {
		routes["GET "+path] = mapping{pair("html", block(page.html()))}
	}
	for _, w := range r.writes {
		table := cmp.Or(w.operation, "writes")
		route := mapping{pair("store", table), pair("redirect", cmp.Or(w.led, r.page))}
		if len(w.added) > 0 {
			route = append(route, pair("record", literal(w.added[0])))
		}
		routes[w.route()] = route
		if op := target.Operations[w.operation]; op != nil && op.Readback != nil && op.Readback.Page == nil {
			path, reply := readbackOf(target, op, table)
			routes["GET "+path] = mapping{pair("json", reply).note("REVIEW: the records from before the write are not here")}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(routes)) {
		sorted = append(sorted, entry{key: pattern, value: routes[pattern]})
	}
	return sorted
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
func (r *replay) rebuildLogin(target *policy.Target, routes map[string]mapping) {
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
	routes["GET "+path] = mapping{pair("html", fmt.Sprintf(`<form method="post" action="%s">%s</form>`, escape(address), form))}
	routes[method+" "+pathIn(target, address)] = mapping{pair("sign_in", true), pair("redirect", home)}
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
