package gate

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/wire"
)

// Connect opens the connection that will carry this write and nothing else, if the write's sign-in still holds.
func (h *Held) Connect(ctx context.Context) (change.Sender, error) {
	if err := h.gate.checkOrigin(ctx, h.request.URL); err != nil {
		return nil, err
	}
	if err := h.gate.checkSignIn(ctx, h.request, h.cookies); err != nil {
		return nil, err
	}
	conn, err := h.gate.connect(ctx, h.request.URL)
	if err != nil {
		return nil, err
	}
	return &sender{held: h, conn: conn}, nil
}

// checkOrigin fails if an origin that was added to the target has since been removed.
func (g *Gate) checkOrigin(ctx context.Context, u wire.URL) (err error) {
	if g.config.Refresh != nil {
		err = g.config.Refresh(ctx)
	}
	if err == nil && !g.config.Target.Admits(u) {
		return fault.New(fault.ApprovalLapsed, "%s is no longer an origin of the target", u.Origin()).Next("Nothing was sent. Only an admin can admit it again.")
	}
	return err
}

type sender struct {
	held *Held
	conn *http.ClientConn
}

func (s *sender) Abandon() { _ = s.conn.Close() }

func (s *sender) Send(ctx context.Context) (change.Response, error) {
	h, g := s.held, s.held.gate
	if err := ctx.Err(); err != nil || !h.decided.CompareAndSwap(false, true) {
		s.Abandon()
		return change.Response{}, errors.Join(err, change.ErrDecided)
	}
	g.mu.Lock()
	g.sent = append(g.sent, h.original.Change().Identity(), h.change.Identity())
	g.mu.Unlock()

	// Ctx bounds the wait for the answer's head. Its body may take as long as the page likes.
	keepOpen := context.AfterFunc(ctx, s.Abandon)
	a := g.exchange(context.WithoutCancel(ctx), s.conn, h.request, h.cookies)
	keepOpen()

	response := change.Response{Status: a.status, Location: a.header.Get("Location")}
	g.mu.Lock()
	g.window.cause.Destructive, g.window.until = false, time.Now().Add(windowTail)
	if moved, err := wire.Resolve(h.original.URL.String(), response.Location); err == nil &&
		(a.status == http.StatusTemporaryRedirect || a.status == http.StatusPermanentRedirect) {
		g.sent = append(g.sent, redirectKey(h.original.Method, moved)) // the browser will send it again, there
	}
	g.mu.Unlock()
	h.leave()
	select {
	case h.outcome <- a:
	case <-h.done:
	}
	go func() {
		<-h.done
		s.Abandon()
	}()
	return response, a.err
}

func redirectKey(method, address string) string {
	address, _, _ = strings.Cut(address, "#")
	return method + " " + address
}
