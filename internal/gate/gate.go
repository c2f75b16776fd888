// Package gate is the proxy in a sandbox's only exit. It ends the browser's
// TLS, gives each request one verdict, records it, and only then acts on it.
// A held request leaves through Held.Connect and nowhere else.
package gate

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"interlock/internal/broker"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/pulse"
	"interlock/internal/upstream"
	"interlock/internal/wire"
)

// Config is what a gate needs from its session.
type Config struct {
	Target   *policy.Target
	Broker   *broker.Broker
	Network  upstream.Network
	Resource string
	// Like, if not nil, is a gate whose TLS key this one takes over.
	Like *Gate
	// Record stores an event. If it fails, the request is refused.
	Record func(context.Context, Event) error
	// Refresh, if not nil, is called before each verdict, to bring Target up to date.
	Refresh func(context.Context) error
	// Violation is told when a secret's placeholder leaves its place.
	Violation func(*fault.Error)
}

// An Event is one request and its verdict.
type Event struct {
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Method  string `json:"method"`
	URL     string `json:"url"`
	Origin  string `json:"-"`
	// Security marks a denied navigation or write, as against a foreign font.
	Security bool `json:"security,omitempty"`
}

func eventOf(r wire.Request, d policy.Decision) Event {
	return Event{
		Verdict: d.Verdict.String(), Rule: d.Rule, Method: r.Method, URL: fault.Clip(r.URL.String(), 2000), Origin: r.URL.Origin(),
		Security: d.Verdict == policy.Deny && (r.IsNavigation() || !r.IsSafeMethod()),
	}
}

// A Refusal is a request that did not get through, and what to tell the agent.
type Refusal struct {
	URL   string
	Write bool
	Fault *fault.Error

	navigation bool
}

// A Gate serves one session.
type Gate struct {
	config    Config
	transport *http.Transport
	load      *load
	identity  *identity
	server    *http.Server
	tunnels   *tunnelListener
	serving   sync.Once
	changed   pulse.Pulse
	life      context.Context
	end       context.CancelFunc
	departure atomic.Pointer[departure] // set while the logout's steps play

	mu        sync.Mutex
	window    window
	signingIn bool
	takenOver bool
	browser   http.Header       // how it introduced itself at the login
	held      []*catch          // neither sent nor dropped
	fresh     []change.Proposal // not yet taken by the session
	sent      []string          // what was sent since the last action, by identity
	marked    map[string]bool   // reads that were held once, and so never pass
	refusals  []Refusal
	active    map[requestLine]int
	streams   map[*stream]bool
}

// New returns a gate that is not yet serving.
func New(config Config) (*Gate, error) {
	id, err := newIdentity()
	if err != nil {
		return nil, err
	}
	if config.Like != nil {
		id = config.Like.identity
	}
	g := &Gate{config: config, transport: config.Network.Admitting(config.Target.PrivateRanges()).NewTransport(), load: newLoad(), identity: id, tunnels: newTunnelListener(), active: map[requestLine]int{}, marked: map[string]bool{}, streams: map[*stream]bool{}}
	g.life, g.end = context.WithCancel(context.Background())
	g.server = newServer(http.HandlerFunc(g.handle))
	return g, nil
}

// Closed returns a gate that admits nothing, for starting a program only to see that it runs.
func Closed() (*Gate, error) {
	nothing := &policy.Target{}
	return New(Config{Target: nothing, Broker: broker.New(nothing), Record: func(context.Context, Event) error { return nil }})
}

// Serve answers the sandbox's connections until Close.
func (g *Gate) Serve(listener net.Listener) {
	go func() { _ = g.server.Serve(listener) }()
	g.serving.Do(func() { go func() { _ = g.server.Serve(g.tunnels) }() })
}

// Close drops what is held and closes every connection but a send's own.
func (g *Gate) Close() {
	g.Halt()
	_ = g.server.Close()
	_ = g.tunnels.Close()
	g.transport.CloseIdleConnections()
}

func (g *Gate) handle(w http.ResponseWriter, incoming *http.Request) {
	if incoming.Method == http.MethodConnect {
		g.tunnel(w, incoming.URL.Hostname())
		return
	}
	defer g.load.inFlight.Add(-1)
	if excess := g.load.admit(); excess != nil {
		g.shed(w, incoming, excess)
		return
	}
	r, cookies, err := capture(incoming)
	if err != nil {
		g.refuse(incoming.Context(), w, r, policy.Decision{Rule: "malformed", Fault: fault.From(err)})
		return
	}
	defer g.track(r)()
	ctx, c := incoming.Context(), r.Change()
	if g.config.Refresh != nil {
		if err := g.config.Refresh(ctx); err != nil {
			g.refuse(ctx, w, r, policy.Decision{Rule: "unavailable", Fault: fault.From(err)})
			return
		}
	}
	if d := g.departure.Load(); d != nil {
		g.serveDeparture(ctx, w, d, r, c, cookies)
		return
	}
	g.mu.Lock()
	signingIn := g.signingIn
	if signingIn && r.IsNavigation() {
		g.browser = likeBrowser(r.Header)
	}
	g.mu.Unlock()
	if g.config.Broker.Carries(r, signingIn) {
		g.signIn(ctx, w, r, c, cookies, signingIn)
		return
	}
	d, held := g.judge(r, c, cookies)
	switch d.Verdict {
	case policy.Pass:
		ctx, done := g.stream(ctx, r.URL.Origin(), r.IsUpgrade())
		defer done()
		switch {
		case !g.record(ctx, w, r, d):
		case g.settleCookies(w, r):
		case r.IsUpgrade():
			g.bridge(ctx, w, incoming, r, cookies)
		case d.Rule == policy.RuleAsset:
			g.forward(ctx, w, r.Anonymous(), nil)
		default:
			g.forward(ctx, w, r, cookies)
		}
	case policy.Hold:
		if !g.record(ctx, w, r, d) {
			held.Drop()
			return
		}
		g.park(ctx, w, held)
	case policy.Drop, policy.Deny:
		g.refuse(ctx, w, r, d)
	}
}

