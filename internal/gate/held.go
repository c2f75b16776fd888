package gate

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/policy/signs"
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

// A catch is what all versions of a held write share: its outcome, and the page that waits for it.
type catch struct {
	gate     *Gate
	original wire.Request
	identity string
	cookies  []string
	controls []change.Control
	screen   string
	memory   reservation
	// socket is set for a message on a WebSocket.
	socket *socketMessage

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
		g.config.Notify(fault.Notice{Code: "page_told_failed", Message: fmt.Sprintf("the page made more than %d writes at once, so it was told that %s failed. "+
			"That write is still held, and is sent if it is approved", maxParked, fault.Clip(h.change.Summary(), 200))})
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
	g.judging.Lock()
	defer g.judging.Unlock()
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

// describe labels the fields, and masks the secrets, tokens and card numbers in them.
func (h *Held) describe() {
	b, c := h.gate.config.Broker, &h.change
	c.Fields = change.Label(c.Fields, h.controls)
	isShown := func(f change.Field) bool { return f.Label != "" && !f.Hidden || f.Option != "" }
	searched := 0
	for _, f := range c.Fields {
		if !isShown(f) && f.Type == "" && (len(f.Value) < 200 || searched < maxSearched) {
			searched += len(f.Value)
			b.Page.Learn(f.Name, f.Value, signs.FromField)
			b.Page.Learn("", f.Name, signs.FromField) // some apps make the token the field's name
		}
	}
	for i := range c.Fields {
		f := &c.Fields[i]
		f.Masked = f.Masked || b.Scrubber().Finds(f.Value) || slices.Contains(b.Private(), f.Value)
		if broker.HoldsStandIn(f.Value) && !signs.IsAntiForgery(f.Name) {
			c.Warning = fmt.Sprintf("%q holds a stand-in for a secret or a cookie. The target would get the stand-in, not what it replaced.", f.Name)
		}
		shown := f.Value
		if !isShown(*f) {
			shown = b.Page.Mask(shown)
			if name := b.Page.Mask(f.Name); name != f.Name {
				f.RedactedName = name
			}
			f.Token = shown != f.Value || f.RedactedName != ""
		}
		if masked := signs.MaskCards(signs.Field{Name: f.Name, Label: f.Label, Value: shown}); masked != shown && f.Type != change.Binary {
			shown, c.Warning = masked, fmt.Sprintf("%q holds what may be the number of a payment card, so only its last digits are shown.", cmp.Or(f.Label, f.Name))
		}
		if shown != f.Value {
			f.Redacted = shown
		}
	}
	shape.MarkCommands(c.Fields)
	c.Query = signs.MaskCards(signs.Field{Value: b.RedactURL(maskedQuery(*c))})
	if path := b.RedactURL(c.Path); path != c.Path {
		c.RedactedPath = path
	}
}

// maskedQuery returns a query without the values that are masked, or kept from the agent.
func maskedQuery(c change.Change) string {
	secret := map[string]bool{}
	for _, f := range c.Fields {
		if (f.Masked || f.Private) && f.Value != "" {
			secret[f.Value] = true
		}
	}
	pairs := strings.Split(c.Query, "&")
	for i, pair := range pairs {
		name, _, hasValue := strings.Cut(pair, "=")
		if hasValue && secret[wire.Request{URL: wire.URL{Query: pair}}.Fields()[0].Value] {
			pairs[i] = name + "=" + change.Mask
		}
	}
	return strings.Join(pairs, "&")
}

// learnTokens notes the tokens in a request's address, headers and cookies, before the request is shown or logged.
func (g *Gate) learnTokens(r request) {
	tokens := &g.config.Broker.Page
	for _, f := range r.change.Fields {
		if f.In == change.InHeader {
			tokens.Learn(f.Name, f.Value, signs.FromPage)
		}
	}
	for _, header := range r.cookies {
		for pair := range strings.SplitSeq(header, "; ") {
			name, value, _ := strings.Cut(pair, "=")
			tokens.Learn(name, wire.Unescape(value), signs.FromPage)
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
	c.memory.release()
	g.held = slices.DeleteFunc(g.held, func(other *catch) bool { return other == c })
	g.mu.Unlock()
	g.changed.Fire()
}

// Catch holds a change that is not a request. The policy authorises the login's steps, so their changes are sent at once.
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
	target, err := g.currentTarget(ctx)
	if err == nil {
		err = target.AllowChange(p.Change())
	}
	if err != nil {
		p.Drop()
		return err
	}
	defer g.changed.Fire()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fresh = append(g.fresh, p)
	g.activity.entries.takeUnsent() // from here on, its effect says whether they were sent
	return nil
}
