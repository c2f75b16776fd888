package gate

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"interlock/internal/broker"
	"interlock/internal/change"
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
			g.skipUnseen(h.original, a).relay(w)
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
		f.Masked = f.Masked || b.Scrubber().Wire(f.Value) != f.Value || slices.Contains(b.Private(), f.Value)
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

// Catch holds a change that is not a request. The login's steps are its author's word, so theirs are sent at once.
func (g *Gate) Catch(ctx context.Context, p change.Proposal) error {
	g.mu.Lock()
	signingIn := g.signingIn
	g.mu.Unlock()
	if signingIn {
		sender, err := p.Connect(ctx)
		if err == nil {
			_, err = sender.Send(ctx)
		}
		return err
	}
	if err := g.config.Target.AllowChange(p.Change()); err != nil {
		p.Drop()
		return err
	}
	defer g.changed.Fire()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fresh = append(g.fresh, p)
	return nil
}
