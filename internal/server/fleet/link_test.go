package fleet

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func newKeys(t *testing.T) *keyring.Keyring {
	place := storetest.Place{Dir: t.TempDir()}
	keys, err := keyring.Open(t.Context(), filepath.Join(place.Dir, "master.key"), place.Open(t))
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

// A testNode answers each request that it accepts, and keeps it.
type testNode struct {
	*httptest.Server
	link     *link
	accepted chan string
}

func newTestNode(t *testing.T, keys *keyring.Keyring, start func(http.Handler) *httptest.Server) *testNode {
	n, mux := &testNode{accepted: make(chan string, 10)}, http.NewServeMux()
	n.Server = start(mux)
	n.link = newLink(keys, n.URL)
	t.Cleanup(n.Close)
	mux.HandleFunc(Route, func(w http.ResponseWriter, r *http.Request) {
		var request string
		if reply, ok := n.link.accept(w, r, &request); ok {
			if n.accepted <- request; request == "wait" {
				<-r.Context().Done()
				return // an answer now could still reach the caller
			}
			reply("secret answer")
		}
	})
	return n
}

func (n *testNode) session() store.Session { return store.Session{ID: "s_1", Node: n.URL} }

type wire func(*http.Request) (*http.Response, error)

func (w wire) RoundTrip(r *http.Request) (*http.Response, error) { return w(r) }

func TestARequestIsSecretAndRunsOnceWhereItWasSent(t *testing.T) {
	keys := newKeys(t)
	owner, other, sender := newTestNode(t, keys, httptest.NewServer), newTestNode(t, keys, httptest.NewServer), newLink(keys, "http://sender")
	network := sender.client.Transport
	ask := func(via wire) (answer string, err error) {
		sender.client.Transport = via
		err = sender.ask(t.Context(), "a", owner.session(), "secret request", &answer)
		return answer, err
	}

	for _, url := range []string{other.URL + "/peer/a/s_1", owner.URL + "/peer/a/s_2", owner.URL + "/peer/b/s_1"} {
		if _, err := ask(func(r *http.Request) (*http.Response, error) {
			r.URL, _ = r.URL.Parse(url)
			return network.RoundTrip(r)
		}); err == nil {
			t.Errorf("a request was diverted to %s", url)
		}
	}

	var sent, received bytes.Buffer
	answer, err := ask(func(r *http.Request) (*http.Response, error) {
		r.Body = io.NopCloser(io.TeeReader(r.Body, &sent))
		reply, err := network.RoundTrip(r)
		if err == nil {
			reply.Body = io.NopCloser(io.TeeReader(reply.Body, &received))
		}
		return reply, err
	})
	if err != nil || answer != "secret answer" || <-owner.accepted != "secret request" {
		t.Fatalf("got %q and %v", answer, err)
	}
	if strings.Contains(sent.String()+received.String(), "secret") {
		t.Error("the wire can be read")
	}

	for _, body := range []string{sent.String(), sent.String() + "\x00", `"plain"`} {
		reply, err := http.Post(owner.URL+"/peer/a/s_1", tunnelType, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, reply.Body) // it ends when the handler has
		_ = reply.Body.Close()
	}
	if _, err := ask(func(r *http.Request) (*http.Response, error) {
		go func() { _, _ = io.Copy(io.Discard, r.Body) }()
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(&received)}, nil
	}); err == nil {
		t.Error("an old answer was taken for a new one")
	}
	if extra := len(owner.accepted) + len(other.accepted); extra > 0 {
		t.Errorf("%d diverted or replayed requests were run", extra)
	}
}

func TestOnlyAHolderOfTheMasterKeyIsANode(t *testing.T) {
	node, stranger := newTestNode(t, newKeys(t), httptest.NewServer), newTestNode(t, newKeys(t), httptest.NewServer)
	// The stranger checks nothing, so only the node's own check can refuse.
	trusting := func(url string) *tls.Config {
		config, err := stranger.link.tlsConfig(url)
		if err != nil {
			t.Fatal(err)
		}
		config.VerifyConnection = nil
		return config
	}

	url := endpoint(node.URL, "a", "s_1")
	body, out := io.Pipe()
	reply, err := http.Post(url, tunnelType, body)
	if err != nil {
		t.Fatal(err)
	}
	conn := tls.Client(tunnel{reply.Body, out}, trusting(url))
	_, _ = conn.Write([]byte(`"from a stranger"`))
	_ = out.Close()
	answer, _ := io.ReadAll(conn)
	if _ = reply.Body.Close(); len(answer)+len(node.accepted) > 0 {
		t.Errorf("a stranger's request was run, and got %q", answer)
	}

	config, heard := trusting(url), make(chan []byte, 1)
	impostor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_, _ = control.EnableFullDuplex(), control.Flush()
		request, _ := io.ReadAll(tls.Server(tunnel{r.Body, flushingWriter{w, control}}, config))
		heard <- request
	}))
	defer impostor.Close()
	err = node.link.ask(t.Context(), "a", store.Session{ID: "s_1", Node: impostor.URL}, "secret request", new(string))
	if request := <-heard; err == nil || len(request) > 0 {
		t.Errorf("a stranger was sent %q: %v", request, err)
	}
}

func TestGivingUpEndsTheRequestOnBothNodes(t *testing.T) {
	keys := newKeys(t)
	owner := newTestNode(t, keys, httptest.NewTLSServer)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-owner.accepted; cancel() }()
	if err := newLink(keys, "http://sender").ask(ctx, "a", owner.session(), "wait", new(string)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	owner.Close() // waits for the handler
}
