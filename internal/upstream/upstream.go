// Package upstream makes Interlock's own connections to targets, for the gate
// and for readbacks, and explains why one failed.
package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"interlock/internal/fault"
)

const connectTimeout = 10 * time.Second

// NewTransport returns a transport that verifies certificates, shares no
// connection with any other, and leaves bodies as they come.
func NewTransport() *http.Transport {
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
			Next("Nothing was sent. If a private CA issued it, name that CA's file in SSL_CERT_FILE.")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return failure.Next("It does not speak TLS on that port; admit it as http://.")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failure.Next("Check the spelling of its name, and this machine's DNS.")
	}
	return failure.Next("Check that it is running and that its address and port are right, then try again.")
}
