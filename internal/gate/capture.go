package gate

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

var hopByHop = []string{
	"Connection", "Content-Length", "Cookie", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection",
	"Te", "Trailer", "Transfer-Encoding",
}

func addressOf(incoming *http.Request) string {
	switch {
	case !strings.HasPrefix(incoming.RequestURI, "/"):
		return incoming.RequestURI
	case incoming.TLS != nil:
		return "https://" + incoming.Host + incoming.RequestURI
	}
	return "http://" + incoming.Host + incoming.RequestURI
}

// A request is one that the browser made, and the policy that it is judged by.
type request struct {
	wire.Request
	change change.Change
	// kind is as kindOf gives it.
	kind string
	// cookies are kept apart, so that they reach no field, digest or record.
	cookies []string
	target  *policy.Target
	// These are as in policy.Situation.
	chosen, signInRedirect bool
}

// capture reads a request whole, within the session's budget.
func capture(incoming *http.Request, memory *reservation) (r request, err error) {
	r = request{Request: wire.Request{Method: strings.ToUpper(incoming.Method), Header: incoming.Header.Clone()}, cookies: incoming.Header["Cookie"]}
	if r.URL, err = wire.ParseURL(addressOf(incoming)); err != nil {
		return r, fault.New(fault.DestinationDenied, "a request was refused: %v", err)
	}
	for _, name := range hopByHop {
		r.Header.Del(name)
	}
	if r.Body, err = readBody(incoming, memory); err == nil {
		err = memory.growTo(r.Cost())
	}
	if err == nil {
		err = r.CheckLimits()
	}
	switch {
	case errors.Is(err, errBrokenOff):
		return r, fault.New(fault.InvalidAction, "the page broke off a request to %s", r.URL.Origin())
	case err != nil:
		_, _ = io.CopyN(io.Discard, incoming.Body, 4*wire.MaxBody) // Chromium sends it again if the connection breaks first
		return r, fault.New(fault.LimitReached, "a request to %s was refused: %v", r.URL.Origin(), err).Next("Nothing was sent. Send less at a time.")
	case r.IsSafeMethod(): // no browser gives these a body, and no rule would read it
		r.Body = nil
	}
	r.read()
	return r, nil
}

func (r *request) read() {
	r.change = r.Change()
	r.kind = kindOf(r.change)
}

var errBrokenOff = errors.New("broken off")

// readBody reserves memory before it reads. A body of unknown length may be of the largest size.
func readBody(incoming *http.Request, memory *reservation) ([]byte, error) {
	size := incoming.ContentLength
	switch {
	case size == 0:
		return nil, nil
	case size > wire.MaxBody:
		return nil, wire.ErrTooLarge
	case size < 0:
		size = wire.MaxBody
	}
	if err := memory.growTo(size); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, max(incoming.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(incoming.Body, wire.MaxBody+1)); err != nil {
		return nil, errBrokenOff
	}
	return body.Bytes(), nil
}
