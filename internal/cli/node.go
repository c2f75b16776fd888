package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"interlock/internal/api"
	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/console"
	"interlock/internal/effect"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/mcp"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/store"
	"interlock/internal/telemetry"
)

// storage is an open data folder.
type storage struct {
	dir       string
	db        *store.Store
	keys      *keyring.Keyring
	log       *audit.Log
	directory *identity.Directory
}

func (o *options) openStorage(ctx context.Context) (s *storage, err error) {
	s = &storage{}
	if s.dir, err = o.dataDir(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fault.New(fault.Unavailable, "cannot make the data folder: %v", err).Next("Name one that this user may write to, with --data.")
	}
	if s.db, err = store.Open(ctx, s.dir, o.database); err != nil {
		return nil, err
	}
	if s.keys, err = keyring.Open(ctx, cmp.Or(o.masterKey, filepath.Join(s.dir, "master.key")), s.db); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.log = audit.New(s.db, s.keys)
	s.directory = identity.NewDirectory(s.db, s.log)
	return s, nil
}

func (s *storage) close() { _ = s.db.Close() }

func (s *storage) newEngine(p *policy.Policy) *effect.Engine {
	a := &authority.Authority{DB: s.db, Keys: s.keys, Log: s.log, Build: buildID()}
	a.SetPolicy(p)
	return effect.New(effect.Config{
		DB: s.db, Keys: s.keys, Log: s.log, Authority: a,
		Evidence: &evidence.Locker{Dir: filepath.Join(s.dir, "evidence"), DB: s.db, Keys: s.keys, Log: s.log},
	})
}

const maxHeader = 64 << 10

// A node is one running Interlock.
type node struct {
	*storage
	url                       string
	engine                    *effect.Engine
	host                      *session.Host
	server                    *http.Server
	withdraw                  func()
	stopWatching, stopTracing func()
	public                    *url.URL
}

// startNode serves until stop. With anyPort, it takes a free port if the default one is busy.
func (o *options) startNode(ctx context.Context, p *policy.Policy, anyPort bool) (*node, error) {
	if err := identity.CheckTenant(o.tenant); err != nil {
		return nil, err
	}
	network, err := o.network()
	if err != nil {
		return nil, err
	}
	public, publicErr := o.publicAddress()
	notify, err := o.notifier(network)
	if err = cmp.Or(publicErr, err); err != nil {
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
	n := &node{url: urlOf(listener), public: public, stopTracing: stopTracing}
	if n.storage, err = o.openStorage(ctx); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	network.OwnPorts = func() []uint16 { return portsOf(append(liveNodes(n.dir), n.url)) }
	n.engine = n.newEngine(p)
	n.engine.Sources.Network, n.engine.ConsoleURL = network, n.url+console.Path
	if n.engine.Notify = notify; public != nil {
		n.engine.ConsoleURL = public.String() + console.Path
	}
	n.host = session.NewHost(n.engine, o.surfaces())
	n.server = &http.Server{Handler: n.routes(o.tools), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeader}
	n.engine.Sources.Pages, n.engine.Sources.Witnesses = n.host.ReadPage, witnesses
	if err := n.engine.Start(ctx); err != nil {
		n.close()
		return nil, errors.Join(err, listener.Close())
	}
	n.stopWatching = o.watchPolicy(ctx, n)
	n.withdraw = announce(n.dir, n.url)
	go func() { _ = n.server.Serve(listener) }()
	return n, nil
}

func (n *node) routes(tools mcpTools) http.Handler {
	mux := http.NewServeMux()
	rest := &api.API{Version: version(), Directory: n.directory, Engine: n.engine, Host: n.host}
	rest.Register(mux)
	(&console.Console{Directory: n.directory, Engine: n.engine, Host: n.host, Public: n.public}).Register(mux)
	mux.Handle("/mcp", rest.Guard(tools.httpHandler(n), identity.Agent))
	return mux
}

func (n *node) caller(agent identity.Actor) mcp.Caller {
	return func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
		return n.host.Call(ctx, agent, tool, args)
	}
}

// stop ends the sessions, lets a send under way finish, and only then closes the store.
func (n *node) stop() {
	n.withdraw()
	n.stopWatching()
	n.host.Close()
	n.engine.Close()
	n.stopTracing()
	_ = n.server.Close()
	n.close()
}

func (o *options) openListener(anyPort bool) (net.Listener, error) {
	address := o.listen
	if address == "" {
		address = defaultListen
	}
	listener, err := net.Listen("tcp", address)
	busy := errors.Is(err, syscall.EADDRINUSE)
	if busy && anyPort && o.listen == "" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	switch {
	case err != nil && busy:
		return nil, fault.New(fault.Unavailable, "%s is already in use", address).Next("Stop what is listening there, or choose another port with --listen.")
	case err != nil:
		return nil, fault.New(fault.InvalidInput, "cannot listen on %s: %v", address, err).Next("Give --listen a host and port, such as %s.", defaultListen)
	case !listener.Addr().(*net.TCPAddr).IP.IsLoopback() && !o.plainHTTP:
		_ = listener.Close()
		return nil, fault.New(fault.InvalidInput, "%s can be reached from other machines, and keys would cross the network unencrypted", address).
			Next("Listen on 127.0.0.1 or, behind a proxy that adds TLS, pass --plain-http.")
	}
	return listener, nil
}

func urlOf(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}
