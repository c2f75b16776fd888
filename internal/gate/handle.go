package gate

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"interlock/internal/fault"
	"interlock/internal/policy"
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
	ctx, memory := incoming.Context(), &reservation{load: g.load}
	defer memory.release()
	r, err := capture(incoming, memory)
	if err != nil {
		g.refuse(ctx, w, r.Request, policy.Decision{Rule: "malformed", Fault: fault.From(err)})
		return
	}
	defer g.track(r.Request)()
	if r.target, err = g.currentTarget(ctx); err != nil {
		g.refuse(ctx, w, r.Request, policy.Decision{Rule: "unavailable", Fault: fault.From(err)})
		return
	}
	g.learnTokens(r)
	if d := g.pendingLogout.Load(); d != nil {
		g.serveLogout(ctx, w, d, r)
		return
	}
	g.mu.Lock()
	signingIn := g.signingIn
	if signingIn && r.IsNavigation() {
		g.browser = likeBrowser(r.Header)
	}
	g.mu.Unlock()
	if g.config.Broker.Carries(r.Request, signingIn) {
		g.signIn(ctx, w, r, signingIn)
		return
	}
	d, held := g.judge(&r, memory)
	switch d.Verdict {
	case policy.Pass:
		ctx, done := g.stream(ctx, r.target, r.URL.Origin(), r.IsUpgrade())
		defer done()
		if !g.record(ctx, w, r.Request, d) || g.settleCookies(w, r) { // either has answered the browser
			return
		}
		if r.IsUpgrade() {
			g.bridge(ctx, w, incoming, r.Request, r.cookies)
		} else {
			g.forward(ctx, w, r, d)
		}
	case policy.Hold:
		if !g.record(ctx, w, r.Request, d) {
			held.Drop()
			return
		}
		g.park(ctx, w, held)
	case policy.Drop, policy.Deny:
		g.refuse(ctx, w, r.Request, d)
	}
}

// judge decides, and reserves a place for what it holds, in one step. A held write takes over its memory.
func (g *Gate) judge(r *request, memory *reservation) (policy.Decision, *Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c, s := r.change, g.activity.situation(*r)
	s.SigningIn, s.TakenOver, s.Resource = g.signingIn, g.takenOver, g.config.Resource
	s.CarriesTyped, r.chosen = g.takenOver && g.config.Broker.CarriesTyped(c), s.Chosen
	d := r.target.Decide(r.Request, c, s)
	g.activity.note(*r, d)
	wouldWrite := d.Verdict == policy.Hold || d.Rule == policy.RuleBackground
	switch {
	case wouldWrite && (slices.Contains(g.sent, c.Identity()) || slices.Contains(g.sent, redirectKey(r.Method, r.URL.String()))):
		return policy.Decision{Rule: "duplicate", Fault: fault.New(fault.Duplicate, "the browser tried to send %s again, and was refused", fault.Clip(c.Summary(), 200)).
			Next("The write was sent once. Read it back to learn its outcome.")}, nil
	case d.Verdict != policy.Hold:
		return d, nil
	case len(g.held) >= maxHeld:
		return policy.Decision{Verdict: policy.Drop, Rule: "too-many", Fault: fault.New(fault.LimitReached, "more than %d writes were made at once; the rest were dropped", maxHeld)}, nil
	}
	held := &Held{request: r.Request, change: c, catch: &catch{
		gate: g, original: r.Request, identity: c.Identity(), cookies: r.cookies, controls: s.Controls, late: !g.activity.isOpen(), memory: *memory,
		outcome: make(chan answer), done: make(chan struct{}),
	}}
	memory.size = 0
	held.describe()
	g.held = append(g.held, held.catch)
	return d, held
}

// forward passes a request on. Only reads use the pool, which may retry.
func (g *Gate) forward(ctx context.Context, w http.ResponseWriter, r request, d policy.Decision) {
	if d.Rule == policy.RuleAsset {
		r.Request, r.cookies = r.Anonymous(), nil
	}
	var a answer
	if r.IsSafeMethod() {
		a = g.exchange(ctx, g.transport, r)
	} else if conn, err := g.connect(ctx, r.URL); err != nil {
		a.err = err
	} else {
		defer func() { _ = conn.Close() }()
		a = g.exchange(ctx, conn, r)
	}
	if a.err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		g.report(r.Request, fault.From(a.err))
	}
	if to, redirects := a.redirect(r.URL); redirects {
		g.mu.Lock()
		// A pass rule covers its request, and not where that leads. Its redirect back to the page is not reported as a write.
		isRead := d.Rule == policy.RuleRead || d.Rule == policy.RuleAsset
		if chosen := r.chosen || !isRead && (g.signingIn || g.takenOver); chosen || isRead {
			g.activity.noteRedirect(r, to, chosen)
		}
		g.mu.Unlock()
	}
	g.skipUnseen(r.Request, a).relay(w)
}
