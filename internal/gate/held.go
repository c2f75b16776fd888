package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"interlock/internal/broker"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/wire"
)

const (
	maxHeld = 16
	// maxParked leaves the page some of its six HTTP/1.1 connections. Further
	// writes are still held, but the page is not kept waiting for them.
	maxParked = 4
)

// A Held is a caught write, perhaps edited. It implements change.Proposal.
type Held struct {
	*catch
	request wire.Request
	change  change.Change
}

// A catch is what all versions of a held write share: one fate, and the page that waits for it.
type catch struct {
	gate     *Gate
	original wire.Request
	cookies  []string
	controls []change.Control

	decided atomic.Bool // sent or dropped
	parked  bool        // the page waits; guarded by gate.mu
	outcome chan answer
	done    chan struct{} // closed when the page no longer waits
}

// park keeps the page waiting until its write is sent or dropped.
func (g *Gate) park(ctx context.Context, w http.ResponseWriter, h *Held) {
	defer close(h.done)
	g.mu.Lock()
	waiting := len(slices.DeleteFunc(slices.Clone(g.held), func(c *catch) bool { return !c.parked }))
	h.parked = waiting < maxParked || h.original.IsNavigation()
	g.fresh = append(g.fresh, h)
	wait := h.parked
	g.mu.Unlock()
	g.changed.Fire()
	if !wait {
		decline(w, h.original, http.StatusServiceUnavailable)
		return
	}
	select {
	case a, sent := <-h.outcome:
		if sent {
			g.spare(h.original, a).relay(w)
		} else {
			decline(w, h.original, http.StatusServiceUnavailable)
		}
	case <-ctx.Done(): // the write can still be sent
		g.mu.Lock()
		h.parked = false
		g.mu.Unlock()
	}
}

// HasCaught reports whether Take would return anything.
func (g *Gate) HasCaught() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.fresh) > 0
}

// Take returns the writes that were caught since the last call.
func (g *Gate) Take() []change.Proposal {
	g.mu.Lock()
	defer g.mu.Unlock()
	fresh := g.fresh
	g.fresh = nil
	return fresh
}

// Change describes the write.
func (h *Held) Change() change.Change { return h.change }

// Edit returns the write with an approver's edits.
func (h *Held) Edit(edits []change.Edit) (change.Proposal, error) {
	request, err := h.request.Edit(edits)
	if err != nil {
		return nil, err
	}
	edited := &Held{catch: h.catch, request: request, change: request.Change()}
	edited.describe()
	return edited, nil
}

// describe labels the fields, and masks any in which the page has rebuilt a secret.
func (h *Held) describe() {
	b := h.gate.config.Broker
	h.change.Fields = change.Label(h.change.Fields, h.controls)
	for i := range h.change.Fields {
		f := &h.change.Fields[i]
		f.Masked = f.Masked || b.Scrubber().String(f.Value) != f.Value
		if broker.HoldsStandIn(f.Value) && !wire.IsAntiForgery(f.Name) {
			h.change.Warning = fmt.Sprintf("%q holds a stand-in for a secret or a cookie. The target would get the stand-in, not what it replaced.", f.Name)
		}
	}
}

// Drop answers the page, unless the write has been sent.
func (h *Held) Drop() { h.drop() }

func (c *catch) drop() {
	if c.decided.CompareAndSwap(false, true) {
		c.leave()
		close(c.outcome)
	}
}

func (c *catch) leave() {
	g := c.gate
	g.mu.Lock()
	g.held = slices.DeleteFunc(g.held, func(other *catch) bool { return other == c })
	g.mu.Unlock()
	g.changed.Fire()
}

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
