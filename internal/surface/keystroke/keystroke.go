// Package keystroke is for programs whose writes cannot be caught on the wire. There the
// input that submits is the proposal: shown with its screen, and void if that changes.
package keystroke

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// A Screen is what a program shows.
type Screen struct {
	Lines []string
	// Notes say what is highlighted or coloured.
	Notes []string
	// Unmasked is the same with nothing hidden. It is only ever compared.
	Unmasked string
	// State is whatever else must not change, such as where the cursor is.
	State string
}

// A Guard follows what one launch of an app is given. Any goroutine may call it.
type Guard struct {
	Name string
	App  surface.App

	mu        sync.Mutex
	given     string   // since the last submit
	untouched []string // the screen before the typing that is under way
}

// screenSalt keeps a digest from giving away what is masked.
var screenSalt = rand.Text()

// Steady returns a digest of a screen without what changes by itself.
func (g *Guard) Steady(s Screen) string {
	text := s.Unmasked
	for _, volatile := range g.App.Volatile {
		text = volatile.ReplaceAllLiteralString(text, "")
	}
	return change.Hash(screenSalt, text, s.State)
}

var harmless = strings.Fields("Tab Shift+Tab Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight Control+c")

// UsuallySubmits reports whether a key is a write where no screen says otherwise. Over a
// raw connection that is any key which neither types nor moves, since Control+d or Escape may send.
func (g *Guard) UsuallySubmits(c chord.Chord) bool {
	isEnter := c.Key == "Enter" || c.Modifiers&chord.Control != 0 && strings.ContainsRune("mjMJ", c.Character())
	return isEnter || c.Function() > 0 || g.App.Connect != "" && !c.Types() && !slices.Contains(harmless, c.String())
}

// Submits reports whether a key, or a control's name, is a write on this screen.
func (g *Guard) Submits(key string, usually bool, s Screen) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	untouched := g.untouched
	if untouched == nil {
		untouched = s.Lines
	}
	return g.App.Rules.Submits(key, usually, s.Lines, untouched)
}

// CheckText refuses text with a character that is a write on this screen.
func (g *Guard) CheckText(text string, s Screen) error {
	for _, r := range text {
		if g.Submits(string(r), false, s) {
			return fault.New(fault.InvalidAction, "%q submits on this screen, so it cannot be typed", r).Next("Give it with the press action, which holds it for approval.")
		}
	}
	return nil
}

// Typed notes text that the app is given on this screen.
func (g *Guard) Typed(text string, s Screen) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.given += strings.ReplaceAll(text, "⟨", "⟨⟨"); g.untouched == nil {
		g.untouched = append([]string{}, s.Lines...)
	}
}

// Pressed notes other input that is no write. If it usually is one, it leads to another screen.
func (g *Guard) Pressed(key string, usuallySubmits bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.given += "⟨" + key + "⟩"; usuallySubmits {
		g.untouched = nil
	}
}

// An Input is a key or a click that submits.
type Input struct {
	// Key is its name in a policy, and Title in a sentence.
	Key, Title string
	// Look returns the screen as it is now.
	Look func(context.Context) (Screen, error)
	Give func(context.Context) error
}

// Propose returns the input on this screen as a proposal.
func (g *Guard) Propose(in Input, s Screen) change.Proposal {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := &proposal{guard: g, input: in, screen: g.Steady(s)}
	digest := change.Hash(g.Name, in.Key, g.given, p.screen)
	p.change = change.Change{
		Kind: change.Input, Title: in.Title + " in " + g.Name, Method: "PRESS", Path: "/" + g.Name + "/" + url.PathEscape(in.Key), Digest: digest, Content: digest,
		Warning: "Interlock cannot see what this will send. Judge it by the screen.",
		Fields: []change.Field{
			{ID: "b1", In: change.InBody, Name: "typed", Label: "Typed since the last submit", Value: g.given, ReadOnly: true},
			{ID: "screen", In: change.InContext, Name: "screen", Label: "The screen", Type: change.Screen, Value: strings.Join(slices.Concat(s.Lines, s.Notes), "\n"), ReadOnly: true},
		},
	}
	if g.App.Connect != "" {
		p.change.Origin = change.RawOrigin(g.App.Connect)
	}
	return p
}

type proposal struct {
	change.Fixed
	guard   *Guard
	input   Input
	screen  string
	change  change.Change
	decided atomic.Bool
}

func (p *proposal) Change() change.Change { return p.change }
func (p *proposal) Drop()                 { p.decided.Store(true) }
func (p *proposal) Abandon()              {}

func (p *proposal) Connect(ctx context.Context) (change.Sender, error) {
	if now, err := p.input.Look(ctx); err != nil || p.guard.Steady(now) != p.screen {
		return nil, fault.From(fault.Drifted("the screen has changed since the input was held", fault.Difference{Kind: fault.OfPreview, Expected: "as shown", Seen: "different"})).
			Next("Nothing was sent. Look at the screen, and give the input again.")
	}
	return p, nil
}

func (p *proposal) Send(ctx context.Context) (change.Response, error) {
	// Once more, since recording the send took time.
	if _, err := p.Connect(ctx); err != nil || ctx.Err() != nil || p.decided.Swap(true) {
		return change.Response{}, errors.Join(err, ctx.Err(), change.ErrNotSent)
	}
	p.guard.mu.Lock()
	p.guard.given, p.guard.untouched = "", nil
	p.guard.mu.Unlock()
	return change.Response{}, p.input.Give(ctx)
}
