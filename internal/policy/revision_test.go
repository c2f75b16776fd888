package policy

import (
	"strings"
	"testing"
)

// everyMapping has each mapping that a target of format 1 could have.
var everyMapping = `version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 3
    ` + admitted + `
    take_over: {sign_in: true}
    grants: [{match: GET /**}, {match: POST /**}]
    deny: [{request: 'request.path == "/x"'}]
    evaluation: {suite: shop, interfaces: [v1]}
    requests: [{match: POST /search, fields: {page: {value: 007}}, then: pass}]
    login:
      request: POST /session
      basic: {user: a, secret: "env:A"}
      steps: [{kind: fill, role: textbox, name: Password, secret: "env:B"}, {kind: click, role: button, name: Enter}]
      expect: [{text: Hello}]
      logout: POST /logout
    operations:
      a: &order
        params: {ref: {type: string}}
        request: POST /orders
        fields: {ref: {param: ref}}
        screen: {page: /new}
        steps: [{kind: click, role: button, name: Save}]
      e: {<<: *order, readback: {http: {url: "/orders?ref={ref}", auth: {header: X-Key, secret: "env:C"}}, expect: size(added) == 1}}
      b: {<<: *order, readback: {sql: {database: /a.db, query: "SELECT 1 AS id"}, expect: size(added) == 1}}
      c: {<<: *order, readback: {file: {path: /a.csv}, expect: size(added) == 1}}
      d: {<<: *order, readback: {page: {url: /orders, shows: Orders, rows: tr, fields: {id: td}}, expect: size(added) == 1}}
  editor:
    surface: terminal
    level: 2
    root: /srv/notes
    apps: {nano: {command: [nano], screens: [{shows: GNU nano, submits: [Enter]}]}}
`

func digestsOf(t *testing.T, text string) (revision, terms string) {
	t.Helper()
	p, err := Parse("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p.Targets["shop"].Revision(), p.Targets["shop"].Terms()
}

// Stored approvals name these digests. If this fails, the change would void them.
func TestDigestsOutlastNewKeys(t *testing.T) {
	p, err := Parse("p.yaml", []byte(everyMapping))
	if err != nil {
		t.Fatal(err)
	}
	shop, editor := p.Targets["shop"], p.Targets["editor"]
	got := strings.Join([]string{shop.Revision()[:12], shop.Terms()[:12], shop.Format1Terms()[:12], editor.Revision()[:12], editor.Format1Terms()[:12]}, " ")
	if want := "2eafc6751d21 c90bd37cda5c 196b1ada308a d0c5a1dd6137 e74702845c79"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDigestsFollowContent(t *testing.T) {
	revision, terms := digestsOf(t, everyMapping)
	for _, c := range []struct {
		old, new                string
		sameRevision, sameTerms bool
	}{
		{"origins: [https://shop.test]\n    level: 3", "level: 3 # why\n    origins:\n      - 'https://shop.test'", true, true},
		{"level: 3", "level: 3\n    surface: browser\n    popups: false\n    start:", true, true},
		{"level: 3", "level: 3\n    examples: [{request: GET /, expect: pass}]", true, true},
		{"name: Save", "name: Send", false, true},
		{"name: Password", "name: Key", false, true},
		{"owner: a", "owner: b", false, true},
		{"env:B", "env:D", false, false},
		{"value: 007", "value: 7", false, false},
		{"level: 3", "level: 3\n    typing: []", false, false},
		{"request: POST /orders", "request: PUT /orders", false, false},
	} {
		r, tm := digestsOf(t, strings.Replace(everyMapping, c.old, c.new, 1))
		if (r == revision) != c.sameRevision || (tm == terms) != c.sameTerms {
			t.Errorf("%q: same revision %v, same terms %v", c.new, r == revision, tm == terms)
		}
	}
}
