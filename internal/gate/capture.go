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

// capture reads a request whole. Its cookies are kept apart, so that they reach no field, digest or record.
func capture(incoming *http.Request) (r wire.Request, cookies []string, err error) {
	r = wire.Request{Method: strings.ToUpper(incoming.Method), Header: incoming.Header.Clone()}
	address := incoming.RequestURI
	if strings.HasPrefix(address, "/") {
		address = "://" + incoming.Host + address
		if incoming.TLS != nil {
			address = "s" + address
		}
		address = "http" + address
	}
	if r.URL, err = wire.ParseURL(address); err != nil {
		return r, nil, fault.New(fault.DestinationDenied, "a request was refused: %v", err)
	}
	for _, name := range hopByHop {
		r.Header.Del(name)
	}
	if r.Body, err = io.ReadAll(io.LimitReader(incoming.Body, wire.MaxBody+1)); err != nil {
		return r, nil, fault.New(fault.InvalidAction, "the page broke off a request to %s", r.URL.Origin())
	}
	if len(r.Body) > wire.MaxBody {
		return r, nil, fault.New(fault.LimitReached, "a request to %s is larger than %d MiB", r.URL.Origin(), wire.MaxBody>>20).
			Next("Nothing was sent. Send less at a time.")
	}
	if r.IsSafeMethod() { // no browser gives these a body, and no rule would read it
		r.Body = nil
	}
	return r, incoming.Header["Cookie"], nil
}
