package desktop

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// burst is how many characters are typed before the keyboard's place is checked again.
const burst = 200

func (d *Desktop) keyGesture(a aim) (g gesture, err error) {
	var chords []chord.Chord
	text := strings.ReplaceAll(a.Typed(), "\r\n", "\n")
	switch a.Kind {
	case "copy", "paste":
		chords = []chord.Chord{{Modifiers: chord.Control, Key: map[string]string{"copy": "c", "paste": "v"}[a.Kind]}}
		if a.Kind == "paste" {
			g.typed = "(pasted text)"
		}
		if g.key = a.Kind; a.Kind == "copy" && (a.on.masked || len(d.Config.Mask) > 0) {
			err = refuse(a.on, "may hold masked text, which cannot be copied")
		}
	case "press":
		c, err := chord.Parse(a.Key)
		if err != nil {
			return g, err
		}
		if c.UsesClipboard() && !a.Live {
			return g, surface.ClipboardKey(a.Key)
		}
		// Outside a text, a space or a letter presses a button.
		chords, g.key, g.title = []chord.Chord{c}, c.String(), "Press "+c.String()
		g.usuallySubmits = d.guard.UsuallySubmits(c) || c.Types() && !a.on.takesText()
		if c.Types() && a.on.takesText() {
			g.typed = c.Key
		}
	default:
		g.typed, err = text, d.checkText(a, text)
		if !a.on.takesText() && !a.on.isCredential() { // with no tree, a space may press a button
			g.key, g.title, g.usuallySubmits = "type "+text, "Type "+fault.Quoted(text), true
		}
		if a.Kind == "fill" {
			chords, g.typed = []chord.Chord{{Modifiers: chord.Control, Key: "a"}, {Key: "Backspace"}}, a.on.name+": "+text+"\n"
		}
		for _, r := range text {
			chords = append(chords, chord.Chord{Key: string(r)})
		}
	}
	g.give = func(ctx context.Context) error {
		if err := d.focusByClick(ctx, a); err != nil {
			return err
		}
		if err := d.pressKeys(ctx, a, chords); err != nil || a.Kind != "fill" {
			return err
		}
		return d.confirm(ctx, a.on, func(now *node) bool { return now.masked || d.screen.wholeText(ctx, now) == d.Conceal(text) })
	}
	return g, err
}

func (d *Desktop) checkText(a aim, text string) error {
	isRaw := d.App().Connect != ""
	switch n := a.on; {
	case !n.takesText() && (a.Kind == "fill" || !a.typesBlind() && !a.Live):
		return refuse(n, "does not take text").Next("Give the ref of a textbox; or click a cell or a canvas, and then type with no ref; or use press for a key.")
	case n.takesText() && !n.has(editable):
		return refuse(n, "is read-only")
	case strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && (isRaw || !n.has(multiLine) || r != '\n' && r != '\t')
	}):
		return fault.New(fault.InvalidAction, "here, typed text cannot hold a line end, a tab or any other control character").Next("Nothing was typed. Give each such key with the press action.")
	case isRaw && !n.isCredential():
		return d.guard.CheckText(text, a.screen())
	}
	return nil
}

// typesBlind reports whether the keyboard is somewhere that the tree does not describe as a field, though it may take text.
func (a aim) typesBlind() bool {
	return a.byOCR || a.on.isSurface() || a.on.role == "" && slices.ContainsFunc(a.nodes, (*node).isSurface)
}

// focusByClick clicks only what a click does nothing else to.
func (d *Desktop) focusByClick(ctx context.Context, a aim) error {
	if !a.HasElement() || a.keyboard() == a.on {
		return nil
	}
	if !a.on.takesText() {
		return refuse(a.on, "does not have the keyboard").Next("Click it, or reach it with Tab.")
	}
	if err := d.clickAt(a.at); err != nil {
		return err
	}
	return d.confirm(ctx, a.on, func(now *node) bool { return now.has(focused) })
}

// pressKeys presses keys, in bursts that the keyboard's spare keys can cover.
func (d *Desktop) pressKeys(ctx context.Context, a aim, chords []chord.Chord) error {
	x := d.screen.x
	for len(chords) > 0 {
		if err := d.screen.checkOwner(x.focused()); err != nil {
			return err
		}
		done := x.limit()
		count := max(1, x.lend(chords[:min(len(chords), burst)]))
		d.Expect(inputAnswer, inputPause)
		for _, c := range chords[:count] {
			x.press(c)
		}
		done()
		if err := x.flush(); err != nil || count == len(chords) {
			return err
		}
		s, err := d.lookAgain(ctx)
		if chords = chords[count:]; err != nil {
			return err
		}
		if now := s.keyboard(); !a.typesBlind() && now.object != a.on.object {
			return fault.New(fault.StaleObservation, "the app moved the keyboard elsewhere, so typing was stopped").Next("Look at the fresh view.")
		}
	}
	return nil
}
