package gate

import (
	"context"
	"errors"
	"net/http"

	"github.com/coder/websocket"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A socketMessage is the way by which a held message would reach its server.
type socketMessage struct {
	open   context.Context // ends with the socket
	server *websocket.Conn
	kind   websocket.MessageType
}

func (m *socketMessage) checkOpen() error {
	if m.open.Err() != nil {
		return fault.New(fault.ApprovalLapsed, "the page's socket has closed since it made this write").Next("Nothing was sent. Load the page again, and repeat the change.")
	}
	return nil
}

// passesMessage judges and records what a page says on a socket, as it would a request. Later messages do not wait
// for one that is held, or the socket's heartbeat would stop.
func (g *Gate) passesMessage(opening request, message []byte, via *socketMessage) bool {
	g.judging.RLock()
	defer g.judging.RUnlock()
	ctx, memory := via.open, &reservation{load: g.load}
	defer memory.release()
	defer g.load.inFlight.Add(-1)
	r := request{Request: wire.Request{Method: wire.Socket, URL: opening.URL, Header: http.Header{}, Body: message}, cookies: opening.cookies}
	if excess := g.load.admit(); excess != nil {
		g.load.recording.Do(func() { g.report(r.Request, excess) })
		return false
	}
	err := errors.Join(memory.growTo(r.Cost()), r.CheckLimits())
	if err != nil {
		g.report(r.Request, fault.New(fault.LimitReached, "a message to %s was refused: %v", r.URL.Origin(), err).Next("Nothing was sent. Send less at a time."))
		return false
	}
	if r.target, err = g.currentTarget(ctx); err != nil {
		g.report(r.Request, fault.From(err))
		return false
	}
	r.read()
	d, held := g.judge(ctx, &r, memory)
	if err := g.config.Record(ctx, g.eventOf(r.Request, d)); err != nil {
		d = policy.Decision{Fault: fault.From(err)}
	}
	switch {
	case d.Verdict == policy.Hold:
		held.socket = via
		g.mu.Lock()
		g.fresh = append(g.fresh, held)
		g.mu.Unlock()
		g.changed.Fire()
	case held != nil:
		held.Drop()
	}
	g.report(r.Request, d.Fault)
	//without:socket-messages return true
	return d.Verdict == policy.Pass
}

// A messageSender sends a held message on its own socket. A socket gives no answer.
type messageSender struct{ *sender }

func (messageSender) Abandon() {}

func (s *messageSender) Send(ctx context.Context) (change.Response, error) {
	via := s.held.socket
	if err := via.checkOpen(); err != nil {
		return change.Response{}, errors.Join(err, change.ErrNotSent)
	}
	if err := s.begin(ctx); err != nil {
		return change.Response{}, err
	}
	s.end(answer{}, change.Response{}) // first, since the page may hear of it at once
	return change.Response{}, via.server.Write(ctx, via.kind, s.request.Body)
}
