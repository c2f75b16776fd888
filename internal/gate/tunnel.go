package gate

import (
	"bufio"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

func newServer(handler http.Handler) *http.Server {
	// There are no time-outs: the browser keeps idle connections, and resends on one that closes under it.
	return &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
}

// tunnel accepts any CONNECT and connects to nothing. The requests inside are
// judged one by one, by the address that each names.
func (g *Gate) tunnel(w http.ResponseWriter, host string) {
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
		conn = tls.Server(conn, g.identity.configFor(host))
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
