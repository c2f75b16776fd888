// Package gate is the proxy in a sandbox's only exit. It ends the browser's
// TLS, gives each request one verdict, records it, and only then acts on it.
// A held request leaves through Held.Connect and nowhere else.
package gate

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/gate/upstream"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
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
	// Current, if not nil, returns Target with what has been added to it. Each request is judged by one answer.
	Current func(context.Context) (*policy.Target, error)
	// Round is set if an admin is showing Interlock round, so that their likely reads pass.
	Round bool
	// Rereads is set for the gate of a browser that only rereads. It holds nothing, and lets no data be cached.
	Rereads bool
	// Avoid, if not nil, reports whether a GET must be taken for a write, whatever it looks like.
	Avoid func(wire.URL) bool
	// Seen, if not nil, is told of each request whose shape no one has answered for, unless a person is asked about it now.
	Seen func(context.Context, []shape.Seen)
	// Notify tells the agent of something that the page does not show.
	Notify func(fault.Notice)
	// Violation is told when a secret's placeholder leaves its place.
	Violation func(*fault.Error)
}

// A Gate serves one session.
type Gate struct {
	config        Config
	own, others   *upstream.Client // for the target's own origins, and for all else
	load          *load
	identity      *identity
	server        *http.Server
	tunnels       *tunnelListener
	serving       sync.Once
	changed       pulse.Pulse
	life          context.Context
	end           context.CancelFunc
	pendingLogout atomic.Pointer[pendingLogout] // set while the logout's steps play

	// judging is read-locked while a socket's message is judged and recorded. No request tells a surface to wait for that.
	judging sync.RWMutex

	mu          sync.Mutex
	activity    activity
	signingIn   bool
	takenOver   bool
	account     string
	signIns     []SignInRequest
	expected    func(change.Change) bool
	browser     http.Header       // how it introduced itself at the login
	held        []*catch          // neither sent nor dropped
	fresh       []change.Proposal // not yet taken by the session
	sent        []string          // what was sent since the last action, by identity
	refusals    []Refusal
	documents   []document
	reading     *reading
	active      map[requestLine]int
	navigations int // of those that are active
	streams     map[*stream]bool
}

// New returns a gate that is not yet serving.
func New(config Config) (*Gate, error) {
	id, err := newIdentity()
	if err != nil {
		return nil, err
	}
	if config.Notify == nil {
		config.Notify = func(fault.Notice) {}
	}
	if config.Like != nil {
		id = config.Like.identity
	}
	g := &Gate{
		config: config, load: newLoad(), identity: id, tunnels: newTunnelListener(),
		active: map[requestLine]int{}, activity: newActivity(), reading: newReading(), streams: map[*stream]bool{},
	}
	network, tls := config.Network.Admitting(config.Target.PrivateRanges()), config.Target.TLS
	scheme, _ := config.Target.Login.HTTP()
	g.others, g.own = network.NewClient(upstream.Access{}), network.NewClient(upstream.Access{
		WeakTLS: tls.Weak, HTTP1: tls.Certificate != "" || scheme == upstream.NTLM, Certificate: config.Broker.Certificate, Account: config.Broker.Account,
	})
	g.life, g.end = context.WithCancel(context.Background())
	g.server = newServer(http.HandlerFunc(g.handle))
	return g, nil
}

// Closed returns a gate that admits nothing, for starting a program only to see that it runs.
func Closed() (*Gate, error) {
	nothing := &policy.Target{}
	return New(Config{Target: nothing, Broker: broker.New(nothing), Record: func(context.Context, Event) error { return nil }})
}

func (g *Gate) currentTarget(ctx context.Context) (*policy.Target, error) {
	if g.config.Current == nil {
		return g.config.Target, nil
	}
	return g.config.Current(ctx)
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
	g.own.Close()
	g.others.Close()
}

// Halt drops what is held and closes WebSockets. A send under way goes on.
func (g *Gate) Halt() {
	g.mu.Lock()
	held := slices.Clone(g.held)
	g.activity.close()
	g.mu.Unlock()
	for _, c := range held {
		c.drop()
	}
	g.end()
}
