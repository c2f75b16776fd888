package upstream

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// A dialer makes one transport's connections, and only to addresses that the rules admit.
type dialer struct {
	Network
	proxies sync.Map // by host and port. The operator named them, so they may be private.
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

func portOf(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// chooseProxy checks what can be known without DNS, since behind a proxy only the proxy's address is dialled.
func (d *dialer) chooseProxy(r *http.Request) (*url.URL, error) {
	proxy, err := d.proxyFor(r.URL)
	if proxy == nil || err != nil {
		return nil, err
	}
	d.proxies.Store(net.JoinHostPort(proxy.Hostname(), portOf(proxy)), true)
	ip, known := wire.LiteralAddress(r.URL.Hostname())
	if wire.IsLocalName(r.URL.Hostname()) {
		ip, known = netip.IPv6Loopback(), true
	}
	if !known {
		return proxy, nil
	}
	port, err := strconv.ParseUint(portOf(r.URL), 10, 16)
	return proxy, cmp.Or(err, d.checkNever(netip.AddrPortFrom(ip, uint16(port))))
}

func (d *dialer) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	_, isProxy := d.proxies.Load(address)
	if wire.IsLocalName(host) { // browsers never ask DNS about these
		address = net.JoinHostPort("localhost", port)
	}
	// Control sees the very address that is dialled, so a name cannot change between check and use.
	direct := net.Dialer{Timeout: connectTimeout, Control: func(_, dialled string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(dialled)
		if err == nil {
			err = d.checkNever(to)
		}
		if err == nil && !isProxy {
			err = d.checkPrivate(host, to.Addr())
		}
		if err == nil && d.beforeConnect != nil {
			err = d.beforeConnect(dialled)
		}
		return err
	}}
	if len(d.DNS) == 0 {
		return direct.DialContext(ctx, network, address)
	}
	for _, server := range d.DNS {
		direct.Resolver = d.resolverAt(server)
		conn, err = direct.DialContext(ctx, network, address)
		unanswered, ok := errors.AsType[*net.DNSError](err)
		if !ok {
			break
		}
		named := *unanswered
		named.Server = server.String() // and not the system's, which was never asked
		err = &named
		if named.IsNotFound {
			break
		}
	}
	return conn, err
}

func (n Network) resolverAt(server netip.AddrPort) *net.Resolver {
	dial := n.dialDNS
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dial(ctx, network, server.String())
	}}
}

// checkNever refuses what no policy can admit.
func (n Network) checkNever(to netip.AddrPort) error {
	switch {
	case wire.IsForbidden(to.Addr()):
		return fault.New(fault.DestinationDenied, "%s is a link-local, multicast or cloud metadata address", to.Addr()).Next("No policy admits one.")
	case n.OwnPorts != nil && slices.Contains(n.OwnPorts(), to.Port()) && isThisMachine(to.Addr()):
		return fault.New(fault.DestinationDenied, "%s is Interlock's own port", to).Next("No policy admits it. Check the port of the target's origin.")
	}
	return nil
}

// isThisMachine errs towards true.
func isThisMachine(ip netip.Addr) bool {
	ip = wire.Destination(ip)
	own, err := net.InterfaceAddrs()
	return err != nil || ip.IsLoopback() || ip.IsUnspecified() || slices.ContainsFunc(own, func(a net.Addr) bool {
		subnet, ok := a.(*net.IPNet)
		return ok && subnet.IP.Equal(ip.AsSlice())
	})
}

// checkPrivate refuses a name that leads off the open internet, unless the target says that it may.
func (n Network) checkPrivate(host string, ip netip.Addr) error {
	_, isLiteral := wire.LiteralAddress(host)
	if ip = wire.Destination(ip); isLiteral || wire.IsPublic(ip) || wire.IsLocalName(host) && ip.IsLoopback() || wire.Within(n.private, ip) {
		return nil
	}
	return fault.New(fault.DestinationDenied, "its name leads to %s, which is not a public address", ip).
		Next("If that is meant, the user can admit it with `private: [%s]` in the target, or with --allow-private.", ip)
}
