package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/server/console"
	"interlock/internal/server/fleet"
	"interlock/internal/server/mcp"
	"interlock/internal/server/playwright"
	"interlock/internal/server/rest"
	"interlock/internal/server/toolset"
	"interlock/internal/session"
	"interlock/internal/storage/audit"
)

const maxHeader = 64 << 10

// A node is one running Interlock.
type node struct {
	*storage
	url                       string
	engine                    *effect.Engine
	host                      *session.Host
	fleet                     *fleet.Fleet
	server                    *http.Server
	setup                     *ownerSetup
	withdraw                  func()
	stopWatching, stopTracing func()
	public                    *url.URL
	lastWords                 time.Duration // how long answers may take to leave, once the sessions have ended
}

// startNode serves until stop. With anyPort, it takes a free port if the default one is busy.
func (o *options) startNode(ctx context.Context, p *policy.Policy, anyPort bool) (*node, error) {
	if o.capacity.Node < 1 || o.capacity.Tenant < 0 {
		return nil, fault.New(fault.InvalidInput, "--max-sessions must be at least 1, and --max-tenant-sessions at least 0").Next("Correct it, or leave it out.")
	}
	network, networkErr := o.network()
	public, publicErr := o.publicAddress()
	notify, notifyErr := o.notifier(network)
	provider, providerErr := o.oidc.provider(o.tenant, network)
	regions, err := o.bindings()
	if err = cmp.Or(identity.CheckTenant(o.tenant), networkErr, publicErr, notifyErr, providerErr, err); err != nil {
		return nil, err
	}
	stopTracing, err := telemetry.Start(ctx, version())
	if err != nil {
		return nil, err
	}
	listener, err := o.openListener(anyPort)
	if err != nil {
		return nil, err
	}
	n := &node{url: listener.url, public: public, stopTracing: stopTracing}
	if n.storage, err = o.openStorage(ctx); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if err = o.settleTrust(ctx, n.storage, provider); err == nil {
		err = o.checkRegionMoves(ctx, n.storage, regions)
	}
	if err != nil {
		n.close()
		return nil, errors.Join(err, listener.Close())
	}
	self := announcement{URL: n.url, Trust: n.directory.Trust, Agent: o.agent}
	n.setup = &ownerSetup{node: n, tenant: o.tenant}
	network.OwnPorts = func() []uint16 { return portsOf(append(liveNodes(n.dir), self)) }
	n.engine = n.newEngine(p)
	n.engine.Sources.Network, n.engine.ConsoleURL = network, n.url+console.Path
	if n.engine.Notify = notify; public != nil {
		n.engine.ConsoleURL = public.String() + console.Path
	}
	n.host = session.NewHost(n.engine, o.surfaces())
	if n.host.SetCapacity(o.capacity); o.warm && p.Has(policy.Browser) {
		n.host.KeepWarm(policy.Browser)
	}
	n.fleet = fleet.Join(n.host, n.engine, listener.advertised)
	n.server = &http.Server{
		Handler: n.routes(o.tools, provider), TLSConfig: listener.tls, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeader,
	}
	n.engine.Sources.Pages, n.engine.Sources.Witnesses = n.host.ReadPage, witnesses
	if err := n.start(ctx, o.tenant, regions); err != nil {
		n.host.Close()
		n.close()
		return nil, errors.Join(err, listener.Close())
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx)) // a draining node still heeds its policy
	stopReloading := o.watchPolicy(life, n)
	n.stopWatching = func() { cancel(); stopReloading() }
	if o.database != "" {
		go n.host.WatchStore(life)
	}
	if n.withdraw, err = announce(n.dir, self); err != nil {
		warn("`interlock console` will not find this process: %v", err)
	}
	listener.serve(n.server)
	return n, nil
}

func (n *node) start(ctx context.Context, tenant string, regions map[string]string) error {
	if bucket := n.locker.Bucket; bucket != nil {
		if err := bucket.Check(ctx); err != nil {
			return err
		}
	}
	if len(n.tenants) == 0 { // the first record ties the store to this master key, so a node with another cannot start
		if err := n.log.Record(ctx, tenant, audit.Entry{Kind: "store.created", Content: audit.Fields{"version": version()}}); err != nil {
			return err
		}
	}
	for bound, region := range regions {
		if err := n.engine.Authority.Bind(ctx, bound, region); err != nil {
			return err
		}
	}
	return n.engine.Start(ctx)
}

func (n *node) routes(tools mcpTools, provider *identity.Provider) http.Handler {
	mux := http.NewServeMux()
	routes := &rest.API{Version: version(), Directory: n.directory, Engine: n.engine, Fleet: n.fleet, Ready: n.host.Ready}
	routes.Register(mux)
	(&console.Console{
		Directory: n.directory, Engine: n.engine, Fleet: n.fleet, Provider: provider, Public: n.public, Tenant: n.setup.tenant, OpenSetup: n.setup.Open,
	}).Register(mux)
	mux.Handle("/mcp", routes.Guard(n.mcpHandler(tools), identity.Agent))
	mux.Handle(fleet.Route, n.fleet)
	return mux
}

// mcpHandler gives each key one browser under Playwright's names, since its tools name no session and HTTP has none.
func (n *node) mcpHandler(tools mcpTools) http.Handler {
	n.fleet.Connect = func(call toolset.Caller) toolset.Caller { return playwright.Connect(call, tools.target) }
	return mcp.Handler(n.public, func(r *http.Request) *sdk.Server {
		agent := rest.ActorOf(r.Context())
		if !tools.isPlaywright() {
			return mcp.NewServer(version(), n.caller(agent))
		}
		return mcp.NewServerOf(playwright.Set(), version(), nil, func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
			return n.fleet.CallOwn(ctx, agent, tool, args)
		})
	})
}

func (n *node) caller(agent identity.Actor) mcp.Caller {
	return func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
		return n.fleet.Call(ctx, agent, tool, args)
	}
}

// drain takes no new session, and lets the live ones go on for a while.
func (n *node) drain(patience time.Duration) {
	warn("draining: live sessions have %s to finish; a second signal kills", patience)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	n.host.Drain(ctx)
	n.lastWords = 2 * time.Second
}

// stop ends the sessions, lets a send under way finish, and only then closes the store.
func (n *node) stop() {
	n.withdraw()
	n.stopWatching()
	n.host.Close()
	n.engine.Close()
	n.stopTracing()
	ctx, cancel := context.WithTimeout(context.Background(), n.lastWords)
	defer cancel()
	_, _ = n.server.Shutdown(ctx), n.server.Close()
	n.close()
}