// judge decides, and reserves a place for what it holds, in one step.
func (g *Gate) judge(r wire.Request, c change.Change, cookies []string) (policy.Decision, *Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	d := g.config.Target.Decide(r, c, policy.Situation{
		Acting: g.window.isOpen(), Destructive: g.window.isOpen() && g.window.cause.Destructive,
		Marked: r.IsSafeMethod() && g.marked[c.Identity()], SigningIn: g.signingIn,
		TakenOver: g.takenOver, CarriesTyped: g.takenOver && g.config.Broker.CarriesTyped(c), Resource: g.config.Resource, Controls: g.window.cause.Controls,
	})
	wouldWrite := d.Verdict == policy.Hold || d.Rule == "background"
	switch {
	case wouldWrite && (slices.Contains(g.sent, c.Identity()) || slices.Contains(g.sent, redirectKey(r.Method, r.URL.String()))):
		return policy.Decision{Rule: "duplicate", Fault: fault.New(fault.Duplicate, "the browser tried to send %s again, and was refused", fault.Clip(c.Summary(), 200)).
			Next("The write was sent once. Read it back to learn its outcome.")}, nil
	case d.Verdict != policy.Hold:
		return d, nil
	case len(g.held) >= maxHeld:
		return policy.Decision{Verdict: policy.Drop, Rule: "too-many", Fault: fault.New(fault.LimitReached, "more than %d writes were made at once; the rest were dropped", maxHeld)}, nil
	}
	held := &Held{request: r, change: c, catch: &catch{
		gate: g, original: r, cookies: cookies, controls: g.window.cause.Controls, outcome: make(chan answer), done: make(chan struct{}),
	}}
	held.describe()
	if r.IsSafeMethod() {
		g.marked[c.Identity()] = true
	}
	g.held = append(g.held, held.catch)
	return d, held
}

// record reports whether the event was stored. If not, it has answered the browser.
func (g *Gate) record(ctx context.Context, w http.ResponseWriter, r wire.Request, d policy.Decision) bool {
	e, scrubber := eventOf(r, d), g.config.Broker.Scrubber()
	e.URL = scrubber.String(e.URL)                                    // a page may put there what a person typed
	if d.Rule == policy.RuleSignIn || d.Rule == policy.RuleProvider { // their queries carry one-time codes
		e.URL, _, _ = strings.Cut(e.URL, "?")
	}
	err := g.config.Record(ctx, e)
	if err != nil {
		g.report(r, fault.From(err))
		decline(w, r, http.StatusServiceUnavailable)
	}
	return err == nil
}

func (g *Gate) refuse(ctx context.Context, w http.ResponseWriter, r wire.Request, d policy.Decision) {
	if !g.record(ctx, w, r, d) {
		return
	}
	g.report(r, d.Fault)
	if d.Rule == "origins" {
		decline(w, r, http.StatusForbidden)
	} else { // some pages answer a 403 from their own server by reloading, and lose their form
		decline(w, r, http.StatusServiceUnavailable)
	}
}

// decline always answers, since Chromium resends on a dropped connection.
// A navigation gets 204, which leaves the page as it is.
func decline(w http.ResponseWriter, r wire.Request, status int) {
	if r.IsNavigation() {
		status = http.StatusNoContent
	}
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

const maxRefusals = 50

func (g *Gate) report(r wire.Request, f *fault.Error) {
	if f != nil {
		g.refused(Refusal{URL: r.URL.String(), Write: !r.IsSafeMethod(), Fault: f, navigation: r.IsNavigation()})
	}
}

func (g *Gate) refused(r Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) < maxRefusals || r.navigation && len(g.refusals) < 2*maxRefusals {
		g.refusals = append(g.refusals, r)
	}
}

// Refusals returns what was refused since the last call.
func (g *Gate) Refusals() []Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	refusals := g.refusals
	g.refusals = nil
	return refusals
}

// forward passes a request on. Only reads use the pool, which may retry.
func (g *Gate) forward(ctx context.Context, w http.ResponseWriter, r wire.Request, cookies []string) {
	var a answer
	if r.IsSafeMethod() {
		a = g.exchange(ctx, g.transport, r, cookies)
	} else if conn, err := g.connect(ctx, r.URL); err != nil {
		a.err = err
	} else {
		defer func() { _ = conn.Close() }()
		a = g.exchange(ctx, conn, r, cookies)
	}
	if a.err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		g.report(r, fault.From(a.err))
	}
	g.spare(r, a).relay(w)
}
