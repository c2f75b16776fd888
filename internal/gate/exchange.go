package gate

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/gate/upstream"
)

// connect opens a connection outside the pool. An http.Transport resends some
// writes by itself; a ClientConn never does.
func (g *Gate) connect(ctx context.Context, u wire.URL) (*http.ClientConn, error) {
	conn, err := g.transport.NewClientConn(ctx, u.Scheme, u.Address())
	if err != nil {
		return nil, upstream.Explain(u.Origin(), err)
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
	body, err := decoded(response)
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
	for _, scrubber := range scrubbers {
		scrubber.Header(header)
		body = scrubber.Reader(body)
		if !scrubber.Idle() {
			header.Del("Content-Length")
		}
	}
	if login := g.config.Target.Login; login != nil && login.Basic != nil {
		header.Del("WWW-Authenticate") // or the browser would ask for a password, in place of showing the refusal
	}
	for _, name := range []string{"Alt-Svc", "Connection", "Keep-Alive", "Proxy-Authenticate", "Trailer", "Upgrade"} {
		header.Del(name)
	}
	return answer{status: response.StatusCode, header: header, body: body, source: response.Body}
}

// explain scrubs the error of a failed exchange, which may quote what the server sent.
func (g *Gate) explain(r wire.Request, err error) *fault.Error {
	return upstream.Explain(r.URL.Origin(), err).Scrubbed(g.config.Broker.Redact)
}

func decoded(response *http.Response) (io.Reader, error) {
	encoding := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ","))
	if encoding == "" || encoding == "identity" {
		return response.Body, nil
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	var body io.Reader
	var err error
	switch encoding {
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(response.Body)
	case "deflate":
		body, err = zlib.NewReader(response.Body)
	case "br":
		body = brotli.NewReader(response.Body)
	default:
		err = errors.New("it has a content encoding that was not asked for")
	}
	if response.Body == http.NoBody || errors.Is(err, io.EOF) {
		return http.NoBody, nil
	}
	return body, err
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
