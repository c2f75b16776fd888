package e2e

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A site is a server on loopback that remembers all that reaches it.
type site struct {
	*httptest.Server
	*http.ServeMux
	t           *testing.T
	connections atomic.Int32
	// intercept, if set before the first request, may answer in place of the routes.
	intercept func(http.ResponseWriter, *http.Request) bool

	mu       sync.Mutex
	requests []received
}

type received struct {
	method, uri, body string
	header            http.Header
}

func (r received) form() url.Values { return must(url.ParseQuery(r.body)) }

func unstartedSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux(), t: t}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, received{r.Method, r.RequestURI, string(body), r.Header})
		s.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.Header().Set("Cache-Control", "no-store")
		if s.intercept == nil || !s.intercept(w, r) {
			s.ServeHTTP(w, r)
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.HandleFunc("/", html("<p>Thank you</p>"))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func newSite(t *testing.T) *site {
	s := unstartedSite(t)
	s.Start()
	return s
}

// newTLSSite speaks h2. The second result is the environment in which it is trusted.
func newTLSSite(t *testing.T) (*site, []string) {
	s := unstartedSite(t)
	s.EnableHTTP2 = true
	s.StartTLS()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return s, []string{"INTERLOCK_CA=" + file}
}

func html(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, `<!doctype html><title>Test</title><link rel="icon" href="data:,"><body>`+body)
	}
}

func asJSON(value any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, jsonBody(value))
	}
}

// page serves HTML, and returns its address.
func (s *site) page(path, body string) string {
	pattern := "GET " + path
	if path == "/" {
		pattern += "{$}"
	}
	s.HandleFunc(pattern, html(body))
	return s.URL + path
}

// signal returns a script that waits for the test, and the function that lets it go on and waits for it to finish.
func (s *site) signal(name, script string) (tag string, release func()) {
	proceed := make(chan struct{})
	s.HandleFunc("GET /signal/"+name, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-proceed:
			_, _ = io.WriteString(w, "data: go\n\n")
		case <-r.Context().Done():
		}
	})
	tag = fmt.Sprintf(`<script>new EventSource('/signal/%s').onmessage = async e => { e.target.close(); %s; fetch('/done/%[1]s') }</script>`, name, script)
	return tag, func() {
		close(proceed)
		eventually(s.t, "the page ran "+name, func() bool { return len(s.got("GET /done/"+name)) > 0 })
	}
}

// got returns the requests whose method and address start with prefix.
func (s *site) got(prefix string) []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r received) bool { return !strings.HasPrefix(r.method+" "+r.uri, prefix) })
}

func (s *site) want(count int, prefix string) []received {
	s.t.Helper()
	got := s.got(prefix)
	if len(got) != count {
		s.t.Fatalf("the server got %d of %q, want %d: %.1000v", len(got), prefix, count, got)
	}
	return got
}

// wantBody checks that the server's latest write had this body.
func (s *site) wantBody(body string) {
	s.t.Helper()
	if posts := s.got("POST"); len(posts) == 0 || posts[len(posts)-1].body != body {
		s.t.Fatalf("the server's last write is not %q: %.1000v", body, posts)
	}
}

const admission = `{owner: Order desk, technical_owner: Platform team, missing_api: None., why_not_simpler: None.,
      drift_cost: None., retire_when: Never., retirement_owner: Platform team}`

// policyFor returns a policy of one target named app. More is further keys of it, each on its own line.
func policyFor(origin string, level int, more string) string {
	return fmt.Sprintf("version: 1\ntargets:\n  app:\n    origins: [%q]\n    level: %d\n    admission: %s\n    %s\n",
		origin, level, admission, strings.ReplaceAll(strings.TrimSpace(more), "\n", "\n    "))
}

const orderForm = `<h1>Order</h1><form method="post" action="/orders">
	<p><label>Reference <input name="ref"></label>
	<p><label for="q">Quantity</label> <input id="q" name="qty">
	<p><label>Priority <select name="prio"><option value="1">Low<option value="2" disabled>Mid<option value="3">High</select></label>
	<input type="hidden" name="csrf" value="t0k"><button>Save</button></form>`

// order fills in orderForm and submits it.
func (a *agent) order(url, reference, quantity string) result {
	a.t.Helper()
	a.navigate(url).ok()
	return a.stage(a.fill(`textbox "Reference"`, reference), a.fill(`textbox "Quantity"`, quantity), a.click(`button "Save"`))
}
