package cli

import (
	"crypto/x509"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"time"

	"golang.org/x/net/http/httpproxy"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
)

func (o *options) network() (upstream.Network, error) {
	n := upstream.Network{Proxy: httpproxy.FromEnvironment().ProxyFunc()}
	for _, text := range o.dns {
		server, err := netip.ParseAddrPort(text)
		if ip, bare := wire.LiteralAddress(text); bare {
			server, err = netip.AddrPortFrom(ip, 53), nil
		}
		if err != nil || server.Port() == 0 {
			return n, fault.New(fault.InvalidInput, "--dns %q is not an IP address", fault.Clip(text, 100)).Next("Give one such as 10.0.0.53 or 10.0.0.53:5353.")
		}
		n.DNS = append(n.DNS, server)
	}
	if o.proxy != "" {
		proxy, err := url.Parse(o.proxy)
		if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
			return n, fault.New(fault.InvalidInput, "--proxy is not an http, https or socks5 URL").Next("Give one such as http://proxy.example.com:3128.")
		}
		n.Proxy = func(*url.URL) (*url.URL, error) { return proxy, nil }
	}
	if o.ca == "" {
		return n, nil
	}
	if n.Roots, _ = x509.SystemCertPool(); n.Roots == nil {
		n.Roots = x509.NewCertPool()
	}
	if pem, err := os.ReadFile(o.ca); err != nil || !n.Roots.AppendCertsFromPEM(pem) {
		return n, fault.New(fault.InvalidInput, "cannot read a certificate from %s", o.ca).Next("Give --ca a readable file in PEM format.")
	}
	return n, nil
}

// operatorsClient reaches a service that the operator chose, so private addresses too.
func operatorsClient(network upstream.Network) *http.Client {
	anywhere := []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	return &http.Client{
		Transport: network.Admitting(anywhere).NewTransport(), Timeout: 10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
