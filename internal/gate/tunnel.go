package gate

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

// An identity is the session's TLS key. The browser trusts that key for every
// host, and no CA is installed anywhere.
type identity struct {
	config *tls.Config
	pin    string
}

func newIdentity() (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Interlock gate"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(48 * time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	sum := sha256.Sum256(public)
	return &identity{pin: base64.StdEncoding.EncodeToString(sum[:]), config: &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		NextProtos:   []string{"h2", "http/1.1"}, // with h2, held writes do not use up connections
	}}, err
}

// Pin returns the base64 SHA-256 of the public key that the gate presents.
func (g *Gate) Pin() string { return g.identity.pin }

func newServer(handler http.Handler) *http.Server {
	// There are no time-outs: the browser keeps idle connections, and resends on one that closes under it.
	return &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
}

// tunnel accepts any CONNECT and connects to nothing. The requests inside are
// judged one by one, by the address that each names.
func (g *Gate) tunnel(w http.ResponseWriter) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	first, err := buffered.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	conn = &peekedConn{Conn: conn, reader: bufio.NewReader(io.MultiReader(io.LimitReader(buffered, int64(len(early))), conn))}
	const tlsHandshake = 0x16
	if first[0] == tlsHandshake { // ws:// is tunnelled as plain text
		conn = tls.Server(conn, g.identity.config)
	}
	g.tunnels.offer(conn)
}

type peekedConn struct {
	net.Conn
	reader io.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// A tunnelListener feeds the insides of tunnels back to the gate's server.
type tunnelListener struct {
	conns  chan net.Conn
	closed chan struct{}
	close  func()
}

func newTunnelListener() *tunnelListener {
	l := &tunnelListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *tunnelListener) offer(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.closed:
		_ = conn.Close()
	}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error {
	l.close()
	return nil
}

func (l *tunnelListener) Addr() net.Addr { return &net.UnixAddr{Name: "tunnel"} }
