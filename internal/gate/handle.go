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
	applySettings(incoming.Header, g.config.Target)
	ctx, memory := incoming.Context(), &reservation{load: g.load}
	defer memory.release()
	r, err := capture(incoming, memory)
	if err != nil {
		g.refuse(ctx, w, r.Request, policy.Decision{Rule: "malformed", Fault: fault.From(err)})
		return
	}
	defer g.track(r.Request)()
	if r.target, err = g.currentTarget(context.WithoutCancel(ctx)); err != nil { // a page that is left gives up its requests, and that is no failure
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
	d, held := g.judge(ctx, &r, memory)
	switch d.Verdict {
	case policy.Pass:
		ctx, done := g.stream(ctx, r.target, r.URL.Origin(), d.Rule == policy.RuleSocket)
		defer done()
		if !g.record(ctx, w, r.Request, d) || g.settleCookies(w, r) { // either has answered the browser
			return
		}
		if r.IsUpgrade() {
			g.bridge(ctx, w, incoming, r, d.Rule == policy.RuleSocket)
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

// judge gives a request its verdict. A held write takes over its memory.
func (g *Gate) judge(ctx context.Context, r *request, memory *reservation) (policy.Decision, *Held) {
	d, held := g.decide(r, memory, r.IsSafeMethod() && g.config.Avoid != nil && g.config.Avoid(r.URL))
	if d.Samples != nil && g.config.Seen != nil && (held == nil || g.config.Round) {
		g.config.Seen(ctx, d.Samples.Seen(d.Likely, d.Own))
	}
	return d, held
}

// decide asks the policy, and reserves a place for what it holds, in one step.
func (g *Gate) decide(r *request, memory *reservation, avoided bool) (policy.Decision, *Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c, s := r.change, g.activity.situation(*r)
	s.SigningIn, s.TakenOver, s.Resource = g.signingIn, g.takenOver, g.config.Resource
	s.Loading = s.Loading && !g.config.Rereads
	s.Round, s.HeldBefore = g.config.Round && g.takenOver, s.HeldBefore || avoided
	s.CarriesTyped, r.chosen, r.signInRedirect = g.takenOver && g.config.Broker.CarriesTyped(c), s.Chosen, s.SignInRedirect
	d := g.holdExpected(c, s, r.target.Decide(r.Request, c, s))
	if s.SigningIn && d.Rule == policy.RuleBackground && r.target.Login.LetsPass(c) {
		d = policy.Decision{Verdict: policy.Pass, Rule: "login.passes"}
	}
	g.noteAccount(c, s, d)
	g.noteSignIn(*r, s, d)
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
	c.Likely, c.ReadOnly, c.AfterSave, c.Late = d.Likely, d.ReadOnly, s.AfterSave, !g.activity.isOpen() && !s.Loading
	held := &Held{request: r.Request, change: c, catch: &catch{
		gate: g, original: r.Request, identity: c.Identity(), cookies: r.cookies, controls: s.Controls, screen: g.activity.cause.Screen, memory: *memory,
		outcome: make(chan answer), done: make(chan struct{}),
	}}
	memory.size = 0
	held.describe()
	g.held = append(g.held, held.catch)
	return d, held
}

var signInRules = []string{policy.RuleSignIn, policy.RuleChallenge, policy.RuleProvider}

// forward passes a request on. Only reads use the pool, which may retry.
func (g *Gate) forward(ctx context.Context, w http.ResponseWriter, r request, d policy.Decision) {
	if d.Rule == policy.RuleAsset {
		r.Request, r.cookies = r.Anonymous(), nil
	}
	noteAnswer := func(answer) {}
	if g.config.Rereads && !r.IsAsset() && !policy.LinkOf(r.Request).IsFile() {
		noteAnswer = g.noteReread(ctx, r)
	}
	var a answer
	if r.IsSafeMethod() {
		a = g.exchange(ctx, g.clientFor(r.URL), r)
	} else if conn, err := g.connect(ctx, r.Request); err != nil {
		a.err = err
	} else {
		defer func() { _ = conn.Close() }()
		a = g.exchange(ctx, conn, r)
	}
	if a.err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		g.report(r.Request, fault.From(a.err))
	}
	noteAnswer(a)
	if to, redirects := a.redirect(r.URL); redirects {
		g.mu.Lock()
		// A pass rule covers its request, and not where that leads. Its redirect back to the page is not reported as a write.
		isRead := d.Rule == policy.RuleRead || d.Rule == policy.RuleAsset
		signsIn := slices.Contains(signInRules, d.Rule) || r.signInRedirect || !isRead && g.signingIn
		if chosen := r.chosen || signsIn; chosen || isRead {
			g.activity.noteRedirect(r, to, chosen)
		}
		if signsIn {
			g.activity.signInRedirect = to
		}
		g.mu.Unlock()
	}
	g.skipUnseen(r.Request, g.keepDocument(r.Request, a)).relay(w)
}
