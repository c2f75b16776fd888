package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// issueCertificate puts a new certificate for 127.0.0.1 in dir, and returns a visitor who trusts no other.
func issueCertificate(t *testing.T, dir string) visitor {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	write(t, filepath.Join(dir, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	write(t, filepath.Join(dir, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})))
	v, roots := newVisitor(), x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))
	v.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	return v
}

func TestTLSOnTheListener(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	v, cert := issueCertificate(t, dir), filepath.Join(dir, "cert.pem")
	n := start(t, setup{flags: []string{"--allow", s.URL, "--tls-cert", cert, "--tls-key", filepath.Join(dir, "key.pem")}})
	v.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		wantText(t, r.Response.Header.Get("Set-Cookie"), "Secure")
		return nil
	}
	wantText(t, v.wants(t, 200, n.cli("console")), "Sign out")
	v.wants(t, 400, strings.Replace(n.url, "https", "http", 1)+"/healthz")

	// A node without TLS passes calls to one with.
	session, plain := n.navigate("/").Session, n.beside(setup{})
	elsewhere := newVisitor()
	elsewhere.wants(t, 200, plain.url+"/console/signin", "key="+n.key("admin"))
	wantText(t, elsewhere.wants(t, 200, plain.sessionPage(session)+"/take-over", ""), "You have the controls")

	renewed := issueCertificate(t, dir)
	eventually(t, "the new certificate is served", func() bool {
		response, err := renewed.Get(n.url + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	wantText(t, n.failsToServe("--tls-cert", cert), "--tls-key")
	wantText(t, n.failsToServe("--advertise", "http://somewhere"), "host and port")
}
