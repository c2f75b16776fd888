package gate

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"interlock/internal/policy"
)

const (
	// sendWait is longer than the deadline that every send has.
	sendWait      = 35 * time.Second
	stepsTimeout  = 8 * time.Second
	logoutTimeout = 5 * time.Second
)

// AwaitSends returns once each write that was leaving at Halt has been answered, or given up.
func (g *Gate) AwaitSends() {
	for timeout := time.After(sendWait); ; {
		changed := g.changed.Next()
		g.mu.Lock()
		sending := slices.ContainsFunc(g.held, func(c *catch) bool { return c.decided.Load() })
		g.mu.Unlock()
		if !sending {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			return
		}
	}
}

// A SignOut is how the target's logout went.
type SignOut struct {
	Status int
	Err    error
	// StepsErr is why the page did not make the request, so that the gate sent it with no body.
	StepsErr error
}

// A pendingLogout is a logout that is yet to be sent, by the page or else by the gate.
type pendingLogout struct {
	record  func(context.Context, Event) error
	claimed atomic.Bool
	outcome chan SignOut
}

// SignOut sends the login's logout, once, after Halt. Play, if not nil, has the page make it.
// Record takes the place of the session's, which refuses everything by now.
func (g *Gate) SignOut(record func(context.Context, Event) error, play func(context.Context) error) SignOut {
	g.AwaitSends()
	d := &pendingLogout{record: record, outcome: make(chan SignOut, 1)}
	var stepsErr error
	if play != nil {
		ctx, cancel := context.WithTimeout(context.Background(), stepsTimeout)
		defer cancel()
		g.pendingLogout.Store(d)
		defer g.pendingLogout.Store(nil)
		if stepsErr = play(ctx); stepsErr == nil {
			select {
			case outcome := <-d.outcome:
				return outcome
			case <-ctx.Done():
				stepsErr = errNoLogout
			}
		}
	}
	if d.claimed.Swap(true) {
		return <-d.outcome
	}
	r := g.config.Target.Login.Logout.Bare()
	r.Header = g.config.Broker.LatestTokens(r.URL)
	g.mu.Lock()
	maps.Copy(r.Header, g.browser)
	g.mu.Unlock()
	if !r.IsSafeMethod() {
		r.Header.Set("Origin", r.URL.Origin())
	}
	outcome := g.sendLogout(d, request{Request: r, cookies: g.config.Broker.CookiesFor(r.URL), target: g.config.Target})
	outcome.StepsErr = stepsErr
	return outcome
}

var errNoLogout = errors.New("they ended without the logout's request")

func (g *Gate) sendLogout(d *pendingLogout, r request) SignOut {
	// Only the logout is sent even if it cannot be recorded: a broken store must not leave a sign-in alive.
	recording, stop := context.WithTimeout(context.Background(), logoutTimeout)
	defer stop()
	_ = d.record(recording, g.eventOf(r.Request, policy.Decision{Verdict: policy.Pass, Rule: "logout"}))

	ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
	defer cancel()
	conn, err := g.connect(ctx, r.Request)
	if err != nil {
		return SignOut{Err: err}
	}
	defer func() { _ = conn.Close() }()
	a := g.exchange(ctx, conn, r)
	return SignOut{Status: a.status, Err: a.err}
}

// serveLogout lets the logout's steps load pages, and send the logout. Nothing else passes.
func (g *Gate) serveLogout(ctx context.Context, w http.ResponseWriter, d *pendingLogout, r request) {
	target, c := r.target, r.change
	if g.config.Broker.Carries(r.Request, false) || d.claimed.Load() {
		decline(w, r.Request, http.StatusServiceUnavailable)
		return
	}
	if target.Admits(r.URL) && target.Login.Logout.Matches(c) && !d.claimed.Swap(true) {
		d.outcome <- g.sendLogout(d, r)
		decline(w, r.Request, http.StatusServiceUnavailable)
		return
	}
	g.mu.Lock()
	decision := target.Decide(r.Request, c, policy.Situation{HeldBefore: g.activity.heldBefore[c.Identity()], SigningIn: true})
	g.mu.Unlock()
	if decision.Verdict == policy.Pass && (!r.IsSafeMethod() || r.IsUpgrade()) {
		decision = policy.Decision{Verdict: policy.Drop, Rule: "logout"}
	}
	if d.record(ctx, g.eventOf(r.Request, decision)) != nil || decision.Verdict != policy.Pass {
		decline(w, r.Request, http.StatusServiceUnavailable)
		return
	}
	g.forward(ctx, w, r, decision)
}
