package gate

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/change/wire"
	"interlock/internal/gate/broker"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

func TestOnlyTheTargetsOriginsGetItsCertificate(t *testing.T) {
	serve := func() *httptest.Server {
		s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Certificates", fmt.Sprint(len(r.TLS.PeerCertificates)))
		}))
		s.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		s.StartTLS()
		t.Cleanup(s.Close)
		return s
	}
	own, assets := serve(), serve()
	key, err := x509.MarshalPKCS8PrivateKey(own.TLS.Certificates[0].PrivateKey)
	check(t, err)
	asPEM := func(kind string, der []byte) string { // as Notepad saves it
		return "\ufeff" + strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", "\r\n")
	}
	t.Setenv("ROBOT", asPEM("CERTIFICATE", own.Certificate().Raw)+asPEM("PRIVATE KEY", key))
	p, err := policy.Allow("local", "", []string{own.URL}, []string{assets.URL})
	check(t, err)
	target, network := p.Targets["web"], upstream.Network{Roots: x509.NewCertPool()}
	network.Roots.AddCert(own.Certificate())
	secrets := broker.New(target)
	check(t, secrets.UseCertificate(t.Context(), policy.TLS{Certificate: "env:ROBOT"}))
	g, err := New(Config{Target: target, Broker: secrets, Network: network})
	check(t, err)
	defer g.Close()
	for address, want := range map[string]string{own.URL: "1", assets.URL: "0"} {
		u, err := wire.ParseURL(address)
		check(t, err)
		a := g.exchange(t.Context(), g.clientFor(u), request{Request: wire.Request{Method: "GET", URL: u, Header: http.Header{}}, target: target})
		if check(t, a.err); a.header.Get("Certificates") != want {
			t.Errorf("%s got %s certificates", address, a.header.Get("Certificates"))
		}
	}
}
