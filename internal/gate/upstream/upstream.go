// Package upstream makes Interlock's own connections to targets, for the gate
// and for readbacks, and explains why one failed.
package upstream

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

const (
	connectTimeout    = 10 * time.Second
	maxResponseHeader = 1 << 20
)

// A Network is how this machine reaches targets. Its zero value connects directly, asks the system's
// DNS servers, trusts the system's CAs, and lets a name lead only to a public address.
type Network struct {
	Roots *x509.CertPool
	// Proxy returns the proxy for an address, or nil.
	Proxy func(*url.URL) (*url.URL, error)
	// DNS lists the only servers to ask, in order.
	DNS []netip.AddrPort
	// OwnPorts returns the ports on which Interlock itself listens.
	OwnPorts func() []uint16

	private []netip.Prefix
	// For tests, which must connect to nothing.
	dialDNS       func(ctx context.Context, network, server string) (net.Conn, error)
	beforeConnect func(address string) error
}

// Admitting returns the network of a target whose names may lead to these addresses, beside public ones.
func (n Network) Admitting(private []netip.Prefix) Network {
	n.private = private
	return n
}

func (n Network) proxyFor(u *url.URL) (*url.URL, error) {
	if n.Proxy == nil {
		return nil, nil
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
		request.Body, request.ContentLength = newRequestBody(r.Body), int64(len(r.Body))
	}
	return request.WithContext(ctx)
}

// A requestBody can be copied by our own code. With GetBody, net/http could send it again too.
type requestBody struct {
	*bytes.Reader
	data []byte
}

func newRequestBody(data []byte) *requestBody { return &requestBody{bytes.NewReader(data), data} }

func (*requestBody) Close() error { return nil }

// NewTransport returns a transport that verifies certificates, shares no
// connection with any other, and leaves bodies as they come.
func (n Network) NewTransport() *http.Transport {
	d := &dialer{Network: n}
	return &http.Transport{
		DialContext:            d.dial,
		Proxy:                  d.chooseProxy,
		MaxResponseHeaderBytes: maxResponseHeader,
		TLSClientConfig:        &tls.Config{RootCAs: n.Roots},
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		TLSHandshakeTimeout:    connectTimeout,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        time.Minute,
	}
}

// Dial opens a raw connection, under the same rules for addresses. It uses no proxy.
func (n Network) Dial(ctx context.Context, address string) (net.Conn, error) {
	return (&dialer{Network: n}).dial(ctx, "tcp", address)
}

// Explain turns a failed connection into a fault that names the next step.
func Explain(origin string, err error) *fault.Error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code == fault.DestinationDenied {
		return fault.New(fault.DestinationDenied, "%s was not contacted: %s", origin, refusal.Message).Next("%s", refusal.Hint)
	} else if ok {
		return fault.New(refusal.Code, "cannot sign in to %s: %s", origin, refusal.Message).Next("%s", refusal.Hint)
	}
	failure := fault.New(fault.Unreachable, "cannot reach %s: %v", origin, err)
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Unreachable, "the certificate of %s is not trusted: %v", origin, invalid.Err).
			Next("Nothing was sent. If a private CA issued it, or the server leaves out its issuer's certificate, name that CA's file with --ca.")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return failure.Next("It does not speak TLS on that port; admit it as http://.")
	}
	if hint := explainTLS(err); hint != "" {
		return failure.Next("%s", hint)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failure.Next("Check the spelling of its name, and this machine's DNS.")
	}
	return failure.Next("Check that it is running and that its address and port are right, then try again.")
}
