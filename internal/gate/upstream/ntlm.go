package upstream

import (
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/go-ntlmssp"

	"interlock/internal/fault"
)

const maxIdleNTLM = 8

// NTLM signs in a connection, not a request. So each transport of an ntlmPool has one connection, and one user at a time.
type ntlmPool struct {
	mu     sync.Mutex
	idle   []*http.Transport
	closed bool
	// scheme is the name under which the server takes NTLM.
	scheme string
}

func (p *ntlmPool) take(like *http.Transport) *http.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		t := p.idle[last]
		p.idle = p.idle[:last]
		return t
	}
	t := like.Clone()
	t.MaxConnsPerHost = 1
	return t
}

func (p *ntlmPool) put(t *http.Transport) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == maxIdleNTLM {
		t.CloseIdleConnections()
		return
	}
	p.idle = append(p.idle, t)
}

func (p *ntlmPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.idle {
		t.CloseIdleConnections()
	}
	p.idle, p.closed = nil, true
}

// A pooledBody gives its transport back when it is closed.
type pooledBody struct {
	io.ReadCloser
	release func()
}

func (b pooledBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (c *Client) readWithNTLM(r *http.Request, account Account) (response *http.Response, err error) {
	t := c.ntlm.take(c.http1)
	defer func() {
		if release := sync.OnceFunc(func() { c.ntlm.put(t) }); err != nil || response.StatusCode == http.StatusSwitchingProtocols {
			release() // the connection has left it
		} else {
			response.Body = pooledBody{response.Body, release}
		}
	}()
	if response, err = t.RoundTrip(r); err != nil {
		return nil, err
	}
	scheme := "NTLM"
	if offered := Schemes(response); !slices.Contains(offered, NTLM) {
		if scheme = "Negotiate"; !slices.Contains(offered, "negotiate") {
			return response, nil
		}
	}
	discard(response)
	c.ntlm.mu.Lock()
	c.ntlm.scheme = scheme
	c.ntlm.mu.Unlock()
	c.challenged.note(r)
	authorization, err := shakeHands(t, r, scheme, account)
	if err != nil {
		return nil, err
	}
	return t.RoundTrip(again(r, authorization))
}

// prepareNTLM makes all of the handshake but its last message, which goes with the write.
func (c *Client) prepareNTLM(conn http.RoundTripper, probe *http.Request, account Account) (func(*http.Request) (string, error), error) {
	c.ntlm.mu.Lock()
	scheme := c.ntlm.scheme
	c.ntlm.mu.Unlock()
	authorization, err := shakeHands(conn, probe, scheme, account)
	return func(*http.Request) (string, error) { return authorization, nil }, err
}

// shakeHands gets a challenge with a read, and returns the answer that the connection's next request must carry.
func shakeHands(conn http.RoundTripper, read *http.Request, scheme string, account Account) (string, error) {
	header := func(message []byte) string { return scheme + " " + base64.StdEncoding.EncodeToString(message) }
	hello, err := ntlmssp.NewNegotiateMessage("", "")
	if err != nil {
		return "", err
	}
	response, err := conn.RoundTrip(again(read, header(hello)))
	if err != nil {
		return "", err
	}
	discard(response)
	challenge := ntlmChallenge(response)
	switch {
	case challenge == nil && scheme == "Negotiate" && response.StatusCode == http.StatusUnauthorized:
		return "", fault.New(fault.LoginFailed, "it asks for Negotiate and does not take NTLM there, and Interlock has no Kerberos").
			Next("Have its admin allow NTLM, Digest, a client certificate or a login form for this account.")
	case challenge == nil:
		return "", noChallenge(response)
	case response.Close:
		return "", fault.New(fault.LoginFailed, "it closed the connection in the middle of NTLM's handshake").Next("Have it, and any proxy before it, keep connections alive.")
	}
	answer, err := ntlmssp.NewAuthenticateMessage(challenge, account.User, account.Password, nil)
	if err != nil {
		return "", fault.New(fault.LoginFailed, "its NTLM challenge cannot be answered: %v", err).Next("Have it offer NTLMv2.")
	}
	return header(answer), nil
}

func ntlmChallenge(response *http.Response) []byte {
	for part := range strings.SplitSeq(strings.Join(response.Header.Values("WWW-Authenticate"), ","), ",") {
		_, token, _ := strings.Cut(strings.TrimSpace(part), " ")
		if message, err := base64.StdEncoding.DecodeString(token); err == nil && strings.HasPrefix(string(message), "NTLMSSP\x00") {
			return message
		}
	}
	return nil
}
