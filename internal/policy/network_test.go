package policy

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

const networked = `version: 1
targets:
  shop:
    origins: [https://shop.test, "*.shop.test", "*.doubleclick.net", https://script.hotjar.com, "http://169.254.1.1"]
    assets: [www.google-analytics.com, fonts.test]
    level: 2
`

const granted = networked + `    grants:
      - {match: GET /docs/**, max_response: 2 KiB}
      - {match: POST /orders/*, max_request: 10}
      - {match: GET https://*.shop.test/img/*}
`

// wantVerdicts maps a request to its verdict and rule, which explain must give too.
func wantVerdicts(t *testing.T, text string, cases map[string]string) {
	t.Helper()
	target := load(t, text)
	for line, want := range cases {
		r := request(t, line)
		d := target.Decide(r, r.Change(), Situation{Acting: true})
		if got := d.Verdict.String() + " " + d.Rule; got != want || d.Rule == "tracker" && d.Fault != nil {
			t.Errorf("%s: got %s, %v; want %s", line, got, d.Fault, want)
		}
		if x, err := target.Explain(Example{Request: line}); strings.Count(line, " ") == 1 && (err != nil || x.Verdict+" "+x.Rule != want) {
			t.Errorf("%s: explained as %+v, %v; want %s", line, x, err, want)
		}
	}
}

func TestGrants(t *testing.T) {
	wantVerdicts(t, granted, map[string]string{
		"GET /docs/a/b": "pass read", "HEAD /docs/a": "pass read", "POST /orders/1 a=12345678": "hold method", "GET https://cdn.shop.test/img/a": "pass read",
		"GET /admin": "deny grants", "GET /docs/%2e%2e%2fadmin asset": "deny grants", "POST /docs/a": "deny grants", "GET https://cdn.shop.test/docs/a": "deny grants",
		"GET /docs/a?_method=DELETE": "deny grants", "POST /docs/a?_method=GET": "deny grants",
		"POST /orders/1 a=123456789": "deny grants[1]", "POST /orders/1?a=123456789": "deny grants[1]",
	})
	target := load(t, granted)
	for _, c := range []struct {
		line   string
		stream bool
		want   int64
	}{{"GET /docs/a", false, 2048}, {"GET /docs/a", true, 2048}, {"POST /orders/1", false, DefaultMaxResponse}, {"POST /orders/1", true, math.MaxInt64}} {
		if got := target.MaxResponse(request(t, c.line), c.stream); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestWhatStaysOutOfAnAdmittedOrigin(t *testing.T) {
	wantVerdicts(t, networked, map[string]string{
		"GET /DNS-query/?dns=AAAB": "drop dns-over-https", "POST /x q Content-Type:application/dns-message": "drop dns-over-https",
		"GET /x - Accept:application/dns-json": "drop dns-over-https", "GET https://dns.google/resolve": "drop dns-over-https", "GET /help/dns-query": "pass read",
		"GET https://ad.doubleclick.net/x": "drop tracker", "GET https://www.google-analytics.com./a.js": "drop tracker", "POST https://bat.bing.com/a": "drop tracker",
		"GET https://script.hotjar.com/": "pass read", "GET https://notdoubleclick.net/": "deny origins",
		"GET http://169.254.1.1/": "deny address",
	})
}

func TestNetworkKeysAndBoundsNameTheirFaults(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 7; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for more, want := range map[string]string{
		"    private: yes please":                             "private is true, or a list",
		"    private: [10.0.0.0/33]":                          "not an address or a range",
		"    private: [169.254.0.0/16]":                       "no policy admits",
		"    grants: []":                                      "grants is empty",
		"    grants: [{match: /docs}]":                        "must be a method and a path",
		"    grants: [{match: GET /, max_request: 1GiB}]":     "at most 32 MiB",
		`    grants: [{match: GET /, max_response: "1,5MB"}]`: "must be a size",
		"    grants: [{match: GET /, max_response: 0}]":       "must be a size",
		"    mask: " + strings.Repeat("[", 5000):              "nested more than 64 deep",
		"    mask:\n      " + strings.Repeat("- ", 5000):      "nested more than 64 deep",
		"    mask: [" + strings.Repeat("a,", 10_001) + "]":    "more than 10000 entries",
		"    mask: &m [*m]":                                   "needs an anchor that ends above it",
		"    mask: [&m a, &m b]":                              "already defined",
		aliases:                                               "larger than 8 MiB",
	} {
		if _, err := Parse("p.yaml", []byte(networked+more)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %.300v, want %q", more, err, want)
		}
	}
	if got := fmt.Sprint(load(t, networked+`    private: [10.0.0.0/8, "fd00::1"]`).PrivateRanges()); got != "[10.0.0.0/8 fd00::1/128]" {
		t.Errorf("got %s", got)
	}
}
