package gate

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"interlock/internal/change"
	"interlock/internal/change/story"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

// answerTimeout is how long the target may take to answer a write that has left, while the session lives.
const answerTimeout = 10 * time.Minute

// Connect opens the connection that will carry this write and nothing else, if its origin and sign-in still hold.
func (h *Held) Connect(ctx context.Context) (change.Sender, error) { return h.connect(ctx, false) }

// Pass is Connect for a request that a person says only reads.
func (h *Held) Pass(ctx context.Context) (change.Sender, error) { return h.connect(ctx, true) }

func (h *Held) connect(ctx context.Context, reads bool) (change.Sender, error) {
	target, err := h.gate.currentTarget(ctx)
	if err != nil {
		return nil, err
	}
	r := request{Request: h.request, change: h.change, cookies: h.cookies, target: target}
	if !target.Admits(r.URL) {
		return nil, fault.New(fault.ApprovalLapsed, "%s is no longer an origin of the target", r.URL.Origin()).Next("Nothing was sent. Only an admin can admit it again.")
	}
	if !reads {
		if err := h.gate.checkSignIn(ctx, r); err != nil {
			return nil, err
		}
	}
	s := &sender{held: h, request: r, reads: reads}
	if h.socket != nil {
		return &messageSender{s}, h.socket.checkOpen()
	}
	if s.conn, err = h.gate.connect(ctx, r.Request); err != nil {
		return nil, err
	}
	return s, nil
}

type sender struct {
	held    *Held
	request request
	conn    *upstream.Conn
	reads   bool
}

func (s *sender) Abandon() { _ = s.conn.Close() }

func (s *sender) Send(ctx context.Context) (change.Response, error) {
	h, g := s.held, s.held.gate
	if err := s.begin(ctx); err != nil {
		s.Abandon()
		return change.Response{}, err
	}
	a := s.exchange(ctx)
	response := change.Response{Status: a.status, Location: g.config.Broker.RedactURL(a.header.Get("Location"))}
	if !s.reads && a.err == nil {
		a.body = h.readVerdict(a, &response)
	}
	s.end(a, response)
	select {
	case h.outcome <- a:
	case <-h.done:
		if s.reads {
			g.config.Notify(policy.IncompleteView(fault.Clip(h.change.Summary(), 200)).Next("It came too late for the page. Load the page again.").Notice())
			break
		}
		g.config.Notify(fault.Notice{Code: "page_out_of_date", Message: fault.Clip(h.change.Summary(), 200) +
			" was sent after the page had stopped waiting, so the page may say that it failed. Do not repeat it; load the page again to see the result"})
	}
	go func() {
		<-h.done
		s.Abandon()
	}()
	return response, a.err
}

// begin takes the one chance to send, and from then on the gate refuses the browser's own repeat of a write.
func (s *sender) begin(ctx context.Context) error {
	h, g := s.held, s.held.gate
	if err := ctx.Err(); err != nil || !h.decided.CompareAndSwap(false, true) {
		return errors.Join(err, change.ErrNotSent)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !s.reads {
		g.sent = append(g.sent, h.identity, h.change.Identity())
	}
	return nil
}

// end prepares the gate for what the page will do with the answer.
func (s *sender) end(a answer, response change.Response) {
	h, g := s.held, s.held.gate
	defer h.leave()
	g.mu.Lock()
	defer g.mu.Unlock()
	if s.reads {
		g.activity.notePassed(s.request)
		delete(g.activity.heldBefore, h.identity)
		return
	}
	g.activity.noteSent(s.request.Request)
	saved := !change.Failed(&response)
	g.activity.news.Saved = g.activity.news.Saved || saved
	if saved && story.IsVersionOf(s.request.change.Fields, g.documentAt(h.DocumentKey())) {
		g.replaceDocument(s.request.Request)
	}
	to, redirects := a.redirect(s.request.URL)
	if redirects {
		g.activity.noteRedirect(s.request, to, true)
	}
	if redirects && (a.status == http.StatusTemporaryRedirect || a.status == http.StatusPermanentRedirect) {
		g.sent = append(g.sent, redirectKey(h.original.Method, to.String())) // the browser will send it again, there
	}
}

// exchange sends the write before ctx is done, or not at all. The answer may take longer.
func (s *sender) exchange(ctx context.Context) answer {
	g := s.held.gate
	var written, gaveUp atomic.Bool
	answered := make(chan struct{})
	defer close(answered)
	go func() {
		select {
		case <-answered:
			return
		case <-ctx.Done():
		}
		if written.Load() {
			select {
			case <-answered:
				return
			case <-g.life.Done():
			case <-time.After(answerTimeout):
			}
		}
		gaveUp.Store(true)
		s.Abandon()
	}()
	trace := &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { written.Store(info.Err == nil) }}
	a := g.exchange(httptrace.WithClientTrace(context.WithoutCancel(ctx), trace), s.conn, s.request)
	switch origin := s.request.URL.Origin(); {
	case a.err != nil && gaveUp.Load():
		a.err = fault.New(fault.Unreachable, "%s had not answered when Interlock stopped waiting", origin)
	case a.err != nil && a.status == 0 && written.Load():
		slog.Debug("a write got no answer", "error", a.err)
		a.err = fault.New(fault.Unreachable, "%s took the write, and gave no answer that could be read", origin)
	}
	return a
}

func redirectKey(method, address string) string { return method + " " + address }
