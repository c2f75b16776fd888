package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestGrantsBindPathsAndSizes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/admin", "Admin")
	s.HandleFunc("GET /docs/big", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.Repeat("a", 5000)) })
	s.page("/docs/", `<script>
		const get = (url) => fetch(url).then((r) => r.text()).then((t) => t.length, () => 'cut');
		Promise.all([get('/docs/big'), get('/dns-query?dns=AAAB'), get('/docs/?' + 'q'.repeat(70000))]).then((all) => document.write('Got ' + all))</script>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, `grants: [{match: GET /docs/**, max_response: 4KiB}, {match: GET /dns-query}]`)})
	opened := n.call("open_session", object{"task": "Read", "blank": true})
	n.navigate("/docs/").ok()
	n.stage(waitFor("Got ")).ok().says("Got cut,0,0")
	wantText(t, n.transcript.String(), "cut off at 4096 bytes", "longer than 64 KiB")
	n.navigate("/admin").fails("destination_denied", "no grant covers")
	s.want(0, "GET /admin")
	s.want(0, "GET /dns-query")
	s.want(0, "GET /docs/?")
	wantText(t, n.trail(opened.Session), `"rule":"dns-over-https"`, `"rule":"grants"`)
}

func TestInterlocksOwnPortsAreNeverReached(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, "http://127.0.0.1:*")
	other := serve(t, setup{place: n.place})
	n.navigate(s.page("/", "Hello")).ok().says("Hello")
	for _, own := range []string{n.url, other.url} {
		n.navigate(own+"/healthz").fails("destination_denied", "Interlock's own port")
	}
}

func TestOversizedCallsAreRefused(t *testing.T) {
	t.Parallel()
	n := allow(t, newSite(t).URL)
	n.try("open_session", object{"task": strings.Repeat("a", 8<<20)}).fails("invalid_action", "8 MiB at most")
	n.wantStatus(http.StatusRequestHeaderFieldsTooLarge, "", "GET /healthz?"+strings.Repeat("a", 100<<10), nil)
}
