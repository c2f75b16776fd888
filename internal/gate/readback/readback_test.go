package readback

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	defer stopMariaDB()
	m.Run()
}

func policyWith(source string) (*policy.Policy, error) {
	return policy.Parse("p.yaml", []byte(`version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      order:
        params: {ref: {type: string}, qty: {type: integer}, ids: {type: array}}
        request: POST /orders
        fields: {ref: {param: ref}, qty: {param: qty}, ids: {param: ids}}
        readback:
          expect: size(added) == 1
          `+source))
}

func queryFor(t *testing.T, source string, params policy.Params) (Query, error) {
	t.Helper()
	p, err := policyWith(source)
	if err != nil {
		t.Fatal(err)
	}
	target := p.Targets["shop"]
	return Sources{}.For(target, target.Operations["order"].Readback, params)
}

func read(t *testing.T, source string, params policy.Params) (Rows, error) {
	t.Helper()
	q, err := queryFor(t, source, params)
	if err != nil {
		return nil, err
	}
	return q.Rows(t.Context())
}

// wantRows also shows that the records are what a stored baseline would give back.
func wantRows(t *testing.T, source string, params policy.Params, want string) {
	t.Helper()
	var stored Rows
	if err := json.Unmarshal([]byte(want), &stored); err != nil {
		t.Fatal(err)
	}
	if got, err := read(t, source, params); err != nil || !reflect.DeepEqual(got, stored) {
		t.Errorf("%s: got %#v, %v; want %s", source, got, err, want)
	}
}

func wantRefusal(t *testing.T, source string, params policy.Params, says string) string {
	t.Helper()
	rows, err := read(t, source, params)
	f := fault.From(err)
	if f == nil || rows != nil || f.Hint == "" || !strings.Contains(strings.ToLower(f.Message+" "+f.Hint), strings.ToLower(says)) {
		t.Errorf("%s: got %.200v, %v; want a fault that says %q", source, rows, err, says)
		return ""
	}
	return f.Message + f.Hint
}

func TestSourcesThatPolicyRefuses(t *testing.T) {
	for source, says := range map[string]string{
		`sql: {database: "postgres://a:hunter2@db/x", query: SELECT 1}`:         "never written",
		`sql: {database: "command:cat a | head", query: SELECT 1}`:              "no shell",
		`sql: {database: "sqlite:a.db", query: SELECT 1}`:                       "whole path",
		`sql: {database: /a.db}`:                                                "SELECT or WITH",
		`sql: {database: /a.db, query: "ATTACH '/b.db' AS b"}`:                  "SELECT or WITH",
		`sql: {database: /a.db, query: "SELECT 1 INTO OUTFILE '/b'"}`:           "no INTO",
		`sql: {database: /a.db, query: "SELECT 1; DELETE FROM orders"}`:         "one statement",
		`sql: {database: /a.db, query: "SELECT 1 FROM t WHERE ref = '{ref}'"}`:  "within quotes",
		`sql: {database: /a.db, query: "SELECT 1 FROM t WHERE ref = {absent}"}`: "not a parameter",
		`file: {path: a.csv}`:                             "whole path",
		`file: {path: "/a/{ref}/../b.csv"}`:               "whole path",
		`file: {path: "/a/{ref}"}`:                        "format must be",
		`file: {path: /a.csv, rows: data}`:                "only for the format json",
		`file: {path: /a.csv, missing: ok}`:               "missing must be",
		`file: {path: /a.csv, where: {ref: "{absent}"}}`:  "not a parameter",
		"file: {path: /a.csv}\n          http: {url: /a}": "one source",
	} {
		if _, err := policyWith(source); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", source, err, says)
		}
	}
}

func TestHTTPHeaders(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"version": r.Header.Get("Api-Version")})
	}))
	defer server.Close()
	wantRows(t, `http: {url: "`+server.URL+`", headers: {API-Version: v2}}`, nil, `[{"version": "v2"}]`)
	for header, says := range map[string]string{"authorization": "under auth", "X-HTTP-Method-Override": "may not override", `"a b"`: "header's name"} {
		if _, err := policyWith("http: {url: /api, headers: {" + header + ": x}}"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", header, err)
		}
	}
}
