package gate

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/wire"
)

func (g *Gate) handle(w http.ResponseWriter, incoming *http.Request) {
	if incoming.Method == http.MethodConnect {
		g.tunnel(w, incoming.URL.Hostname())
		return
	}
	defer g.load.inFlight.Add(-1)
	if excess := g.load.admit(); excess != nil {
		g.shed(w, incoming, excess)
		return
	}
	r, cookies, err := capture(incoming)
	if err != nil {
		g.refuse(incoming.Context(), w, r, policy.Decision{Rule: "malformed", Fault: fault.From(err)})
		return
	}
	defer g.track(r)()
	ctx, c := incoming.Context(), r.Change()
	if g.config.Refresh != nil {
		if err := g.config.Refresh(ctx); err != nil {
			g.refuse(ctx, w, r, policy.Decision{Rule: "unavailable", Fault: fault.From(err)})
			return
		}
	}
	if d := g.departure.Load(); d != nil {
		g.serveDeparture(ctx, w, d, r, c, cookies)
		return
	}
	g.mu.Lock()
	signingIn := g.signingIn
	if signingIn && r.IsNavigation() {
		g.browser = likeBrowser(r.Header)
	}
	g.mu.Unlock()
	if g.config.Broker.Carries(r, signingIn) {
		g.signIn(ctx, w, r, c, cookies, signingIn)
		return
	}
	d, held := g.judge(r, c, cookies)
	switch d.Verdict {
	case policy.Pass:
		ctx, done := g.stream(ctx, r.URL.Origin(), r.IsUpgrade())
		defer done()
		if !g.record(ctx, w, r, d) || g.settleCookies(w, r) { // either has answered the browser
			return
		}
		if r.IsUpgrade() {
			g.bridge(ctx, w, incoming, r, cookies)
		} else {
			g.forward(ctx, w, r, d, cookies)
		}
	case policy.Hold:
		if !g.record(ctx, w, r, d) {
			held.Drop()
			return
		}
		g.park(ctx, w, held)
	case policy.Drop, policy.Deny:
		g.refuse(ctx, w, r, d)
	}
}

// judge decides, and reserves a place for what it holds, in one step.
func (g *Gate) judge(r wire.Request, c change.Change, cookies []string) (policy.Decision, *Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	d := g.config.Target.Decide(r, c, policy.Situation{
		Acting: g.window.isOpen(), Destructive: g.window.isOpen() && g.window.cause.Destructive,
		Marked: r.IsSafeMethod() && g.marked[c.Identity()], SigningIn: g.signingIn,
		TakenOver: g.takenOver, CarriesTyped: g.takenOver && g.config.Broker.CarriesTyped(c), Resource: g.config.Resource, Controls: g.window.cause.Controls,
	})
	wouldWrite := d.Verdict == policy.Hold || d.Rule == "background"
	switch {
	case wouldWrite && (slices.Contains(g.sent, c.Identity()) || slices.Contains(g.sent, redirectKey(r.Method, r.URL.String()))):
		return policy.Decision{Rule: "duplicate", Fault: fault.New(fault.Duplicate, "the browser tried to send %s again, and was refused", fault.Clip(c.Summary(), 200)).
			Next("The write was sent once. Read it back to learn its outcome.")}, nil
	case d.Verdict != policy.Hold:
		return d, nil
	case len(g.held) >= maxHeld:
		return policy.Decision{Verdict: policy.Drop, Rule: "too-many", Fault: fault.New(fault.LimitReached, "more than %d writes were made at once; the rest were dropped", maxHeld)}, nil
	}
	held := &Held{request: r, change: c, catch: &catch{
		gate: g, original: r, cookies: cookies, controls: g.window.cause.Controls, outcome: make(chan answer), done: make(chan struct{}),
	}}
	held.describe()
	if r.IsSafeMethod() {
		g.marked[c.Identity()] = true
	}
	g.held = append(g.held, held.catch)
	return d, held
}

// forward passes a request on. Only reads use the pool, which may retry.
func (g *Gate) forward(ctx context.Context, w http.ResponseWriter, r wire.Request, d policy.Decision, cookies []string) {
	if d.Rule == policy.RuleAsset {
		r, cookies = r.Anonymous(), nil
	}
	var a answer
	if r.IsSafeMethod() {
		a = g.exchange(ctx, g.transport, r, cookies)
	} else if conn, err := g.connect(ctx, r.URL); err != nil {
		a.err = err
	} else {
		defer func() { _ = conn.Close() }()
		a = g.exchange(ctx, conn, r, cookies)
	}
	if a.err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		g.report(r, fault.From(a.err))
	}
	g.skipUnseen(r, a).relay(w)
}
