// Package node is one running Interlock, and the only place where the parts are wired together.
package node

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"interlock/internal/agent/runner"
	"interlock/internal/core"
	"interlock/internal/core/alert"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/run"
	"interlock/internal/gate/readback"
	"interlock/internal/gate/upstream"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/server/console"
	"interlock/internal/server/fleet"
	"interlock/internal/session"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const maxHeader = 64 << 10

// Config is what a node runs with.
type Config struct {
	// Tenant is the one that the owner signs in to, and that an agent on standard input acts in.
	Tenant string
	Policy *policy.Policy
	// PolicyFile, if not nil, is watched for changes.
	PolicyFile *PolicyFile
	// Regions binds tenants to regions.
	Regions map[string]string

	// Surfaces are by their names in the policy.
	Surfaces map[string]surface.Opener
	Capacity session.Capacity
	// Warm keeps one never-used browser ready.
	Warm bool
	// PlaysQueue is set for a process that stays up, and so sends approved writes from the queue, and carries on runs.
	PlaysQueue bool
	Network    upstream.Network
	Tools      Tools

	// Public is where people reach the node from elsewhere, or nil.
	Public   *url.URL
	Provider *identity.Provider
	Notify   alert.Notifier
	// Agent is the process id of the MCP client on standard input, or 0.
	Agent int32
	// OpenBrowser opens a link for the person at this machine, and reports whether it could.
	OpenBrowser func(link string) bool
	Warn        func(format string, args ...any)
}

// A Node is one running Interlock.
type Node struct {
	*Storage
	// URL is its address on this machine, and ConsoleURL where people decide.
	URL, ConsoleURL string
	Core            *core.Core
	Host            *session.Host
	Setup           *OwnerSetup

	config      Config
	fleet       *fleet.Fleet
	server      *http.Server
	cleanups    []func() // run first at Stop
	stopTracing func()
	grace       time.Duration // how long answers may take to leave, once the sessions have ended
}

// Start serves on the listener until Stop. It owns the listener and the storage from here on, whatever it returns.
func Start(ctx context.Context, listener *Listener, storage *Storage, c Config) (*Node, error) {
	n := &Node{Storage: storage, URL: listener.url, ConsoleURL: listener.url + console.Path, config: c, stopTracing: func() {}}
	if c.Public != nil {
		n.ConsoleURL = c.Public.String() + console.Path
	}
	self := Announcement{URL: n.URL, Trust: storage.Directory.Trust, Agent: c.Agent}
	n.wire(listener, self)
	stopTracing, err := telemetry.Start(ctx, Version())
	if err == nil {
		n.stopTracing = stopTracing
		err = n.prepareStore(ctx)
	}
	if err != nil {
		n.Stop()
		return nil, errors.Join(err, listener.Close())
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx)) // a draining node still heeds its policy
	var watching sync.WaitGroup
	n.cleanups = append(n.cleanups, cancel, watching.Wait)
	if n.registerReleases(life); c.PolicyFile != nil {
		watching.Go(func() { n.watchPolicy(life, *c.PolicyFile) })
	}
	if storage.shared {
		watching.Go(func() { n.Host.WatchStore(life) })
	}
	withdraw, err := announce(n.Dir, self)
	if n.cleanups = append(n.cleanups, withdraw); err != nil {
		c.Warn("`interlock console` will not find this process: %v", err)
	}
	listener.serve(n.server)
	return n, nil
}

// wire makes the node's parts. None of them works until the store is prepared.
func (n *Node) wire(listener *Listener, self Announcement) {
	c := n.config
	c.Network.OwnPorts = func() []uint16 { return portsOf(append(Running(n.Dir), self)) }
	config := n.coreConfig(c.Policy)
	config.ConsoleURL, config.Notify, config.MaxSessions = n.ConsoleURL, c.Notify, c.Capacity.Node
	config.StopLocally = func(tenant, id string) bool { return n.Host.StopLocally(tenant, id) }
	config.Sources = readback.Sources{
		Network: c.Network, Checks: checks,
		Pages: func(ctx context.Context, t *policy.Target, page policy.PageSource) (readback.Rows, error) {
			return n.Host.ReadPage(ctx, t, page)
		},
	}
	if config.Rebuild = rebuilders; c.PlaysQueue {
		config.Player = func(ctx context.Context, line *effect.Line) error { return n.Host.PlayQueue(ctx, line) }
		config.RunPlayer = func(ctx context.Context, part *run.Part) error { return runner.Player(n.Core, n.Host)(ctx, part) }
	}
	n.Core = core.New(config)
	host := session.Config{Core: n.Core, Surfaces: c.Surfaces, Network: c.Network, Capacity: c.Capacity, Address: listener.advertised}
	if c.Warm && c.Policy.Has(policy.Browser) {
		host.Warm = policy.Browser
	}
	n.Host = session.NewHost(host)
	n.fleet = fleet.Join(n.Host, n.Core, n.Keys, listener.advertised)
	n.Setup = &OwnerSetup{node: n}
	n.server = &http.Server{Handler: n.routes(), TLSConfig: listener.tls, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeader}
}

type storeCreated struct {
	Version string `json:"version"`
}

func (storeCreated) EventKind() string { return "store.created" }

func (n *Node) prepareStore(ctx context.Context) error {
	if bucket := n.Evidence.Bucket; bucket != nil {
		if err := bucket.Check(ctx); err != nil {
			return err
		}
	}
	if len(n.Tenants) == 0 { // the first record ties the store to this master key, so a node with another cannot start
		if err := n.Log.Record(ctx, n.config.Tenant, audit.Entry{Content: storeCreated{Version()}}); err != nil {
			return err
		}
	}
	for tenant, region := range n.config.Regions {
		if err := n.Core.Authority.BindRegion(ctx, tenant, region); err != nil {
			return err
		}
	}
	return n.Core.Start(ctx)
}

// Drain takes no new session, and lets the live ones go on for a while.
func (n *Node) Drain(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	n.Host.Drain(ctx)
	n.grace = 2 * time.Second
}

// Stop ends the sessions, lets a send under way finish, and only then closes the store.
func (n *Node) Stop() {
	for _, cleanup := range n.cleanups {
		cleanup()
	}
	n.Host.Close()
	n.Core.Close()
	n.stopTracing()
	ctx, cancel := context.WithTimeout(context.Background(), n.grace)
	defer cancel()
	_, _ = n.server.Shutdown(ctx), n.server.Close()
	n.Close()
}
