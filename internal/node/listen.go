package node

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"interlock/internal/fault"
)

// ListenConfig says where a node is reached. Its members are the flags of those names.
type ListenConfig struct {
	Listen, Advertise, TLSCert, TLSKey string
	PlainHTTP                          bool
	// AnyPort takes a free port if Listen is empty and the default one is busy.
	AnyPort bool
	// Shared is set if other machines may use the store, and so need to reach this node.
	Shared bool
	Warn   func(format string, args ...any)
}

// DefaultAddress is where a node listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7744"

// A Listener is where a node is reached.
type Listener struct {
	net.Listener
	// twin is the same port of ::1, or nil. A browser tries that first for localhost, so no other program may have it.
	twin net.Listener
	tls  *tls.Config // nil for plain HTTP
	// url is for this machine, and advertised for the other nodes.
	url, advertised string
}

// Listen opens a node's port.
func Listen(o ListenConfig) (_ *Listener, err error) {
	l, scheme := &Listener{}, "http://"
	if o.TLSCert+o.TLSKey != "" {
		c := &certificate{certFile: o.TLSCert, keyFile: o.TLSKey, warn: o.Warn}
		if err := c.load(); err != nil {
			return nil, fault.New(fault.InvalidInput, "cannot load the certificate: %v", err).Next("Give --tls-cert the chain and --tls-key its key, both in PEM.")
		}
		l.tls, scheme = &tls.Config{GetCertificate: c.current}, "https://"
	}
	if host, port, err := net.SplitHostPort(o.Advertise); o.Advertise != "" && (err != nil || host == "" || !isPort(port)) {
		return nil, fault.New(fault.InvalidInput, "--advertise is not a host and port").Next("Give the address at which the other nodes reach this one, such as 10.0.0.5:7744.")
	}
	if err = l.bind(o); err != nil {
		return nil, err
	}
	address, advertised := *l.Addr().(*net.TCPAddr), o.Advertise
	if !address.IP.IsLoopback() && l.tls == nil && !o.PlainHTTP {
		_ = l.Close()
		return nil, fault.New(fault.InvalidInput, "%s can be reached from other machines, and keys would cross the network unencrypted", o.Listen).
			Next("Listen on 127.0.0.1, give --tls-cert and --tls-key or, behind a proxy that adds TLS, pass --plain-http.")
	}
	if address.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil && o.Shared {
			advertised = cmp.Or(advertised, net.JoinHostPort(name, strconv.Itoa(address.Port)))
		}
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	l.url, l.advertised = scheme+address.String(), scheme+cmp.Or(advertised, address.String())
	return l, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func (l *Listener) bind(o ListenConfig) error {
	address := cmp.Or(o.Listen, DefaultAddress)
	err := l.listen(address)
	if errors.Is(err, syscall.EADDRINUSE) && o.AnyPort && o.Listen == "" {
		err = l.listen("127.0.0.1:0")
	}
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fault.New(fault.Unavailable, "%s is already in use", address).Next("Stop what is listening there or on that port of ::1, or choose another port with --listen.")
	case err != nil:
		return fault.New(fault.InvalidInput, "cannot listen on %s: %v", address, err).Next("Give --listen a host and port, such as %s.", DefaultAddress)
	}
	return nil
}

func (l *Listener) listen(address string) (err error) {
	if l.Listener, err = net.Listen("tcp", address); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(l.Addr().String())
	if host != "127.0.0.1" {
		return nil
	}
	if l.twin, err = net.Listen("tcp", net.JoinHostPort("::1", port)); errors.Is(err, syscall.EADDRINUSE) {
		if err = errors.Join(err, l.Listener.Close()); strings.HasSuffix(address, ":0") { // any port will do
			return l.listen(address)
		}
		return err
	}
	return nil // any other error means that the host has no IPv6
}

// Close frees the port.
func (l *Listener) Close() error {
	if l.twin != nil {
		_ = l.twin.Close()
	}
	return l.Listener.Close()
}

// serve answers on both addresses until the server is closed.
func (l *Listener) serve(server *http.Server) {
	for _, each := range []net.Listener{l.Listener, l.twin} {
		switch {
		case each == nil:
		case l.tls != nil:
			go func() { _ = server.ServeTLS(each, "", "") }()
		default:
			go func() { _ = server.Serve(each) }()
		}
	}
}

// A certificate follows its files, so that renewing it ends no session.
type certificate struct {
	certFile, keyFile string
	warn              func(string, ...any)

	mu     sync.Mutex
	pair   *tls.Certificate
	readAt time.Time
}

func (c *certificate) load() error {
	c.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.pair = &pair
	}
	return err
}

func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) > time.Second {
		if err := c.load(); err != nil {
			c.warn("the certificate was not reloaded, and the old one stays in use: %v", err)
		}
	}
	return c.pair, nil
}
