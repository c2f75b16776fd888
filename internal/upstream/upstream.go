// Package upstream makes Interlock's own connections to targets, for the gate
// and for readbacks, and explains why one failed.
package upstream

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"interlock/internal/fault"
	"interlock/internal/wire"
)

const connectTimeout = 10 * time.Second

// A Network is how this machine reaches targets. Its zero value connects directly, and trusts the system's CAs.
type Network struct {
	Roots *x509.CertPool
	// Proxy returns the proxy for an address, or nil.
	Proxy func(*url.URL) (*url.URL, error)
}

func (n Network) proxyFor(u *url.URL) (*url.URL, error) {
	if n.Proxy == nil {
		return nil, nil
	}
	if _, err := netip.ParseAddr(u.Hostname()); err == nil { // the dialler would see only the proxy's address
		if err := checkAddress(net.JoinHostPort(u.Hostname(), "0")); err != nil {
			return nil, err
		}
	}
	return n.Proxy(u)
}

// Request returns a request that net/http puts on the wire byte for byte.
func (n Network) Request(ctx context.Context, r wire.Request) *http.Request {
	u := &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Authority(), Opaque: r.URL.Path, ForceQuery: r.URL.Query == "?", RawQuery: strings.TrimPrefix(r.URL.Query, "?")}
	// A proxy needs the whole address, and so does a path that would read as a host.
	if proxy, _ := n.proxyFor(u); proxy != nil && u.Scheme == "http" && strings.HasPrefix(proxy.Scheme, "http") || strings.HasPrefix(u.Opaque, "//") {
		u.Opaque = "//" + u.Host + u.Opaque
	}
	request := &http.Request{Method: r.Method, URL: u, Host: u.Host, Header: r.Header}
	if len(r.Body) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	}
	return request.WithContext(ctx)
}

// NewTransport returns a transport that verifies certificates, shares no
// connection with any other, and leaves bodies as they come.
func (n Network) NewTransport() *http.Transport {
	// Control sees the very address that is dialled, so a name cannot change between check and use.
	dialer := &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		return checkAddress(address)
	}}
	return &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			// Browsers never ask DNS about these names.
			if host, port, _ := net.SplitHostPort(address); strings.HasSuffix(host, ".localhost") {
				address = net.JoinHostPort("localhost", port)
			}
			return dialer.DialContext(ctx, network, address)
		},
		Proxy:               func(r *http.Request) (*url.URL, error) { return n.proxyFor(r.URL) },
		TLSClientConfig:     &tls.Config{RootCAs: n.Roots},
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     time.Minute,
	}
}

// checkAddress refuses link-local addresses, where clouds serve their machines' credentials.
func checkAddress(address string) error {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if ip := parsed.Addr().Unmap(); ip.IsLinkLocalUnicast() || ip.IsMulticast() {
		return fmt.Errorf("%s is a link-local or multicast address, which no policy admits", ip)
	}
	return nil
}

// Explain turns a failed connection into a fault that names the next step.
func Explain(origin string, err error) *fault.Error {
	failure := fault.New(fault.Unreachable, "cannot reach %s: %v", origin, err)
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Unreachable, "the certificate of %s is not trusted: %v", origin, invalid.Err).
			Next("Nothing was sent. If a private CA issued it, name that CA's file with --ca.")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return failure.Next("It does not speak TLS on that port; admit it as http://.")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failure.Next("Check the spelling of its name, and this machine's DNS.")
	}
	return failure.Next("Check that it is running and that its address and port are right, then try again.")
}
