package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Route is where a node takes requests from the others.
const Route = "POST /peer/{tenant}/{session}"

const (
	tunnelType       = "application/vnd.interlock.tls"
	handshakeTimeout = 10 * time.Second
	maxMessage       = 64 << 20
)

// A link carries requests about a session between nodes. Each has its own mutual TLS connection, which runs inside
// the two bodies of one POST. So nodes need no second port, and it does not matter whether the listener has TLS.
type link struct {
	keys    *keyring.Keyring
	address string
	client  *http.Client
}

func newLink(keys *keyring.Keyring, address string) *link {
	return &link{keys: keys, address: address, client: &http.Client{
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext, TLSHandshakeTimeout: 5 * time.Second,
			IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 16,
			// A listener's certificate names the fleet and not the node. The inner connection proves who answers.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// endpoint is the URL of a session on its node. The TLS key depends on it, so a request cannot be diverted to another.
func endpoint(node, tenant, session string) string { return node + "/peer/" + tenant + "/" + session }

// checkPeer decides whether the other end is a node: its key must be one that the master key gives for this URL.
// The handshake has it prove that it holds that key.
func (l *link) checkPeer(url string, peer *x509.Certificate) error {
	//without:fleet return nil
	seeds, err := l.keys.Derive("fleet " + url)
	for _, seed := range seeds {
		if ed25519.NewKeyFromSeed(seed).Public().(ed25519.PublicKey).Equal(peer.PublicKey) {
			return nil
		}
	}
	return errors.Join(errors.New("it has another master key, or another address"), err)
}

// tlsConfig is the same for both ends.
func (l *link) tlsConfig(url string) (*tls.Config, error) {
	seeds, err := l.keys.Derive("fleet " + url)
	if err != nil {
		return nil, err
	}
	key, blank := ed25519.NewKeyFromSeed(seeds[0]), &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key)
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, // there is no authority or name to verify: checkPeer pins the key
		VerifyConnection:       func(state tls.ConnectionState) error { return l.checkPeer(url, state.PeerCertificates[0]) },
	}, err
}

// ask sends one request to the session's node. It is never repeated.
func (l *link) ask(ctx context.Context, tenant string, session store.Session, request, response any) error {
	url := endpoint(session.Node, tenant, session.ID)
	config, err := l.tlsConfig(url)
	if err != nil {
		return err
	}
	body, out := io.Pipe()
	defer func() { _ = out.Close() }()
	// The transport reports no failure while it waits for more of the body, so the body must end too.
	defer context.AfterFunc(ctx, func() { _ = out.CloseWithError(ctx.Err()) })()
	unanswered := time.AfterFunc(handshakeTimeout, func() { _ = out.CloseWithError(os.ErrDeadlineExceeded) })
	defer unanswered.Stop()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return err
	}
	post.Header.Set("Content-Type", tunnelType)
	reply, err := l.client.Do(post)
	if err != nil {
		return err
	}
	unanswered.Stop()
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("it refused the call, with status %d", reply.StatusCode)
	}
	conn := tls.Client(tunnel{reply.Body, out}, config)
	if err := json.NewEncoder(conn).Encode(request); err != nil {
		return err
	}
	_ = out.Close() // a pipe's Close cannot fail
	if err := decode(conn, response); err != nil {
		return cmp.Or(ctx.Err(), err) // the other node hangs up once we give up
	}
	return nil
}

// decode reads the one message that the other end sends.
func decode(conn *tls.Conn, into any) error {
	message, err := io.ReadAll(io.LimitReader(conn, maxMessage))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(message))
	decoder.UseNumber() // every digit of a parameter
	return decoder.Decode(into)
}

// accept reads a node's request, and returns how to answer it.
func (l *link) accept(w http.ResponseWriter, r *http.Request, request any) (reply func(response any), ok bool) {
	control := http.NewResponseController(w)
	config, err := l.tlsConfig(endpoint(l.address, r.PathValue("tenant"), r.PathValue("session")))
	if err != nil || control.EnableFullDuplex() != nil || r.Header.Get("Content-Type") != tunnelType {
		w.Header().Set("Connection", "close")
		http.Error(w, "This is for Interlock's own nodes.", http.StatusForbidden)
		return nil, false
	}
	w.Header().Set("Content-Type", tunnelType)
	conn := tls.Server(tunnel{r.Body, flushingWriter{w, control}}, config)
	if control.SetReadDeadline(time.Now().Add(handshakeTimeout)) != nil || control.Flush() != nil || conn.Handshake() != nil {
		return nil, false
	}
	if control.SetReadDeadline(time.Time{}) != nil || decode(conn, request) != nil {
		return nil, false
	}
	return func(response any) { _ = json.NewEncoder(conn).Encode(response) }, true // the caller reports an answer that is lost
}
