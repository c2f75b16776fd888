package gate

import (
	"time"

	"interlock/internal/change"
	"interlock/internal/change/story"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// Act opens the window in which writes are held rather than dropped. Call done when the action has settled.
func (g *Gate) Act(cause Cause) (done func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent = nil
	g.activity.begin(cause)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.activity.end()
	}
}

// KeepActing holds the window of a person's input open until done is called, whatever begins and ends meanwhile.
// If the last one has closed, its control is forgotten, unless this input completes it.
func (g *Gate) KeepActing(completes bool) (done func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a := &g.activity
	if !completes && !a.isOpen() {
		a.cause = Cause{Controls: a.cause.Controls, Page: a.cause.Page}
	}
	hold := new(int)
	a.kept = hold
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if a.kept == hold {
			a.kept, a.until = nil, time.Now().Add(windowTail)
		}
	}
}

// EndAct closes the last action's window at once.
func (g *Gate) EndAct() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.activity.close()
}

// SignIn lets the login's request through, and drops other writes, until done is called.
func (g *Gate) SignIn() (done func()) {
	set := func(signingIn bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.signingIn = signingIn
		g.activity.close()
	}
	set(true)
	return func() { set(false) }
}

// Escalate treats the current action as destructive, as when it has confirmed a deletion.
func (g *Gate) Escalate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.activity.cause.Mark = signs.Destroys
}

// Choose says that the policy names this address, so that its wording does not hold it the next time that it is loaded.
func (g *Gate) Choose(address string) {
	if u, err := wire.ParseURL(address); err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.activity.chosen = u
	}
}

// A Bounce is a GET that passed as a read, and sent the browser back to the page that it came from.
type Bounce struct{ Link, Page wire.URL }

// TakeBounces returns the bounces since the last call.
func (g *Gate) TakeBounces() (bounces []Bounce) {
	g.mu.Lock()
	defer g.mu.Unlock()
	bounces, g.activity.bounces = g.activity.bounces, nil
	return bounces
}

// TakeUnsent returns the fields that the agent has filled since the last call, and that nothing has carried to the target.
func (g *Gate) TakeUnsent() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.activity.entries.takeUnsent()
}

// TakeNews returns what has come of the actions since the last call.
func (g *Gate) TakeNews() (news story.News) {
	g.mu.Lock()
	defer g.mu.Unlock()
	news, g.activity.news = g.activity.news, story.News{}
	return news
}

// MayReload reports whether an address can be loaded again: it was never held or seen to write, and is not only where a form posts to.
func (g *Gate) MayReload(u wire.URL) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	opened, known := g.activity.opened[u.String()]
	return !g.activity.unsafe[u.String()] && (opened || !known)
}

// Show replaces the controls that the action's writes are labelled by, as it changes them.
func (g *Gate) Show(controls []change.Control) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.activity.cause.Controls = controls
}
