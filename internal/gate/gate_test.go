package gate

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/change"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
)

// A rig is a gate between a plain HTTP client and a server that counts what reaches it.
type rig struct {
	*Gate
	t      *testing.T
	server *httptest.Server
	client *http.Client
	got    chan *http.Request
}

func newRig(t *testing.T, handle http.HandlerFunc) *rig {
	r := &rig{t: t, got: make(chan *http.Request, 100)}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.got <- request
		if handle != nil {
			handle(w, request)
		}
	}))
	t.Cleanup(r.server.Close)
	p, err := policy.Allow("local", "", []string{r.server.URL}, nil)
	check(t, err)
	target := p.Targets["web"].For(policy.Who{}, policy.Write)
	r.Gate, err = New(Config{Target: target, Broker: broker.New(target), Record: func(context.Context, Event) error { return nil }})
	check(t, err)
	t.Cleanup(r.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	r.Serve(listener)
	r.client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})}}
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// request returns the write that the gate holds or, if it answered, nil and its status.
func (r *rig) request(method, path, body string, header ...string) (change.Proposal, int) {
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.server.URL+path, strings.NewReader(body))
	check(r.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	status := make(chan int, 1)
	go func() {
		if response, err := r.client.Do(request); err == nil {
			status <- response.StatusCode
			_ = response.Body.Close()
		}
	}()
	for {
		changed := r.Changed()
		if held := r.Take(); len(held) > 0 {
			return held[0], 0
		}
		select {
		case code := <-status:
			return nil, code
		case <-changed:
		}
	}
}

func TestARequestIsTheAgentsByWhatItCarries(t *testing.T) {
	r := newRig(t, nil)
	r.request("POST", "/heartbeat", `{"n":4}`)
	r.Act(Cause{Entries: []Entry{{Field: "Note", Text: "Café on Monday\nand later"}, {Field: "Count", Text: "5"}}})()
	r.EndAct()
	for _, c := range []struct {
		path, body string
		header     []string
		held       bool
	}{
		{"/a", `{"html":"<p>Caf\u00e9 on <b>Monday</b></p>"}`, nil, true},
		{"/b", "note=Caf%C3%A9+on+Monday", []string{"Sec-Fetch-Mode", "no-cors"}, true},
		{"/c", `{"n":5}`, nil, true},
		{"/heartbeat", `{"n":5}`, nil, false},
		{"/d", `{"n":6}`, nil, false},
	} {
		if held, status := r.request("POST", c.path, c.body, c.header...); (held != nil) != c.held {
			t.Errorf("%s: got status %d", c.path, status)
		}
	}
	if len(r.got) > 0 {
		t.Error("a write reached the server")
	}
}

func TestALateSaveOfAChoiceIsHeldButNotAKnownTimer(t *testing.T) {
	r := newRig(t, nil)
	r.request("POST", "/heartbeat", "")
	r.Act(Cause{Edits: true})()
	r.mu.Lock()
	r.activity.until = time.Time{}
	r.mu.Unlock()
	if held, _ := r.request("POST", "/heartbeat", ""); held != nil {
		t.Error("the timer's request was held")
	}
	if held, _ := r.request("POST", "/prefs", "on=1"); held == nil || !held.Change().Late {
		t.Error("the save was not held as a late one")
	}
}

func TestAFloodMeetsItsOwnSessionsBudget(t *testing.T) {
	flooded, other := newRig(t, nil), newRig(t, nil)
	defer flooded.Act(Cause{})()
	defer other.Act(Cause{})()
	body := strings.Repeat("x", 30<<20)
	var held []change.Proposal
	for range 4 {
		if p, _ := flooded.request("POST", "/in", body); p != nil {
			held = append(held, p)
		}
	}
	refusals := flooded.Refusals()
	if len(held) != 3 || len(refusals) != 1 || !strings.Contains(refusals[0].Fault.Message, "96 MiB") {
		t.Fatalf("%d were held, and these refused: %v", len(held), refusals)
	}
	held[0].Drop()
	for name, r := range map[string]*rig{"the same session, once there is room": flooded, "another session": other} {
		if p, status := r.request("POST", "/in", body); p == nil {
			t.Errorf("%s got status %d", name, status)
		}
	}
}

func TestRangesReachTheAppUnlessTheyCouldSplitASecret(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/in" {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "a-long-session-cookie", HttpOnly: true})
		}
	})
	for _, c := range [][3]string{{"/", "bytes=0-9", "bytes=0-9"}, {"/in", "", ""}, {"/", "items=25-49", "items=25-49"}, {"/", "bytes=0-9", ""}} {
		r.request("GET", c[0], "", "Range", c[1])
		if got := (<-r.got).Header.Get("Range"); got != c[2] {
			t.Errorf("%q arrived as %q", c[1], got)
		}
	}
}

func TestAnAnswerMayComeAfterTheSendsDeadline(t *testing.T) {
	deadline, pass := context.WithCancel(t.Context())
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		pass()
		select {
		case <-request.Context().Done():
		case <-time.After(200 * time.Millisecond): // long enough for the gate to hang up, if it would
			w.WriteHeader(http.StatusCreated)
		}
	})
	defer r.Act(Cause{})()
	held, _ := r.request("POST", "/slow", "")
	sender, err := held.Connect(t.Context())
	check(t, err)
	if response, err := sender.Send(deadline); err != nil || response.Status != http.StatusCreated {
		t.Errorf("got %v, %v", response, err)
	}
}

func TestATokenThatNamesAFieldIsMasked(t *testing.T) {
	const token = "0cc175b9c0f1b6a831c399e269772661"
	r := newRig(t, nil)
	defer r.Act(Cause{})()
	held, _ := r.request("POST", "/save", "title=Hello&"+token+"=1", "Content-Type", "application/x-www-form-urlencoded")
	if shown := fmt.Sprint(held.Change().Shown()); strings.Contains(shown, token) || !strings.Contains(shown, "title") {
		t.Errorf("got %s", shown)
	}
}
