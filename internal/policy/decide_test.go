package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const admitted = "admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}"

func shopWith(level int, more string) string {
	return fmt.Sprintf("version: 1\ntargets:\n  shop:\n    origins: [https://shop.test]\n    level: %d\n    %s\n    %s\n",
		level, admitted, strings.ReplaceAll(strings.TrimSpace(more), "\n", "\n    "))
}

func TestEveryLevelAgainstEveryAction(t *testing.T) {
	added := []string{
		"wait discard ask_person",
		"navigate back tab click hover scroll copy dialog extract",
		"fill type press select check drag paste upload play",
		"",
		"",
	}
	for level := range added {
		allowed := strings.Fields(strings.Join(added[:level+1], " "))
		const features = "uploads: /srv/files\nclipboard: copy"
		for way, target := range map[string]*Target{
			"policy": load(t, shopWith(level, features)),
			"key":    load(t, shopWith(4, features)).For(Who{}, Level(level)),
		} {
			for _, kind := range append(ActionKinds(), "evaluate", "") {
				d := target.DecideAct(Act{Kind: kind, Role: "textbox", Name: "Note"})
				if slices.Contains(allowed, kind) != (d.Fault == nil) {
					t.Errorf("%q at level %d, by its %s: %v", kind, level, way, d.Fault)
				}
			}
			write := request(t, "POST /orders a=1")
			if got := target.Decide(write, write.Change(), Situation{Acting: true}).Verdict; got != map[bool]Verdict{true: Hold}[level >= 2] {
				t.Errorf("a write at level %d, by its %s: %s", level, way, got)
			}
		}
	}
	others := map[string]Level{"launch": Navigate, "write": Write, "edit": Write, "propose": Write, "delete": Execute, "run": Execute}
	for kind, least := range others {
		surface := "surface: workspace"
		if kind == "launch" {
			surface = "surface: terminal, apps: {nano: {command: [nano]}}"
		}
		target := programTarget(t, surface)
		if target.For(Who{}, least).AllowAction(kind) != nil || target.For(Who{}, least-1).AllowAction(kind) == nil {
			t.Errorf("%s does not begin at level %d", kind, least)
		}
	}
	if known := len(strings.Fields(strings.Join(added, " "))) + len(others); known != len(ActionKinds()) {
		t.Errorf("this table has %d kinds of %d", known, len(ActionKinds()))
	}
}

func TestExamplesAreRun(t *testing.T) {
	const rules = `
requests:
  - {match: POST /search, fields: {q: any}, then: pass}
  - {match: GET /**, fields: {debug: {value: 007}}, then: deny}
  - {match: GET /Reports/*/purge, then: deny}
deny: [{name: interns, request: 'request.write && actor.user == "intern"'}]
operations: {order: {params: {n: {type: integer, maximum: 9}}, request: POST /orders, fields: {n: {param: n}}}}
examples:
  - `
	for example, want := range map[string]string{
		`{request: POST /search, fields: {q: x}, expect: pass, rule: "requests[0]"}`:         "",
		`{request: GET /a/b, fields: {debug: 007}, expect: deny}`:                            "",
		`{request: "GET /reports;x//1/%70urge/", expect: deny, rule: "requests[2]"}`:         "",
		`{request: POST /orders, fields: {n: 3}, expect: hold, rule: operations.order}`:      "",
		`{request: POST /orders, fields: {n: 3}, user: intern, expect: deny, rule: interns}`: "",
		`{request: POST /orders, fields: {n: 3}, background: true, expect: drop}`:            "",
		`{action: navigate, url: "https://other.test/", expect: deny, rule: origins}`:        "",
		`{action: click, role: button, name: Save, expect: allow}`:                           "",
		`{request: POST /search, fields: {q: x, save: 1}, expect: pass}`:                     "14:9: this example gets deny, by rule operations",
		`{request: POST /orders, fields: {n: 30}, expect: hold}`:                             "does not fit the parameter n",
		`{request: POST /search, fields: {q: x}, expect: pass, rule: read}`:                  "by rule requests[0]",
		`{action: fill, role: textbox, name: Password, expect: allow}`:                       "prohibition.credential",
		`{request: POST /search}`: "needs expect",
	} {
		if _, err := Parse("p.yaml", []byte(shopWith(2, rules+example))); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", example, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	p, err := Parse("p.yaml", []byte(strings.Replace(sample, "size(added) == 1", `added[0].note == params["note"]`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	got := p.Warnings().Error()
	if len(p.Warnings()) != 2 || !strings.Contains(got, `12:61: warning: the readback does not cover "urgent"`) || !strings.Contains(got, "has no precondition") {
		t.Errorf("got %s", got)
	}
}

func TestAProfileCanOnlyBeTightened(t *testing.T) {
	parse := func(level int, more string) error {
		_, err := Source{[]byte(strings.Replace(shopWith(level, more), "shop.test", "ted.europa.eu", 1)), "eu-portals"}.Parse("p.yaml")
		return err
	}
	if err := parse(1, "limits: {actions: 20, idle: 5m}\nclipboard: read\ntyping: [Search]\nrequests: [{match: GET /export, then: deny}]"); err != nil {
		t.Error(err)
	}
	for _, looser := range []string{
		"limits: {actions: 101}", "clipboard: copy", "downloads: true", "uploads: /srv", "popups: true", "graphql: /q",
		"assets: [cdn.test]", `assets: ["*.europa.eu"]`, "assets: [http://ted.europa.eu]", "requests: [{match: POST /search, then: pass}]",
		`login: {basic: {user: a, secret: "env:A"}, expect: [{text: a}]}`,
	} {
		if parse(2, looser) == nil {
			t.Errorf("%s was accepted", looser)
		}
	}
	if _, err := Allow("local", "eu-portals", []string{"app.test"}, nil); err == nil || parse(3, "") == nil {
		t.Error("another origin, or level 3, was accepted")
	}
	p, err := Profile("local", "eu-portals")
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{"www.hilma.fi": true, "simap.ted.europa.eu": true, "europa.eu": false, "ted.europa.eu.test": false} {
		if p.Targets["eu-portals"].Admits(request(t, "GET https://"+address).URL) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func BenchmarkDecideAmongAThousandRules(b *testing.B) {
	rules := "deny: [{request: 'request.path.startsWith(\"/admin\")'}]\nrequests:\n"
	for i := range 1000 {
		rules += fmt.Sprintf("  - {match: POST /api/area%d/%s, fields: {action: {value: a%d}, q: any}, then: %s}\n",
			i/10, []string{"*/search", "items", "**"}[i%3], i, verdictNames[i%4])
	}
	target := load(b, shopWith(2, rules))
	for name, line := range map[string]string{
		"the last rule": "POST /api/area99/7/search action=a999&q=desk", "no rule": "POST /api/area99/items action=save&q=desk", "a read": "GET /orders?page=2",
	} {
		r := request(b, line)
		c := r.Change()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if target.Decide(r, c, Situation{Acting: true}).Verdict == Deny {
					b.Fatal("it was denied")
				}
			}
		})
	}
}
