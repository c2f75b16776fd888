package upstream

import (
	"crypto/md5"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/icholy/digest"

	"interlock/internal/change/wire"
)

func request(t *testing.T, method, address string) wire.Request {
	u, err := wire.ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	return wire.Request{Method: method, URL: u, Header: http.Header{}}
}

func statusOf(t *testing.T, via http.RoundTripper, r wire.Request) (int, error) {
	response, err := via.RoundTrip(Network{}.Request(t.Context(), r))
	if err != nil {
		return 0, err
	}
	discard(response)
	return response.StatusCode, nil
}

func TestWeakTLSOnlyWhereAskedFor(t *testing.T) {
	only := func(suite uint16) *tls.Config {
		return &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{suite}}
	}
	for name, config := range map[string]*tls.Config{
		"RSA key exchange, as in Chromium": only(tls.TLS_RSA_WITH_AES_128_GCM_SHA256),
		"weak 3DES":                        only(tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA),
		"weak TLS 1.1":                     {MinVersion: tls.VersionTLS11, MaxVersion: tls.VersionTLS11},
	} {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.TLS, server.Config.ErrorLog = config, log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		n := Network{Roots: x509.NewCertPool()}
		n.Roots.AddCert(server.Certificate())
		for _, weak := range []bool{false, true} {
			_, err := statusOf(t, n.NewClient(Access{WeakTLS: weak}), request(t, "GET", server.URL))
			if refused := strings.HasPrefix(name, "weak") && !weak; refused != (err != nil) || refused && !strings.Contains(Explain("", err).Hint, "weak: true") {
				t.Errorf("%s with weak %v: %v", name, weak, err)
			}
		}
	}
}

// Each folder is a realm, in IIS's kind of Digest, and each nonce is good for one request.
func TestAWriteIsSignedByAReadInItsRealm(t *testing.T) {
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		realm, nonce := strings.Split(r.URL.Path, "/")[1], fmt.Sprint(len(got))
		got = append(got, r.Method+" "+r.RequestURI)
		c, err := digest.ParseCredentials(r.Header.Get("Authorization"))
		if err != nil || c.Response != hash(hash(hash("robot", realm, "pw"), nonce, c.Cnonce), nonce, "00000001", c.Cnonce, "auth", hash(r.Method, r.RequestURI)) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Digest realm=%q, qop="auth-int, auth", algorithm=MD5-sess, nonce="%d"`, realm, len(got)))
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	client := Network{}.NewClient(Access{Account: func(string) Account { return Account{Digest, "robot", "pw"} }})
	defer client.Close()
	for _, path := range []string{"/hr/", "/sales/list?page=2", "/stock/"} {
		if status, err := statusOf(t, client, request(t, "GET", server.URL+path)); status != http.StatusOK {
			t.Fatal(path, status, err)
		}
	}
	write := request(t, "GET", server.URL+"/sales/orders/5/delete")
	conn, err := client.Connect(t.Context(), write)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	if status, err := statusOf(t, conn, write); status != http.StatusOK || !slices.Equal(got[6:], []string{"GET /sales/list?page=2", "GET /sales/orders/5/delete"}) {
		t.Errorf("got %d, %v, after %q", status, err, got)
	}
}

func TestSchemes(t *testing.T) {
	for header, want := range map[string]string{
		`Negotiate, NTLM`: "negotiate ntlm", `Digest realm="a, NTLM", qop="auth", Basic realm=b`: "digest basic", `HOBA challenge="x", max-age = 10`: "hoba",
	} {
		if got := Schemes(&http.Response{StatusCode: 401, Header: http.Header{"Www-Authenticate": {header}}}); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", header, got)
		}
	}
}
