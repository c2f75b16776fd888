package gate

import (
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// bridge carries a WebSocket message by message. It scrubs what the server says and, unless the socket passes whole, judges what the page says.
func (g *Gate) bridge(ctx context.Context, w http.ResponseWriter, incoming *http.Request, opening request, whole bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	r, err := g.config.Broker.Restore(opening.Request, opening.cookies)
	if err != nil {
		answer{err: err}.relay(w)
		return
	}
	options := &websocket.DialOptions{HTTPHeader: r.Header, HTTPClient: &http.Client{
		Transport: g.clientFor(r.URL), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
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
		pump(ctx, server, page, func(kind websocket.MessageType, message []byte) error {
			return page.Write(ctx, kind, []byte(g.config.Broker.Scrubber().Wire(string(message))))
		})
	}()
	pump(ctx, page, server, func(kind websocket.MessageType, message []byte) error {
		if g.config.Broker.Carries(wire.Request{Body: message}, false) {
			leak := fault.New(fault.Prohibited, "the page put the login's secret on a WebSocket").Next("The real secret did not leave.")
			g.config.Violation(leak)
			return leak
		}
		if whole || g.passesMessage(opening, message, &socketMessage{open: ctx, server: server, kind: kind}) {
			return server.Write(ctx, kind, message)
		}
		return nil
	})
}

// pump gives each message to handle, until either fails.
func pump(ctx context.Context, from, to *websocket.Conn, handle func(websocket.MessageType, []byte) error) {
	from.SetReadLimit(wire.MaxBody)
	for {
		kind, message, err := from.Read(ctx)
		if status := websocket.CloseStatus(err); status >= 0 {
			_ = to.Close(status, "")
		}
		if err != nil || handle(kind, message) != nil {
			return
		}
	}
}
