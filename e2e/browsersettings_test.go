package e2e

import (
	"bytes"
	"image/jpeg"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// introduce returns the requests of a page and of its service worker, once the page has said what it knows of its browser.
func introduce(t *testing.T, keys string) (*node, []received) {
	s := newSite(t)
	s.HandleFunc("GET /worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `fetch("/from-worker")`)
	})
	s.page("/", `<p id=out></p><script>navigator.serviceWorker.register("/worker.js")
		out.textContent = [navigator.userAgent, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, 1234.5.toLocaleString(), innerWidth, innerHeight].join(" | ")</script>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, keys), env: []string{"LC_ALL=C", "TZ=UTC"}})
	n.call("open_session", object{})
	eventually(t, "the worker ran", func() bool { return len(s.got("GET /from-worker")) > 0 })
	return n, s.got("GET")
}

func TestTheBrowserSaysWhatItIs(t *testing.T) {
	t.Parallel()
	n, requests := introduce(t, "")
	agent := requests[0].header.Get("User-Agent")
	if !regexp.MustCompile(` Chrome/\d+[\d.]* Safari/537.36 Interlock$`).MatchString(agent) {
		t.Errorf("the user agent is %q", agent)
	}
	n.observe(object{}).says(agent + " | en-US | UTC | 1,234.5 | 1280 | 720")
	for _, r := range requests {
		if h := r.header; h.Get("User-Agent") != agent || h.Get("Accept-Language") != "en-US,en;q=0.9" || strings.Contains(h.Get("Sec-Ch-Ua"), "Headless") {
			t.Errorf("%s had %v", r.uri, h)
		}
	}
}

func TestPolicySetsTheBrowser(t *testing.T) {
	t.Parallel()
	n, requests := introduce(t, `browser: {user_agent: Robot/2, language: de-DE, time_zone: Asia/Tokyo, window: 1600x1000}`)
	seen := n.observe(object{"screenshot": true}).says("Robot/2 | de-DE | Asia/Tokyo | 1.234,5 | 1600 | 1000")
	if size := must(jpeg.DecodeConfig(bytes.NewReader(seen.image))); size.Width != 1600 || size.Height != 1000 {
		t.Errorf("the screenshot is %d by %d", size.Width, size.Height)
	}
	for _, r := range requests {
		if h := r.header; h.Get("User-Agent") != "Robot/2" || h.Get("Accept-Language") != "de-DE,de;q=0.9" {
			t.Errorf("%s had %v", r.uri, h)
		}
	}
}
