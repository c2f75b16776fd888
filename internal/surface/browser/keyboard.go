package browser

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

var keyCodes = map[string]int64{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
}

func keyEvent(c chord.Chord) input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{Modifiers: int64(c.Modifiers), Key: c.Key, Code: c.Key, WindowsVirtualKeyCode: keyCodes[c.Key]}
	switch {
	case c.Key == "Enter":
		event.Text = "\r"
	case c.Function() > 0:
		event.WindowsVirtualKeyCode = 111 + int64(c.Function())
	case c.Character() != 0:
		describeCharacter(&event, c.Character())
	}
	if c.Modifiers&^chord.Shift != 0 {
		event.Text = ""
	}
	return event
}

// usKeys are the keys of a US keyboard, apart from the letters, with the characters that each types without and with Shift.
var usKeys = []struct {
	characters, code string
	keyCode          int64
}{
	{"1!", "Digit1", '1'},
	{"2@", "Digit2", '2'},
	{"3#", "Digit3", '3'},
	{"4$", "Digit4", '4'},
	{"5%", "Digit5", '5'},
	{"6^", "Digit6", '6'},
	{"7&", "Digit7", '7'},
	{"8*", "Digit8", '8'},
	{"9(", "Digit9", '9'},
	{"0)", "Digit0", '0'},
	{";:", "Semicolon", 186},
	{"=+", "Equal", 187},
	{",<", "Comma", 188},
	{"-_", "Minus", 189},
	{".>", "Period", 190},
	{"/?", "Slash", 191},
	{"`~", "Backquote", 192},
	{"[{", "BracketLeft", 219},
	{`\|`, "Backslash", 220},
	{"]}", "BracketRight", 221},
	{`'"`, "Quote", 222},
	{" ", "Space", ' '},
}

// describeCharacter gives the codes that masks read in place of the character. Other scripts' keys have none.
func describeCharacter(event *input.DispatchKeyEventParams, r rune) {
	event.Code, event.Text = "", string(r)
	shifted := false
	if upper := unicode.ToUpper(r); r <= unicode.MaxASCII && unicode.IsLetter(r) {
		event.Code, event.WindowsVirtualKeyCode, shifted = "Key"+string(upper), int64(upper), r == upper
	}
	for _, key := range usKeys {
		if i := strings.IndexRune(key.characters, r); i >= 0 {
			event.Code, event.WindowsVirtualKeyCode, shifted = key.code, key.keyCode, i == 1
		}
	}
	if shifted {
		event.Modifiers |= int64(chord.Shift)
	}
}

// key sends a key's press and release, and waits for neither.
func (t *tab) key(event input.DispatchKeyEventParams) (down, up pending[struct{}]) {
	if event.Type = "keyDown"; event.Text == "" {
		event.Type = "rawKeyDown"
	}
	event.UnmodifiedText = event.Text
	down = pending[struct{}](send(t.browser.conn, t.session, input.DispatchKeyEvent, event))
	event.Type, event.Text, event.UnmodifiedText = "keyUp", "", ""
	return down, pending[struct{}](send(t.browser.conn, t.session, input.DispatchKeyEvent, event))
}

// press sends the keys together, and waits for the last.
func (t *tab) press(ctx context.Context, chords ...string) error {
	var last pending[struct{}]
	for _, text := range chords {
		c, err := chord.Parse(text)
		if err != nil {
			return err
		}
		_, last = t.key(keyEvent(c))
	}
	if len(chords) == 0 {
		return nil
	}
	return t.input(ctx, last)
}

func (t *tab) insert(text string) pending[struct{}] {
	return pending[struct{}](send(t.browser.conn, t.session, input.InsertText, input.InsertTextParams{Text: text}))
}

// focus moves the keyboard to the element, and makes sure that it got there and is not covered.
func (e *element) focus(ctx context.Context) error {
	w := e.world
	if e.nodes == nil {
		e.nodes = w.askNodes(e.Ref)
	}
	node, err := e.nodes(ctx, e.Ref)
	if err != nil {
		return undelivered(err)
	}
	// This first, so that the last field's suggestions close and cover nothing.
	send(w.tab.browser.conn, w.session, dom.Focus, dom.FocusParams{BackendNodeID: node})
	s, err := e.aim(ctx, -1)
	e.inPlace = s.Focused && e.Box != nil && slices.Equal(e.Box, s.Box)
	if err == nil && (!s.Focused || w.parent != nil) { // only a click is sure to move the keyboard between frames
		if err = e.takeFocusByClick(ctx); err == nil {
			s, err = e.hitTest(ctx, -1)
		}
	}
	switch {
	case err != nil:
		return err
	case !s.Focused:
		return e.refuse("does not take the keyboard")
	case s.Credential != e.Credential:
		return fault.New(fault.StaleObservation, "%s %q has become a password field", e.Role, e.Name).Next(lookAgain)
	}
	e.Value = s.Value
	return nil
}

// takeFocusByClick clicks only what a click does nothing else to.
func (e *element) takeFocusByClick(ctx context.Context) error {
	if !e.takesText() {
		return nil
	}
	return e.click(ctx, leftClick)
}

// withKeyboard runs do once the keyboard is where the action means it to be.
func (e *element) withKeyboard(a surface.Action, do run) run {
	return func(ctx context.Context) error {
		if a.HasElement() {
			if err := e.focus(ctx); err != nil {
				return err
			}
			return do(ctx)
		}
		now, err := match{world: e.world}.inspect(ctx, false)
		if err != nil {
			return err
		}
		if now.Ref != e.Ref {
			return fault.New(fault.StaleObservation, "the page has moved the keyboard elsewhere").Next(lookAgain)
		}
		return do(ctx)
	}
}

func (e *element) planPress(a surface.Action) (run, error) {
	c, err := chord.Parse(a.Key)
	if err != nil {
		return nil, err
	}
	if c.UsesClipboard() {
		return nil, surface.ClipboardKey(a.Key)
	}
	return e.withKeyboard(a, func(ctx context.Context) error {
		if c.Key == "Enter" {
			return e.pressEnter(ctx, a.Key)
		}
		return e.world.tab.press(ctx, a.Key)
	}), nil
}

// checkKeyboard lets a page pass the keyboard on from box to box, but not to a credential.
func (e *element) checkKeyboard(ctx context.Context) error {
	safe := false
	if err := e.world.call(ctx, &safe, "keyboardIsSafe"); err != nil || safe {
		return undelivered(err)
	}
	return errKeyboardAtRisk
}

var errKeyboardAtRisk = fault.New(fault.Prohibited, "the page moved the keyboard to a credential field, a card field or a frame, so typing was stopped").
	Next("Look at the fresh view.")
