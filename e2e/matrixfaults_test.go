//go:build apps

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
)

// A hitch is what happens to a write between Interlock and the app.
type hitch string

const (
	noHitch     hitch = "sound"
	lost        hitch = "lost"
	halfSaved   hitch = "half saved"
	doubled     hitch = "doubled"
	falseBanner hitch = "refused behind a banner"
)

// A faultyRelay stands in front of an app. A write that it keeps back gets the answer that the app gave to a sound one.
type faultyRelay struct {
	*httptest.Server
	proxy *httputil.ReverseProxy
	app   string
	// open counts the requests that wait for the app.
	open atomic.Int32

	mu      sync.Mutex
	armed   *strike
	banner  string
	answers map[string]soundAnswer // by task
}

// A strike is a fault that waits for its write.
type strike struct {
	writes   *regexp.Regexp
	task     string
	hitch    hitch
	old, now record
}

type soundAnswer struct {
	*httptest.ResponseRecorder
	about record
}

func newFaultyRelay(t *testing.T, app string) *faultyRelay {
	r := &faultyRelay{app: app, answers: map[string]soundAnswer{}}
	r.proxy = &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), ModifyResponse: r.addBanner, Rewrite: func(p *httputil.ProxyRequest) {
		p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery = "http", must(url.Parse(app)).Host, p.In.URL.RawQuery
		p.Out.Header.Del("Accept-Encoding")
	}}
	r.Server = httptest.NewServer(r)
	t.Cleanup(func() {
		r.CloseClientConnections()
		r.Close()
	})
	return r
}

// arm sets the fault for the next request or message that matches writes. Struck ends it, and reports whether one came.
func (r *faultyRelay) arm(writes, task string, f hitch, old, now record) (struck func() bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.armed = &strike{regexp.MustCompile(writes), task, f, old, now}
	return func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		came := r.armed == nil
		r.armed, r.banner = nil, ""
		return came
	}
}

func (r *faultyRelay) take(request string) *strike {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.armed
	if s == nil || !s.writes.MatchString(request) {
		return nil
	}
	if r.armed = nil; s.hitch == falseBanner {
		r.banner = fmt.Sprintf(`<div class="flash success"><ul><li>Done: <a href="/">%s</a></li></ul><p>%s</p></div>`, s.now.name, s.now.note)
	}
	return s
}

// copies returns what the app gets in place of the write. Blank stands for a value that a new record lacks.
func (s *strike) copies(write, blank string) []string {
	switch {
	case s == nil || s.hitch == noHitch:
		return []string{write}
	case s.hitch == doubled:
		return []string{write, write}
	case s.hitch == halfSaved && s.old.note == "":
		return []string{strings.ReplaceAll(write, s.now.note, blank)}
	case s.hitch == halfSaved:
		return []string{strings.ReplaceAll(write, s.now.note, s.old.note)}
	}
	return nil
}

var callID = regexp.MustCompile(`^\{"id": ?\d+`)

func (r *faultyRelay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Header.Get("Upgrade") != "" {
		r.relaySocket(w, request)
		return
	}
	body, _ := io.ReadAll(request.Body)
	forward := func(w http.ResponseWriter, body string) {
		request.Body, request.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
		r.proxy.ServeHTTP(w, request)
	}
	if !strings.Contains(request.URL.RawQuery, "transport=polling") {
		r.open.Add(1)
		defer r.open.Add(-1)
	}
	s := r.take(request.Method + " " + request.RequestURI + " " + string(body))
	if s == nil {
		forward(w, string(body))
		return
	}
	var answer soundAnswer
	for _, sent := range s.copies(string(body), "") {
		got := httptest.NewRecorder()
		if forward(got, sent); answer.ResponseRecorder == nil {
			answer = soundAnswer{got, s.now}
		}
	}
	r.mu.Lock()
	if s.hitch == noHitch {
		r.answers[s.task] = answer
	} else if answer.ResponseRecorder == nil {
		answer = r.answers[s.task]
	}
	r.mu.Unlock()
	text := strings.NewReplacer(answer.about.name, s.now.name, answer.about.note, s.now.note).Replace(answer.Body.String())
	if id := callID.Find(body); id != nil {
		text = callID.ReplaceAllLiteralString(text, string(id))
	}
	maps.Copy(w.Header(), answer.Header())
	w.Header().Del("Content-Length")
	w.WriteHeader(answer.Code)
	_, _ = io.WriteString(w, text)
}

var bodyTag = regexp.MustCompile(`<body[^>]*>`)

// addBanner says on every page that the write worked, for as long as it is being checked.
func (r *faultyRelay) addBanner(response *http.Response) error {
	r.mu.Lock()
	banner := r.banner
	r.mu.Unlock()
	if banner == "" || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return nil
	}
	page, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(bodyTag.ReplaceAll(page, []byte("$0"+banner))))
	response.Header.Del("Content-Length")
	return err
}

var baseRevision = regexp.MustCompile(`"baseRev":(\d+)`)

func (r *faultyRelay) relaySocket(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	app, _, err := websocket.Dial(ctx, r.app+request.RequestURI, &websocket.DialOptions{HTTPHeader: http.Header{"Cookie": request.Header["Cookie"]}}) //nolint:bodyclose // Dial closes it
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer func() { _ = app.CloseNow() }()
	page, err := websocket.Accept(w, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = page.CloseNow() }()
	app.SetReadLimit(-1)
	go func() {
		defer cancel()
		for kind, message, err := app.Read(ctx); err == nil; kind, message, err = app.Read(ctx) {
			_ = page.Write(ctx, kind, message) // the other direction notices
		}
	}()
	for kind, message, err := page.Read(ctx); err == nil; kind, message, err = page.Read(ctx) {
		s := r.take("SOCKET " + string(message))
		copies := s.copies(string(message), strings.Repeat(" ", len("amberanote")))
		for _, sent := range copies {
			_ = app.Write(ctx, kind, []byte(sent))
		}
		if base := baseRevision.FindSubmatch(message); copies == nil && base != nil { // Etherpad's word that it has saved
			_ = page.Write(ctx, kind, fmt.Appendf(nil, `42["message",{"type":"COLLABROOM","data":{"type":"ACCEPT_COMMIT","newRev":%d}}]`, must(strconv.Atoi(string(base[1])))+1))
		}
	}
}
