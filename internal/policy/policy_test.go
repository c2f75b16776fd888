package policy

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

const sample = `version: 1
targets:
  shop:
    origins: [https://shop.test, cdn.shop.test]
    level: 3
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    requests:
      - {match: POST /orders/*, fields: {q: any, "opt*": any, action: {value: find}}, then: pass}
      - {match: GET /wiki, fields: {do: {value: revert}}, then: hold}
    operations:
      edit:
        params: {id: {type: integer}, note: {type: string}, urgent: {type: boolean}}
        request: POST /orders/{id}
        fields: {action: {value: save}, code: {value: 007}, note: {param: note}, urgent: {param: urgent}, csrf: volatile}
        reversible: true
        approval: none
        readback:
          http: {url: "/api/{id}"}
          expect: size(added) == 1
    graphql: /graphql
    assets: [fonts.test]
`

func load(t testing.TB, text string) *Target {
	t.Helper()
	p, err := Parse("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p.Targets["shop"]
}

// request reads "METHOD URL [BODY [Header:value]]".
func request(t testing.TB, line string) wire.Request {
	t.Helper()
	words := append(strings.Fields(line), "", "")
	address, _ := wire.Resolve("https://shop.test", words[1])
	u, err := wire.ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	r := wire.Request{Method: words[0], URL: u, Body: []byte(words[2]), Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
	if name, value, ok := strings.Cut(words[3], ":"); ok {
		r.Header.Set(name, value)
	}
	return r
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"level: 3", "levle: 3", `5:5: unknown key "levle"`},
		{"level: 3", "level: high", "5:12: this must be a whole number"},
		{"    level: 3\n", "", "3:3: level must be"},
		{"level: 3", "level: 3\n    level: 2", "6:5: mapping key \"level\" already defined"},
		{"level: 3", "level: 2", "16:9: approval: none needs level 3"},
		{"version: 1", "version: 2", "1:1: version must be 1"},
		{"shop.test,", "shop.test/admin,", "4:15: \"https://shop.test/admin\" is not an origin: it has a path"},
		{"[https://shop.test, cdn.shop.test]", "https://shop.test", "4:14: string was used where a list is expected"},
		{"owner: a, tech", "tech", "6:5: owner is required"},
		{"then: pass", "then: allow", "then must be pass"},
		{"action: {value: find}", "action: any, code: any, note: any, urgent: any, csrf: any", "8:9: this pass rule could also match"},
		{`q: any, "opt*": any, action: {value: find}`, `"*": any`, "8:9: this pass rule could also match"},
		{"{param: note}", "{param: notes}", `"notes" is not a parameter`},
		{"{param: note}", "{parm: note}", "a field is any, volatile"},
		{"{type: string}", "{type: string, maxlenght: 3}", `unknown key "maxlenght"`},
		{"reversible: true", "reversible: false", "always needs a person"},
		{"size(added) == 1", "size(rows) == 1", "19:11: this is not a CEL expression"},
		{"size(added) == 1", "size(added)", "must be true or false"},
		{`"/api/{id}"}`, `"https://{note}.test/"}`, "may not choose its host"},
		{`"/api/{id}"}`, `/api, auth: {secret: hunter2}}`, "a secret is never written in the policy"},
		{"size(added) == 1", "added[0].note == params.noet", "{noet} is not a parameter"},
		{"POST /orders/{id}", "POST https://other.test/orders/{id}", "outside the target's origins"},
		{"reversible: true", "reversible: true\n        steps: [{kind: click, role: buton, name: x}]", "role must be"},
		{"reversible: true", "reversible: true\n        steps: [{kind: check, role: checkbox, name: x, checked: '{note}'}]", "checked must be"},
		{"version: 1", "version:\u00a01", "1:9: this is a tab or a no-break space"},
		{"    level", "\tlevel", "5:1: this is a tab"},
		{sample, "", "1:1: the file is empty"},
		{"version: 1", "version: 1\n---\nversion: 1", "one YAML document"},
	} {
		_, err := Parse("p.yaml", []byte(strings.Replace(sample, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	if load(t, "\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n")).Revision() != load(t, sample).Revision() {
		t.Error("a BOM and CRLF changed its meaning")
	}
}

func TestEveryExampleIsValid(t *testing.T) {
	files, _ := filepath.Glob("../../examples/*.yaml")
	docs, _ := filepath.Glob("../../docs/*.md")
	checked := 0
	for _, file := range append(append(files, docs...), "../../README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		policies := [][]byte{text}
		if strings.HasSuffix(file, ".md") {
			policies = regexp.MustCompile("(?m)^version: 1\n[^`]*").FindAll(text, -1)
		}
		for _, policy := range policies {
			if _, err := Parse(file, policy); err != nil {
				t.Error(err)
			}
			checked++
		}
	}
	if checked < 3 {
		t.Errorf("found only %d examples", checked)
	}
}

func TestOrigins(t *testing.T) {
	for entry, c := range map[string]struct{ admits, refuses string }{
		"App.Test":            {"https://app.test https://app.test.:443", "http://app.test https://app.test:8443 https://a.app.test"},
		"app.test.":           {"https://app.test", "https://app.test.evil.test"},
		"HTTP://app.test/":    {"http://app.test:80", "https://app.test"},
		"app.test:*":          {"https://app.test:9", "https://other.test:9"},
		"*.app.test":          {"https://a.app.test https://a.b.app.test", "https://notapp.test https://app.test"},
		"https://Bücher.test": {"https://xn--bcher-kva.test", "https://bucher.test"},
		"localhost:8080":      {"http://localhost:8080 https://localhost:8080", "http://localhost http://127.0.0.1:8080"},
		"http://[::1]:*":      {"http://[0::1]:1", "http://127.0.0.1"},
	} {
		origins, err := parseOrigin(entry)
		for want, addresses := range map[bool]string{true: c.admits, false: c.refuses} {
			for address := range strings.FieldsSeq(addresses) {
				if err != nil || admits(origins, request(t, "GET "+address).URL) != want {
					t.Errorf("%s admits %s: want %v (%v)", entry, address, want, err)
				}
			}
		}
	}
	for _, entry := range []string{"", "*", "*.com", "*.co.uk", "a.*.test", "app*.test", "ftp://app.test", "u:p@app.test", "app.test/x", "a.test b.test", "app.test:80:*", "*.10.0.0.1"} {
		if _, err := parseOrigin(entry); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestDecide(t *testing.T) {
	target := load(t, sample)
	for line, want := range map[string]Verdict{
		"GET /":                     Pass,
		"GET https://other.test/":   Deny,
		"GET / - Upgrade:websocket": Pass,
		"GET /live?_csrf_token=a1 - Upgrade:websocket":                Pass,
		"GET /rows/7/delete - Upgrade:websocket":                      Drop,
		"GET /x?_method=DELETE - Upgrade:websocket":                   Drop,
		"GET /wiki?do=revert - Upgrade:websocket":                     Drop,
		"GET /x?_method=POST":                                         Hold,
		"GET /x - X-HTTP-Method-Override:DELETE":                      Hold,
		"GET /x?sectok=1":                                             Hold,
		"GET /x?sectok=":                                              Pass,
		"HEAD /WIKI/?x=1&do=Revert":                                   Hold,
		"GET /wiki?do=show":                                           Pass,
		"POST /graphql query={a}&variables={}":                        Pass,
		"POST /graphql query=query+mutation{a}":                       Pass,
		"POST /graphql query=query+A{a}mutation+B{b}&operationName=A": Hold,
		"POST /graphql?query=mutation{b} query={a}":                   Hold,
		"POST /graphql query={a}&id=7":                                Hold,
		"POST /graphql operationName=A":                               Hold,
		"GET /GraphQL/?query=mutation{b}":                             Hold,
		"GET https://fonts.test/a.woff":                               Pass,
		"POST https://fonts.test/a.woff":                              Deny,
		"GET https://fonts.test/ - Sec-Fetch-Mode:navigate":           Deny,
		"DELETE /x":                                                Hold,
		"POST /x a=1 Sec-Fetch-Mode:no-cors":                       Drop,
		"POST /orders/1 action=find&option=1":                      Pass,
		"POST /orders/1?action=find q=x":                           Pass,
		"POST /orders/1 q=x":                                       Hold,
		"POST /orders/1 action=find&save=1":                        Hold,
		"POST /orders/1?action=save action=find":                   Hold,
		"POST /orders/1 action=find X-HTTP-Method-Override:DELETE": Hold,
		"POST /orders/..%2Fadmin action=find":                      Deny,
		"POST /orders/..;x action=find":                            Deny,
	} {
		r := request(t, line)
		if d := target.Decide(r, r.Change(), Situation{Acting: true}); d.Verdict != want || d.Rule == "" {
			t.Errorf("%s: got %s by %q, want %s", line, d.Verdict, d.Rule, want)
		}
		if d := target.Decide(r, r.Change(), Situation{}); want == Hold && d.Verdict != Drop {
			t.Errorf("%s with no action: got %s", line, d.Verdict)
		}
	}
}

func TestAnOperationMatchesFieldByField(t *testing.T) {
	op, params := load(t, sample).Operations["edit"], Params{"id": 7.0, "note": "a\nb", "urgent": false}
	const good = "POST /orders/7 action=save&code=007&note=a%0D%0Ab+&csrf=x"
	for _, c := range [][3]string{
		{"", "", ""},
		{"&csrf", "&urgent=0&csrf", ""},
		{"&csrf", "&urgent=on&csrf", `"urgent" should be "false"`},
		{"/7", "/8", `record should be POST /orders/7`},
		{"/orders", "https://cdn.shop.test/orders", "request should be POST"},
		{"POST", "PUT", "request should be POST"},
		{"007", "7", `"code" should be "007"`},
		{"&csrf=x", "", `"csrf" is missing`},
		{"&csrf", "&admin=1&csrf", `"admin" is not declared`},
		{"&csrf", "&_method=delete&csrf", `"_method" is not declared`},
		{"/7", "/7?note=other", `"note" should be`},
	} {
		err := op.Match(request(t, strings.Replace(good, c[0], c[1], 1)).Change(), params)
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestAnEditRebindsItsParameter(t *testing.T) {
	op, params := load(t, sample).Operations["edit"], Params{"id": 7.0, "note": "n", "urgent": true}
	const unticked = "POST /orders/7 action=save&code=007&note=n&csrf=x"
	ticked := request(t, unticked+"&urgent=0&urgent=1").Change()
	if err := op.Match(ticked, params); err != nil {
		t.Error(err)
	}
	if got, err := op.Rebind(ticked, request(t, unticked).Change(), params); err != nil || got["urgent"] != false || params["urgent"] != true {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestALabelCannotPoseAsAnotherOption(t *testing.T) {
	for other, want := range map[change.Option]bool{{Value: "1", Label: "Low"}: true, {Value: "High", Label: "Low"}: false, {Value: "1", Label: "High"}: false} {
		control := change.Control{Names: []string{"p"}, Options: []change.Option{{Value: "3", Label: "High"}, other}}
		if f := change.Label([]change.Field{{Name: "p", Value: "3"}}, []change.Control{control})[0]; sameValue(f, "High") != want {
			t.Errorf("beside %v: want %v", other, want)
		}
	}
}

func TestParamsStayInTheirPlaceInAnAddress(t *testing.T) {
	if got, err := (Params{"a": "x/y?z #"}).FillURL("/p/{a}?q={a}"); err != nil || got != "/p/x%2Fy%3Fz%20%23?q=x%2Fy%3Fz+%23" {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := (Params{"a": ".."}).FillURL("/p/{a}"); err == nil {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("a: &a [*a]\ntargets: {x: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := Parse("p.yaml", []byte(text)); (p == nil) == (err == nil) {
			t.Errorf("got %v and %v", p, err)
		}
	})
}
