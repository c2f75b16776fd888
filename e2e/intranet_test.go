//go:build apps

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/api"
)

// An intranet is a list of orders behind Apache. Its page echoes what it knows of the sign-in.
type intranet struct {
	*site
	apache app
	doors  map[string]string // the origin for each way of signing in
}

func newIntranet(t *testing.T) intranet {
	s := newSite(t)
	orders := func() (refs []string) {
		for _, post := range s.got("POST /orders") {
			refs = append(refs, post.form().Get("ref"))
		}
		return refs
	}
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		html(`<h1>Orders</h1><table><tr><th>Reference<tr><td>`+strings.Join(append([]string{"First"}, orders()...), "<tr><td>")+`</table><a href=/new>New</a>`+
			`<script>`+tattle+"tattle(`"+r.Header.Get("Authorization")+"`)</script>")(w, r)
	})
	s.page("/new", `<form method=post action=/orders><input name=ref aria-label=Reference><button>Save</button></form>`)
	s.Handle("POST /orders", http.RedirectHandler("/", http.StatusSeeOther))
	s.HandleFunc("GET /api", func(w http.ResponseWriter, r *http.Request) { asJSON(append([]string{"First"}, orders()...))(w, r) })
	t.Setenv("APP_BEHIND", s.URL)
	i := intranet{site: s, apache: startServer(t, "apache", 6, app.listens), doors: map[string]string{}}
	for at, door := range strings.Fields("digest ntlm negotiate kerberos certificate renegotiation weak") {
		i.doors[door] = map[bool]string{false: "http", true: "https"}[at >= 4] + "://127.0.0.1:" + i.apache.ports[at]
	}
	return i
}

func (i intranet) node(t *testing.T, door, keys string) *node {
	return start(t, setup{
		policy: policyFor(i.doors[door], 2, strings.ReplaceAll(keys, "DIR", i.apache.dir)),
		env:    []string{"APP_PASSWORD=" + appPassword, "WRONG=wrong-password", "INTERLOCK_CA=" + filepath.Join(i.apache.dir, "ca.pem")},
	})
}

func TestAppIntranet(t *testing.T) {
	i, writes := newIntranet(t), 0
	const (
		digest = `{user: robot, secret: "env:APP_PASSWORD"`
		ntlm   = `{user: 'CORP\robot', secret: "env:APP_PASSWORD"`
	)
	login := func(scheme, account string) string {
		return "login: {" + scheme + ": " + account + "}, expect: [{text: Orders}]}"
	}
	for _, c := range []struct{ door, keys, auth string }{
		{"digest", login("digest", digest), ", auth: " + digest + ", scheme: digest}"},
		{"ntlm", login("ntlm", ntlm), ", auth: " + ntlm + ", scheme: ntlm}"},
		{"negotiate", login("ntlm", ntlm), ", auth: " + ntlm + ", scheme: ntlm}"},
		{"certificate", `tls: {certificate: "file:DIR/robot.p12", password: "env:APP_PASSWORD"}`, ""},
		{"renegotiation", `tls: {certificate: "file:DIR/robot.pem", key: "file:DIR/robot.key"}`, ""},
		{"weak", `tls: {weak: true}`, ""},
	} {
		if !*wholeMatrix && (c.door == "negotiate" || c.door == "certificate" || c.door == "weak") {
			continue // the others take the same paths
		}
		t.Run(c.door, func(t *testing.T) {
			n := i.node(t, c.door, c.keys)
			session := n.call("open_session", object{}).says("Orders").Session
			order := func(ref string) result {
				n.navigate("/new").ok()
				return n.stage(n.fill(`textbox "Reference"`, ref+" by "+c.door), n.click(`button "Save"`))
			}
			if e := n.send(order("Sent")).is(api.Verified).Effect; e.VerifiedBy != "reread" {
				t.Errorf("verified by %q", e.VerifiedBy)
			}
			queued := n.later(order("Replayed").held())
			n.approve(queued)
			n.awaitEffect(queued, api.Verified)

			secrets := []string{appPassword, strings.Split(string(must(os.ReadFile(filepath.Join(i.apache.dir, "robot.key")))), "\n")[2]}
			for _, r := range i.got("") {
				proof := r.header.Get("Authorization")
				if _, hash, isDigest := strings.Cut(proof, `response="`); isDigest {
					secrets = append(secrets, hash[:32])
				} else if proof != "" {
					secrets = append(secrets, strings.Fields(proof)[1])
				}
			}
			wantNoLeak(t, n.exposed(i.site, session), secrets...)

			declared := i.node(t, c.door, c.keys+`
operations:
  order:
    params: {ref: {type: string}}
    request: POST /orders
    fields: {ref: {param: ref}}
    steps: [{kind: navigate, url: /new}, {kind: fill, role: textbox, name: Reference, text: "{ref}"}, {kind: click, role: button, name: Save}]
    readback: {http: {url: /api, paging: {none: true}`+c.auth+`}, expect: size(added) == 1}`)
			declared.call("open_session", object{})
			declared.send(declared.perform("order", "1", object{"ref": "Declared by " + c.door})).is(api.Verified)

			// Apache logs what it refuses too, so a write that took part in a handshake would show twice.
			writes += 3
			log := string(must(os.ReadFile(filepath.Join(i.apache.dir, "access.log"))))
			if got := strings.Count(log, " /orders "); got != writes || strings.Count(log, "POST /orders 303") != writes {
				t.Fatalf("Apache got %d requests for the address of %d writes:\n%s", got, writes, log)
			}
		})
	}
	for _, c := range [][]string{
		{"digest", login("digest", `{user: robot, secret: "env:WRONG"`), "login_failed", "refused the account of login.digest"},
		{"ntlm", login("ntlm", `{user: 'CORP\robot', secret: "env:WRONG"`), "login_failed", "refused the account of login.ntlm"},
		{"ntlm", login("basic", digest), "login_failed", "{ntlm: "},
		{"kerberos", login("ntlm", ntlm), "login_failed", "no Kerberos"},
		{"certificate", "", "target_unreachable", "tls: {certificate:"},
		{"certificate", `tls: {certificate: "file:DIR/robot.p12", password: "env:WRONG"}`, "unavailable", "password is wrong"},
		{"certificate", `tls: {certificate: "file:DIR/server.pem", key: "file:DIR/robot.key"}`, "unavailable", "does not match"},
		{"weak", "", "target_unreachable", "tls: {weak: true}"},
	} {
		t.Run(fmt.Sprint(c[0], " says ", c[3]), func(t *testing.T) {
			i.node(t, c[0], c[1]).try("open_session", object{}).fails(c[2], c[3])
		})
	}
	i.node(t, "digest", "").call("open_session", object{}).says("asks for a sign-in by digest")
}
