package gate

import (
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/story"
	"interlock/internal/change/wire"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// A Cause is the action that writes are attributed to.
type Cause struct {
	Controls []change.Control
	// Page is the address that it was done on.
	Page string
	// Mark is what its control's label or icon suggests. Agrees and Declines are set for an answer such as "Yes" or "No".
	Mark             signs.Mark
	Agrees, Declines bool
	// Control is the name of what it pressed, and Screen the text of the view that it was done on.
	Control, Screen string
	// SignsIn is set if it is a person's step of signing in.
	SignsIn bool
	// Entries are what it puts into the page. Edits is set if it changes the page in some way that may be saved later.
	Entries []Entry
	Edits   bool
	// Waits is set if it only carries on the action before.
	Waits bool
	// Unseen is set if no one will look at the page that answers the write.
	Unseen bool
}

const (
	// windowTail keeps a window open after its action, for writes that a page debounces.
	windowTail = 800 * time.Millisecond
	// lateWindow covers the saves that a page delays, and the deletions that it first offers to undo.
	lateWindow = 20 * time.Second
	// loadingWindow is how long after a page is asked for, or gets data, its requests count as part of loading it.
	loadingWindow = 3 * time.Second
	// maxRemembered bounds each set of addresses.
	maxRemembered = 2000
)

// activity is what the agent has done lately, which the gate uses to tell the agent's requests from the page's own. The gate's mutex guards it.
type activity struct {
	cause  Cause
	active bool
	kept   *int // names the KeepActing that holds the window open
	until  time.Time
	news   story.News
	caught bool // a write has been held since the action began

	// pending is the mark of an earlier control whose write has not come yet.
	pending      signs.Mark
	pendingUntil time.Time
	editedUntil  time.Time
	entries      entries

	// loadingUntil is when the page that was last opened has had its time to ask for data.
	loadingUntil time.Time
	// followUps has the kinds of request that have come since the last write was sent. It is nil once the agent acts again.
	followUps map[string]bool

	chosen, signInRedirect wire.URL
	// unsafe has the addresses that were held, posted to or seen to write, and opened those that a GET showed as a page.
	unsafe, opened map[string]bool
	loaded         map[string]bool // reads that passed, by pollKey
	timers         map[string]bool // writes that the page makes by itself, by kindOf
	heldBefore     map[string]bool // reads that a control had held, by identity
	bounces        []Bounce
}

func newActivity() activity {
	return activity{loaded: map[string]bool{}, timers: map[string]bool{}, heldBefore: map[string]bool{}, unsafe: map[string]bool{}, opened: map[string]bool{}}
}

func (a *activity) isOpen() bool { return a.active || a.kept != nil || time.Now().Before(a.until) }

func (a *activity) pendingMark() signs.Mark {
	if time.Now().Before(a.pendingUntil) {
		return a.pending
	}
	return signs.Unmarked
}

func (a *activity) begin(cause Cause) {
	switch pending := a.pendingMark(); {
	case a.caught || cause.Declines:
		a.pending = signs.Unmarked
	case cause.Waits || cause.Agrees:
		cause.Mark = max(cause.Mark, pending)
	case pending < signs.Destroys:
		a.pending = signs.Unmarked
	}
	if !cause.Waits {
		a.followUps, a.loadingUntil = nil, time.Time{}
	}
	a.cause, a.active, a.caught = cause, true, false
	a.entries.add(cause.Entries)
}

func (a *activity) end() {
	now := time.Now()
	a.active, a.until = false, now.Add(windowTail)
	if a.cause.Mark >= signs.Changes && !a.cause.Waits {
		a.pending, a.pendingUntil = a.cause.Mark, now.Add(lateWindow)
	}
	if a.cause.Edits {
		a.editedUntil = now.Add(lateWindow)
	}
}

// close stops attributing requests to the last action.
func (a *activity) close() {
	a.cause, a.active, a.until, a.pending, a.editedUntil = Cause{}, false, time.Time{}, signs.Unmarked, time.Time{}
	a.followUps, a.kept = nil, nil
}

// situation says whether the request is the agent's, and what its control said.
func (a *activity) situation(r request) policy.Situation {
	s := policy.Situation{Acting: a.isOpen(), Controls: a.cause.Controls, Loading: time.Now().Before(a.loadingUntil), Typed: a.entries.typed}
	if s.Acting {
		s.Mark, s.Control, s.SignsIn = a.cause.Mark, a.cause.Control, a.cause.SignsIn
	}
	if !s.Acting || !r.IsNavigation() { // a page that the agent opens meanwhile is not the earlier control's doing
		s.Mark = max(s.Mark, a.pendingMark())
	}
	isTimer := a.timers[r.kind]
	carries, isSearch := a.entries.carriedBy(r, !isTimer)
	s.Entered, s.Searched = carries && !isSearch, isSearch
	s.AfterSave = a.followUps != nil && !a.followUps[r.kind] && (s.Acting || s.Loading)
	if r.IsSafeMethod() {
		s.Repeated, s.HeldBefore, s.Chosen = a.loaded[pollKey(r.Request)], a.heldBefore[r.change.Identity()], r.URL == a.chosen
		s.SignInRedirect = r.URL == a.signInRedirect
	}
	expected := s.Mark >= signs.Changes || time.Now().Before(a.editedUntil)
	s.Acting = s.Acting || carries || expected && !isTimer
	return s
}

// note remembers a request's verdict.
func (a *activity) note(r request, d policy.Decision) {
	if r.chosen {
		a.chosen, a.signInRedirect = wire.URL{}, wire.URL{}
	}
	if d.Rule == policy.RuleSignIn { // one press is one step
		a.cause.SignsIn, a.news.Saved = false, true
	}
	if a.followUps != nil && (d.Verdict == policy.Hold || d.Rule == policy.RuleAfterSave) {
		remember(a.followUps, r.kind)
	}
	if d.Verdict == policy.Hold && r.IsSafeMethod() || d.Rule == policy.RuleAfterSave && r.IsSafeMethod() {
		a.unsafe[r.URL.String()] = true
	}
	switch {
	case d.Verdict == policy.Hold:
		if a.caught = a.caught || d.Likely != api.LikelyRead; d.Rule == policy.RuleControl {
			a.heldBefore[r.change.Identity()] = true
		}
	case d.Rule == policy.RuleBackground:
		remember(a.timers, r.kind)
	case d.Verdict == policy.Pass && !r.IsAsset():
		a.noteRead(r)
	}
	if r.IsNavigation() && !r.IsSafeMethod() && !a.opened[r.URL.String()] {
		a.opened[r.URL.String()] = false
	}
}

// noteRead is for a request that has passed.
func (a *activity) noteRead(r request) {
	a.entries.noteCarried(r)
	remember(a.loaded, pollKey(r.Request))
	if a.isOpen() && !r.IsKeepAlive() {
		a.news.Fetched = true
	}
	if r.IsNavigation() {
		a.loadingUntil = time.Now().Add(loadingWindow)
	}
	if r.IsNavigation() && r.Header.Get("Sec-Fetch-Dest") != "iframe" {
		a.pending, a.editedUntil = signs.Unmarked, time.Time{} // their timers go with the page
		if r.IsSafeMethod() {
			remember(a.opened, r.URL.String())
			a.news.Opened = true
		}
	}
}

// notePassed keeps the window open for what a page does with a read that a person has let through.
func (a *activity) notePassed(r request) {
	a.noteRead(r)
	a.until, a.loadingUntil = time.Now().Add(windowTail), time.Now().Add(loadingWindow)
}

// kindOf is equal for requests that say the same is to be done.
func kindOf(c change.Change) string {
	if (wire.Request{Method: c.Method}).IsSafeMethod() {
		return c.Summary()
	}
	return shape.Of(c).Key()
}

// noteSent ends the action's mark, and keeps its window open for what the page does next.
func (a *activity) noteSent(r wire.Request) {
	a.cause.Mark, a.pending, a.until, a.editedUntil = signs.Unmarked, signs.Unmarked, time.Now().Add(windowTail), time.Time{}
	a.entries.noteSent(r)
	a.followUps, a.cause.Control = map[string]bool{}, ""
}

func (a *activity) noteRedirect(r request, to wire.URL, chosen bool) {
	page, _ := wire.ParseURL(a.cause.Page) // a blank page matches nothing
	samePath := to.Origin() == page.Origin() && to.Path == page.Path
	switch {
	case chosen:
		a.chosen = to
	case a.isOpen() && !r.IsAsset() && r.URL != to && samePath && (to.Query == page.Query || r.URL.Path != page.Path) && len(a.bounces) < maxHeld:
		a.bounces, a.unsafe[r.URL.String()] = append(a.bounces, Bounce{Link: r.URL, Page: page}), true
	}
}

func remember(set map[string]bool, key string) {
	if len(set) == maxRemembered {
		clear(set)
	}
	set[key] = true
}

// pollKey is equal for two reads that differ only in a time or a counter.
func pollKey(r wire.Request) string {
	parts := []string{r.URL.Origin(), r.URL.Path}
	for _, f := range policy.LinkOf(r).Query {
		if !signs.IsCounter(f) {
			parts = append(parts, f.Name, f.Value)
		}
	}
	return change.Hash(parts...)
}
