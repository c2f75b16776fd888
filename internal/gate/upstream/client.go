package upstream

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"interlock/internal/change/wire"
)

// maxDiscarded bounds a body that is read only to keep its connection.
const maxDiscarded = 1 << 20

// Access is what a target adds to its connections. The functions may be nil, and are asked each time.
type Access struct {
	WeakTLS bool
	// Certificate returns the client certificate, or nil.
	Certificate func() *tls.Certificate
	// Account returns the account for an origin, or the zero value.
	Account func(origin string) Account
	// HTTP1 rules out HTTP/2, which can carry neither NTLM nor a renegotiation.
	HTTP1 bool
}

// The schemes that need a handshake.
const (
	Digest = "digest"
	NTLM   = "ntlm"
)

// An Account answers a server's challenges in one scheme.
type Account struct{ Scheme, User, Password string }

// A Client makes one session's requests. As a RoundTripper it is for reads only, since it may repeat a request.
type Client struct {
	access       Access
	usual, http1 *http.Transport
	needsHTTP1   atomic.Bool
	challenged   challenged
	digest       digestState
	ntlm         ntlmPool
}

// NewClient returns a client that shares no connection with any other.
func (n Network) NewClient(access Access) *Client {
	c := &Client{access: access, usual: n.NewTransport(), http1: n.NewTransport()}
	access.applyTo(c.usual.TLSClientConfig)
	access.applyTo(c.http1.TLSClientConfig)
	c.http1.Protocols = new(http.Protocols)
	c.http1.Protocols.SetHTTP1(true)
	c.needsHTTP1.Store(access.HTTP1)
	return c
}

// Close closes the connections that are idle.
func (c *Client) Close() {
	c.usual.CloseIdleConnections()
	c.http1.CloseIdleConnections()
	c.ntlm.close()
}

func (c *Client) transport() *http.Transport {
	if c.needsHTTP1.Load() {
		return c.http1
	}
	return c.usual
}

func (c *Client) accountFor(origin string) Account {
	if c.access.Account == nil {
		return Account{}
	}
	return c.access.Account(origin)
}

// RoundTrip sends a read, and repeats it if the server asks for a handshake or for HTTP/1.1.
func (c *Client) RoundTrip(r *http.Request) (*http.Response, error) {
	switch account := c.accountFor(r.URL.Scheme + "://" + r.URL.Host); account.Scheme {
	case Digest:
		return c.readWithDigest(r, account)
	case NTLM:
		return c.readWithNTLM(r, account)
	}
	return c.read(r)
}

func (c *Client) read(r *http.Request) (*http.Response, error) {
	response, err := c.transport().RoundTrip(r)
	if err != nil && strings.Contains(err.Error(), "HTTP_1_1_REQUIRED") { // net/http does not export its HTTP/2 errors
		c.needsHTTP1.Store(true)
		return c.http1.RoundTrip(again(r, r.Header.Get("Authorization")))
	}
	return response, err
}

// again returns a copy of a read, with this authorization if there is one.
func again(r *http.Request, authorization string) *http.Request {
	r = r.Clone(r.Context())
	if authorization != "" {
		r.Header.Set("Authorization", authorization)
	}
	if body, isOurs := r.Body.(*requestBody); isOurs {
		r.Body = newRequestBody(body.data)
	}
	return r
}

func discard(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, maxDiscarded)
	_ = response.Body.Close()
}

// A Conn carries one request, and never repeats it. An http.Transport resends some writes by itself; a ClientConn does not.
type Conn struct {
	conn *http.ClientConn
	// authorize, if not nil, returns the last step of the handshake.
	authorize func(*http.Request) (string, error)
}

// Connect opens a connection outside the pool. Any handshake is made now, with a read, so that the write need not be sent twice.
func (c *Client) Connect(ctx context.Context, write wire.Request) (conn *Conn, err error) {
	conn = &Conn{}
	account, probe := c.accountFor(write.URL.Origin()), c.challenged.probeFor(ctx, write)
	if write.Header.Get("Authorization") != "" { // the page's own, which is part of what was approved
		account = Account{}
	}
	if account.Scheme == Digest {
		if conn.authorize, err = c.prepareDigest(probe, account); err != nil {
			return nil, err
		}
	}
	if conn.conn, err = c.transport().NewClientConn(ctx, write.URL.Scheme, write.URL.Address()); err != nil {
		return nil, err
	}
	if account.Scheme == NTLM && probe != nil {
		if conn.authorize, err = c.prepareNTLM(conn.conn, probe, account); err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	return conn, nil
}

// RoundTrip sends the request once.
func (c *Conn) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.authorize != nil {
		authorization, err := c.authorize(r)
		if err != nil {
			return nil, err
		}
		r = again(r, authorization)
	}
	return c.conn.RoundTrip(r)
}

// Close interrupts the request, if it is under way.
func (c *Conn) Close() error { return c.conn.Close() }
