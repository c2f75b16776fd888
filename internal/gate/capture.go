package gate

import (
	"io"
	"net/http"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/wire"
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

// capture reads a request whole. Its cookies are kept apart, so that they reach no field, digest or record.
func capture(incoming *http.Request) (r wire.Request, cookies []string, err error) {
	r = wire.Request{Method: strings.ToUpper(incoming.Method), Header: incoming.Header.Clone()}
	if r.URL, err = wire.ParseURL(addressOf(incoming)); err != nil {
		return r, nil, fault.New(fault.DestinationDenied, "a request was refused: %v", err)
	}
	for _, name := range hopByHop {
		r.Header.Del(name)
	}
	if r.Body, err = io.ReadAll(io.LimitReader(incoming.Body, wire.MaxBody+1)); err != nil {
		return r, nil, fault.New(fault.InvalidAction, "the page broke off a request to %s", r.URL.Origin())
	}
	if err := r.CheckLimits(); err != nil {
		return r, nil, fault.New(fault.LimitReached, "a request to %s was refused: %v", r.URL.Origin(), err).
			Next("Nothing was sent. Send less at a time.")
	}
	if r.IsSafeMethod() { // no browser gives these a body, and no rule would read it
		r.Body = nil
	}
	return r, incoming.Header["Cookie"], nil
}
