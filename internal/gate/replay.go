package gate

import (
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy"
)

// Expect has the requests of which isWrite is true held until done is called, even those that would pass.
// A write may have been held for something that its replay lacks, and must not then leave unmatched.
func (g *Gate) Expect(isWrite func(change.Change) bool) (done func()) {
	set := func(to func(change.Change) bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.expected = to
	}
	set(isWrite)
	return func() { set(nil) }
}

// holdExpected is called with the lock held.
func (g *Gate) holdExpected(c change.Change, s policy.Situation, d policy.Decision) policy.Decision {
	//without:expected-write return d
	if g.expected == nil || d.Verdict != policy.Pass {
		return d
	}
	if c.Fields = change.Label(c.Fields, s.Controls); !g.expected(c) {
		return d
	}
	return policy.Decision{Verdict: policy.Hold, Rule: "queued", Likely: api.LikelyWrite}
}

// NoteOpened says that the session which is replayed had opened an address, so that it may be loaded though a form posts there too.
func (g *Gate) NoteOpened(u wire.URL) {
	g.mu.Lock()
	defer g.mu.Unlock()
	remember(g.activity.opened, u.String())
}

// HasSaved reports whether the app has taken a write since the last action that was no wait.
func (g *Gate) HasSaved() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.activity.news.Saved
}

// Account returns a digest of the name that a person signed in with, or "" if none did or it could not be told.
func (g *Gate) Account() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.account
}

// SetAccount says whose kept sign-in the session starts with.
func (g *Gate) SetAccount(digest string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.account = digest
}

// noteAccount takes the first text that a person's sign-in shows and sends for their name. It is called with the lock held.
func (g *Gate) noteAccount(c change.Change, s policy.Situation, d policy.Decision) {
	if d.Rule != policy.RuleSignIn && d.Rule != policy.RuleProvider {
		return
	}
	fields := change.Label(c.Fields, s.Controls)
	if i := slices.IndexFunc(fields, func(f change.Field) bool {
		return f.In == change.InBody && f.Control != "" && !f.Hidden && !f.Masked && !f.Box && !f.Button && f.Options == nil && f.Value != "" &&
			!g.config.Broker.CarriesTyped(change.Change{Fields: []change.Field{f}})
	}); i >= 0 {
		g.account = change.Hash(strings.ToLower(strings.TrimSpace(fields[i].Value)))
	}
}
