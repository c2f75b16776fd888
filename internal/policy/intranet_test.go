package policy

import (
	"net/http"
	"strings"
	"testing"

	"interlock/internal/change/wire"
)

const plainTarget = "version: 1\ntargets:\n  app:\n    origins: [https://app.test]\n    level: 2\n    "

func TestIntranetKeysAreChecked(t *testing.T) {
	const account = `{user: robot, secret: "env:P"}`
	for keys, want := range map[string]string{
		`browser: {window: 1920x1080px}`:        "window must be",
		`browser: {window: 100x100}`:            "window must be",
		`browser: {time_zone: Mars/Olympus}`:    "time_zone must be",
		`browser: {language: "de, en"}`:         "language must be",
		`browser: {user_agent: "a\r\nCookie:"}`: "one line",
		`tls: {certificate: /robot.pem}`:        "name where it is kept",
		`tls: {key: "file:/robot.key"}`:         "go with a certificate",
		`tls: {certificate: "file:/robot.pem"}`: "admission is required",

		`login: {digest: ` + account + `, ntlm: ` + account + `}`: "only one of",
		`login: {ntlm: {user: "CORP\robot", secret: "env:P"}}`:    "single quotes",
	} {
		if _, err := Parse("policy", []byte(plainTarget+keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}

func TestChromiumsUpdatesAreNotThePages(t *testing.T) {
	p, err := Parse("policy", []byte(plainTarget))
	if err != nil {
		t.Fatal(err)
	}
	target := p.Targets["app"]
	u, _ := wire.ParseURL("http://update.googleapis.com/service/update2/json")
	for want, header := range map[Verdict]http.Header{Drop: {}, Deny: {"Accept": {"*/*"}}} {
		r := wire.Request{Method: http.MethodPost, URL: u, Header: header}
		if d := target.Decide(r, r.Change(), Situation{Acting: true}); d.Verdict != want || (d.Fault == nil) != (want == Drop) {
			t.Errorf("%v: got %+v", header, d)
		}
	}
}
