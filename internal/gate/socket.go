package gate

import (
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// bridge carries an admitted WebSocket message by message, so that secrets are scrubbed here too.
func (g *Gate) bridge(ctx context.Context, w http.ResponseWriter, incoming *http.Request, r wire.Request, cookies []string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	r, err := g.config.Broker.Restore(r, cookies)
	if err != nil {
		answer{err: err}.relay(w)
		return
	}
	options := &websocket.DialOptions{HTTPHeader: r.Header, HTTPClient: &http.Client{
		Transport: g.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	options.Subprotocols = strings.FieldsFunc(r.Header.Get("Sec-WebSocket-Protocol"), func(r rune) bool { return r == ',' || r == ' ' })
	r.Header.Del("Sec-WebSocket-Extensions")
	server, _, err := websocket.Dial(ctx, r.URL.String(), options)
	if err != nil {
		failure := g.explain(r, err)
		g.report(r, failure)
		answer{err: failure}.relay(w)
		return
	}
	defer func() { _ = server.CloseNow() }()
	page, err := websocket.Accept(w, incoming, &websocket.AcceptOptions{InsecureSkipVerify: true, Subprotocols: []string{server.Subprotocol()}})
	if err != nil {
		return
	}
	defer func() { _ = page.CloseNow() }()

	go func() {
		defer cancel()
		pump(ctx, server, page, func(message []byte) ([]byte, bool) {
			return []byte(g.config.Broker.Scrubber().Wire(string(message))), true
		})
	}()
	pump(ctx, page, server, func(message []byte) ([]byte, bool) {
		leaks := g.config.Broker.Carries(wire.Request{Body: message}, false)
		if leaks {
			g.config.Violation(fault.New(fault.Prohibited, "the page put the login's secret on a WebSocket").Next("The real secret did not leave."))
		}
		return message, !leaks
	})
}

func pump(ctx context.Context, from, to *websocket.Conn, filter func([]byte) ([]byte, bool)) {
	from.SetReadLimit(wire.MaxBody)
	for {
		kind, message, err := from.Read(ctx)
		if status := websocket.CloseStatus(err); status >= 0 {
			_ = to.Close(status, "")
		}
		if err != nil {
			return
		}
		if message, ok := filter(message); !ok || to.Write(ctx, kind, message) != nil {
			return
		}
	}
}
