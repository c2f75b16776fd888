package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
)

func TestPopups(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/popup", `<button onclick="opener.document.body.append('picked'); window.close()">Pick</button>`)
	page := s.page("/", `<button onclick="window.open('/popup')">Open</button><a href=/popup target=_blank>Link</a>`)
	n := allow(t, s.URL)
	n.navigate(page).ok()
	n.stage(n.click(`button "Open"`)).ok().says("popups: true", "--allow-popups", "!Pick")

	n = start(t, setup{policy: policyFor(s.URL, 2, "popups: true")})
	n.navigate(page).ok()
	n.stage(n.click(`button "Open"`)).ok().says("browser-tab 2", `button "Pick"`)
	n.stage(n.click(`link "Link"`)).fails("stale_observation", "another tab")
	n.stage(n.click(`button "Pick"`), waitFor("picked")).ok().says("!browser-tab")
	n.stage(n.click(`link "Link"`)).ok().says("browser-tab 3", `button "Pick"`)
	n.stage(object{"kind": "tab", "tab": 1}).ok().says(`link "Link"`)
	n.stage(object{"kind": "tab", "tab": 3, "close": true}).ok().says("!browser-tab")
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, content := range map[string]string{"report.csv": "a,b\n", "notes.txt": "\x7fELF\x02\x01"} {
		s.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename="+name)
			_, _ = io.WriteString(w, content)
		})
	}
	page := s.page("/", `<a href=/report.csv>Report</a><a href=/notes.txt>Notes</a>`)
	n := allow(t, s.URL)
	n.navigate(page).ok()
	n.stage(n.click(`link "Report"`)).ok().says("downloads: true", "--allow-downloads", `link "Notes"`)

	n = start(t, setup{policy: policyFor(s.URL, 1, "downloads: true")})
	n.navigate(page).ok()
	r := n.stage(n.click(`link "Report"`)).ok().says(fmt.Sprintf(`"report.csv", 4 bytes, SHA-256 %x`, sha256.Sum256([]byte("a,b\n"))))
	route := "GET /v1/sessions/" + r.Session + "/evidence/" + r.Downloads[0].Handle
	wantText(t, n.wantStatus(200, "auditor", route, nil), `"data":"YSxiCg=="`)
	n.wantStatus(403, "agent", route, nil)
	n.wantStatus(404, "auditor@other", route, nil)
	n.stage(n.click(`link "Notes"`)).ok().says("is a program", "!SHA-256")
}

func TestFlagsAdmitFilesAndPopups(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	write(t, filepath.Join(folder, "invoice.txt"), "total 5")
	s.page("/popup", `<button>Pick</button>`)
	s.HandleFunc("/report", func(w http.ResponseWriter, r *http.Request) {
		<-time.After(300 * time.Millisecond) // until it answers, the browser says nothing of the download
		html("Total 5")(w, r)
	})
	page := s.page("/", `<a href=/report download=copy.html>Report</a><label>Invoice <input type=file></label><a href=/popup target=_blank>Open</a>`)
	n := start(t, setup{flags: []string{"--allow", s.URL, "--allow-downloads", "--allow-popups", "--allow-uploads", folder}})
	n.navigate(page).ok()
	n.stage(n.click(`link "Report"`)).ok().says(`"copy.html"`, "SHA-256")
	n.stage(n.on("upload", `button "Invoice"`, object{"paths": []string{"invoice.txt"}})).ok()
	n.stage(n.click(`link "Open"`)).ok().says("browser-tab 2", `button "Pick"`)
}

func TestUploads(t *testing.T) {
	t.Parallel()
	s, folder, outside := newSite(t), t.TempDir(), filepath.Join(t.TempDir(), "canary")
	if err := errors.Join(os.WriteFile(outside, []byte("canary"), 0o600), os.WriteFile(folder+"/invoice.txt", []byte("total 5"), 0o600),
		os.WriteFile(folder+"/tool.txt", []byte("#!/bin/sh"), 0o600), os.Symlink(outside, folder+"/link"), os.Link(outside, folder+"/hard")); err != nil {
		t.Fatal(err)
	}
	page := s.page("/", `<form method=post action=/save enctype=multipart/form-data><label>Invoice <input type=file name=a></label>
		<input type=file name=b id=b hidden><button type=button onclick="b.click()">Attach</button><button>Save</button></form>`)
	upload := func(n *node, control, path string) object {
		return n.on("upload", control, object{"paths": []string{path}})
	}
	n := allow(t, s.URL)
	n.navigate(page).ok()
	n.stage(upload(n, `button "Invoice"`, "invoice.txt")).fails("level_denied", "uploads:", "--allow-uploads")

	n = start(t, setup{policy: policyFor(s.URL, 2, "uploads: "+folder)})
	n.navigate(page).ok()
	for _, path := range []string{outside, "../" + filepath.Base(filepath.Dir(outside)) + "/canary", "link", "hard", "."} {
		n.stage(upload(n, `button "Invoice"`, path)).fails("forbidden_target")
	}
	n.stage(upload(n, `button "Invoice"`, "tool.txt")).fails("prohibited")
	e := n.stage(upload(n, `button "Invoice"`, "invoice.txt"), upload(n, `button "Attach"`, "invoice.txt"), n.click(`button "Save"`)).held()
	n.signedIn().open(e.ApprovalURL).sees(fmt.Sprintf("invoice.txt (text/plain), 7 bytes, SHA-256 %x", sha256.Sum256([]byte("total 5")))).click("button", "Approve & Submit")
	if body := s.want(1, "POST")[0].body; strings.Count(body, "total 5") != 2 {
		t.Errorf("the server got %q", body)
	}
}

func TestTheClipboardIsTheSessionsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/", `<input aria-label=From value=copied-text><input aria-label=To>`)
	n := allow(t, s.URL)
	n.navigate(page).ok()
	n.stage(n.on("copy", `textbox "From"`, nil)).fails("level_denied", "clipboard: read")
	n.stage(n.on("press", `textbox "To"`, object{"key": "Control+V"})).fails("unsupported_action")

	n = start(t, setup{policy: policyFor(s.URL, 2, "clipboard: copy")})
	n.navigate(page).ok()
	if r := n.stage(n.on("copy", `textbox "From"`, nil), n.on("paste", `textbox "To"`, nil)).ok(); strings.Count(r.View, "copied-text") != 2 {
		t.Errorf("got %s", r.text)
	}
	n.call("open_session", object{})
	if r := n.stage(n.on("paste", `textbox "To"`, nil)).ok(); strings.Count(r.View, "copied-text") != 1 {
		t.Errorf("another session got %s", r.text)
	}
}

func TestWebSockets(t *testing.T) {
	t.Parallel()
	s, trust := newTLSSite(t)
	s.HandleFunc("/{path}/socket", func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			defer func() { _ = conn.CloseNow() }()
			kind, message, _ := conn.Read(r.Context())
			_ = conn.Write(r.Context(), kind, fmt.Appendf(nil, "echo %s %s", message, r.Header.Get("Cookie")))
			_, _, _ = conn.Read(r.Context())
		}
	})
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+cookie+"; HttpOnly")
		html(`<script>for (const path of ['/admitted/socket', '/delete/socket']) { const ws = new WebSocket(path);
			ws.onopen = () => ws.send('hi'); ws.onmessage = e => document.body.append(e.data.toUpperCase()); ws.onerror = () => document.body.append(' refused ') }</script>`)(w, r)
	})
	n := start(t, setup{policy: policyFor(s.URL, 3, "websockets: [/admitted/socket]"), env: trust})
	n.navigate(s.URL).ok()
	n.stage(waitFor("ECHO HI SID=ALIAS"), waitFor("refused")).ok()
	wantText(t, n.transcript.String(), "a pass rule under requests would admit it", "!"+strings.ToUpper(cookie))
	wantText(t, s.want(1, "GET /admitted")[0].header.Get("Cookie"), cookie)
	s.want(0, "GET /delete")
}

func TestAssetOrigins(t *testing.T) {
	t.Parallel()
	s, cdn, other := newSite(t), newSite(t), newSite(t)
	cdn.HandleFunc("/app.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Set-Cookie", "tracked=1")
		_, _ = io.WriteString(w, `document.body.append('loaded with ' + document.cookie + '.')`)
	})
	n := start(t, setup{flags: []string{"--allow", s.URL, "--allow-assets", cdn.URL}})
	r := n.navigate(s.page("/", `<script>document.cookie = 'own=1'</script><script src=`+cdn.URL+`/app.js></script><img src=`+other.URL+`/a><img src=`+other.URL+`/b>
		<button onclick="fetch('`+cdn.URL+`/save', {method: 'POST'})">Post</button>`)).ok().says("loaded with own=1.", "assets: ["+other.URL+"]")
	if len(r.Notices) != 1 {
		t.Errorf("got notices %v", r.Notices)
	}
	n.stage(n.click(`button "Post"`)).says("destination_denied", "!effect f_")
	n.navigate(cdn.URL + "/page").fails("destination_denied")
	if got := cdn.want(1, "")[0]; got.header.Get("Cookie")+got.header.Get("Referer") != "" {
		t.Errorf("the asset origin got %v", got.header)
	}
	other.want(0, "")
}

func TestGraphQL(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, "graphql: /graphql")})
	n.navigate(s.page("/", `<script>const run = body => fetch('/graphql', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)});
		run({query: 'query Q($id: ID) { order(id: $id) { total } }', variables: {id: 1}})</script>
		<button onclick="run([{query: '{ a }'}, {query: 'mutation { pay }'}])">Batch</button>`)).ok().says("!effect f_")
	n.stage(n.click(`button "Batch"`)).held()
	s.want(1, "POST /graphql")
}

func TestAnUpstreamProxy(t *testing.T) {
	t.Parallel()
	plain := newSite(t)
	secure, trust := newTLSSite(t)
	var forwarded, tunnelled atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			if r.URL.Host == plain.Listener.Addr().String() {
				forwarded.Add(1)
				(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}).ServeHTTP(w, r)
			}
			return
		}
		tunnelled.Add(1)
		server := must(net.Dial("tcp", secure.Listener.Addr().String()))
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
		_, _ = client.Close(), server.Close()
	}))
	t.Cleanup(proxy.Close)
	n := start(t, setup{flags: []string{"--allow", plain.URL, "--allow", secure.URL, "--proxy", proxy.URL}, env: trust})
	for _, s := range []*site{plain, secure} {
		n.send(n.order(s.page("/new", orderForm), "A", "1")).says("Thank you")
		s.want(1, "POST /orders")
	}
	if int(forwarded.Load()) != len(plain.got("")) || tunnelled.Load() != secure.connections.Load() {
		t.Errorf("the proxy forwarded %d and tunnelled %d", forwarded.Load(), tunnelled.Load())
	}
}
