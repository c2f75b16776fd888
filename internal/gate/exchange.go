package gate

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/gate/upstream"
)

// clientFor keeps the target's certificate, account and weak TLS from every other origin.
func (g *Gate) clientFor(u wire.URL) *upstream.Client {
	if g.config.Target.Lists(u) {
		return g.own
	}
	return g.others
}

// connect opens a connection for one request that must not be repeated.
func (g *Gate) connect(ctx context.Context, r wire.Request) (*upstream.Conn, error) {
	conn, err := g.clientFor(r.URL).Connect(ctx, r)
	if err != nil {
		return nil, g.explain(r, err)
	}
	return conn, nil
}

// An answer is a response with no secret left in it, or the reason that there is none.
type answer struct {
	status int
	header http.Header
	body   io.Reader
	source io.Closer
	err    error
}

// redirect returns where the answer sends the browser, if anywhere.
func (a answer) redirect(from wire.URL) (wire.URL, bool) {
	location := a.header.Get("Location")
	if a.status/100 != 3 || location == "" {
		return wire.URL{}, false
	}
	to, err := wire.Locate(from.String(), location)
	return to, err == nil
}

// exchange is the one place where real secrets meet the network.
func (g *Gate) exchange(ctx context.Context, via http.RoundTripper, from request) answer {
	r, err := g.config.Broker.Restore(from.Request, from.cookies)
	if err != nil {
		return answer{err: err}
	}
	r.Header.Set("Accept-Encoding", "gzip, br") // a secret can be scrubbed only in an encoding that we read
	if r.IsSafeMethod() && strings.Contains(strings.ToLower(r.Header.Get("Range")), "bytes") {
		if g.config.Broker.Scrubber().Idle() && from.target.Login == nil {
			r.Header.Set("Accept-Encoding", "identity") // part of a compressed body cannot be read
		} else { // or the page could read a secret a few bytes at a time
			r.Header.Del("Range")
		}
	}
	response, err := via.RoundTrip(g.config.Network.Request(ctx, r))
	if err != nil {
		return answer{err: g.explain(r, err)}
	}
	body, err := upstream.Decoded(response)
	body = g.bounded(r, response.Header, body)
	if err == nil && from.target.Admits(r.URL) {
		body, err = g.config.Broker.AliasTokens(r.URL, response.Header, body)
	}
	if err != nil {
		_ = response.Body.Close()
		return answer{err: fault.New(fault.Unreachable, "cannot read the answer of %s: %v", r.URL.Origin(), g.config.Broker.Scrubber().String(err.Error()))}
	}
	header := response.Header
	if !from.target.Admits(r.URL) && !g.config.Target.TakeOver.Lists(r.URL) {
		header.Del("Set-Cookie")
	}
	g.config.Broker.AliasCookies(r.URL, header)
	scrubbers := []*broker.Scrubber{g.config.Broker.Scrubber()}
	if !r.IsAsset() && !strings.Contains(header.Get("Content-Type"), "javascript") {
		scrubbers = append(scrubbers, g.config.Broker.CodeScrubber())
	}
	if proof := upstream.Proof(response); proof != "" && g.config.Broker.Account(r.URL.Origin()).Scheme != "" {
		scrubbers = append(scrubbers, broker.ScrubberOf(proof))
	}
	for _, scrubber := range scrubbers {
		scrubber.Header(header)
		body = scrubber.Reader(body)
		if !scrubber.Idle() {
			header.Del("Content-Length")
		}
	}
	g.explainChallenge(from, response)
	for _, name := range []string{"Alt-Svc", "Connection", "Keep-Alive", "Proxy-Authenticate", "Trailer", "Upgrade"} {
		header.Del(name)
	}
	return answer{status: response.StatusCode, header: header, body: body, source: response.Body}
}

// explain scrubs the error of a failed exchange, which may quote what the server sent.
func (g *Gate) explain(r wire.Request, err error) *fault.Error {
	return upstream.Explain(r.URL.Origin(), err).Scrubbed(g.config.Broker.Redact)
}

func isEventStream(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/event-stream")
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// relay streams the answer to the browser.
func (a answer) relay(w http.ResponseWriter) {
	if a.err != nil {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusBadGateway)
		_, _ = fmt.Fprintf(w, "Interlock got no answer: %v\n", a.err)
		return
	}
	defer func() { _ = a.source.Close() }()
	maps.Copy(w.Header(), a.header)
	if _, typed := a.header["Content-Type"]; !typed {
		w.Header()["Content-Type"] = nil // or net/http would guess one
	}
	w.WriteHeader(a.status)
	flusher := http.NewResponseController(w)
	if isEventStream(a.header) {
		_ = flusher.Flush()
	}
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := a.body.Read(buffer[:])
		if _, writeErr := w.Write(buffer[:n]); err == io.EOF || writeErr != nil {
			return
		}
		_ = flusher.Flush()
		if err != nil {
			panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
		}
	}
}

// skipUnseen saves the browser from drawing a page that no one will look at. The
// target serves it whole, as it would have, and its cookies are kept.
func (g *Gate) skipUnseen(r wire.Request, a answer) answer {
	g.mu.Lock()
	unseen := g.activity.cause.Unseen && len(g.sent) > 0
	g.mu.Unlock()
	if unseen && r.IsNavigation() && a.status == http.StatusOK {
		_, _ = io.Copy(io.Discard, io.LimitReader(a.body, wire.MaxBody))
		a.status, a.header, a.body = http.StatusNoContent, http.Header{"Set-Cookie": a.header["Set-Cookie"]}, http.NoBody
	}
	return a
}
