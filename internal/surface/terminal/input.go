package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

const escape = "\x1b"

// An input is text or a key, judged against the screen as it is now.
type input struct {
	text, key               string
	bytes                   string
	screen                  screen
	usuallySubmits, submits bool
}

func (t *Terminal) inputOf(a surface.Action) (in input, err error) {
	if t.tty == nil || t.tty.alive() != nil {
		return in, t.NotRunning()
	}
	if a.Ref != "" {
		return in, fault.New(fault.ForbiddenTarget, "a terminal has no refs").Next("Leave ref out: input goes where the cursor is.")
	}
	in.screen = t.tty.screen()
	if a.Kind == "type" {
		if in.text, in.bytes = a.Typed(), a.Typed(); strings.ContainsFunc(in.text, unicode.IsControl) {
			return in, fault.New(fault.InvalidAction, "typed text cannot hold a line end, a tab or any other control character").Next("Nothing was typed. Give each such key with the press action.")
		}
		if !in.screen.asksPassword {
			err = t.guard.CheckText(in.text, in.screen.Screen)
		}
	} else {
		c, err := chord.Parse(a.Key)
		if c = canonical(c); err == nil {
			in.bytes, err = encode(c, in.screen.applicationKeys)
		}
		if err != nil {
			return in, err
		}
		if in.key, in.usuallySubmits = c.String(), t.guard.UsuallySubmits(c); c.Types() {
			in.text = c.Key
		}
		// Alt only sends Escape first, which a program may pass over.
		bare := chord.Chord{Modifiers: c.Modifiers &^ chord.Alt, Key: c.Key}
		in.submits = t.guard.Submits(in.key, in.usuallySubmits, in.screen.Screen) || t.guard.Submits(bare.String(), false, in.screen.Screen)
	}
	// A program would read the two together as a function key.
	if in.screen.escaped && strings.ContainsAny(in.bytes[:min(1, len(in.bytes))], "[O") || in.bytes == escape+"[" || in.bytes == escape+"O" {
		return in, fault.New(fault.InvalidAction, "Escape followed by [ or O would spell another key").Next("Press that key by its name.")
	}
	return in, err
}

var controlAliases = map[string]string{"i": "Tab", "m": "Enter", "[": "Escape"}

// canonical gives one name to all chords that send the same bytes, so that no spelling escapes a rule.
func canonical(c chord.Chord) chord.Chord {
	if c.Modifiers&chord.Meta != 0 {
		c.Modifiers = c.Modifiers&^chord.Meta | chord.Alt
	}
	if c.Modifiers&chord.Control != 0 && c.Character() != 0 {
		c.Modifiers, c.Key = c.Modifiers&^chord.Shift, strings.ToLower(c.Key)
		c.Key = cmp.Or(controlAliases[c.Key], map[string]string{"@": " "}[c.Key], c.Key)
	}
	if plainKeys[c.Key] != "" && c.String() != "Shift+Tab" {
		c.Modifiers &= chord.Alt
	}
	return c
}

var (
	plainKeys = map[string]string{"Enter": "\r", "Tab": "\t", "Backspace": "\x7f", "Escape": escape}
	// xterm ends these with a letter, and numbers the others.
	letteredKeys = map[string]string{"ArrowUp": "A", "ArrowDown": "B", "ArrowRight": "C", "ArrowLeft": "D", "Home": "H", "End": "F", "F1": "P", "F2": "Q", "F3": "R", "F4": "S"}
	numberedKeys = map[string]int{"Insert": 2, "Delete": 3, "PageUp": 5, "PageDown": 6, "F5": 15, "F6": 17, "F7": 18, "F8": 19, "F9": 20, "F10": 21, "F11": 23, "F12": 24}
)

// encode returns what xterm sends for a chord.
func encode(c chord.Chord, applicationKeys bool) (string, error) {
	modifier := 1
	for bit, value := range map[chord.Modifiers]int{chord.Shift: 1, chord.Alt: 2, chord.Control: 4} {
		if c.Modifiers&bit != 0 {
			modifier += value
		}
	}
	letter, number := letteredKeys[c.Key], numberedKeys[c.Key]
	switch {
	case letter != "" && modifier > 1:
		return fmt.Sprintf("%s[1;%d%s", escape, modifier, letter), nil
	case letter != "" && (applicationKeys || c.Function() > 0):
		return escape + "O" + letter, nil
	case letter != "":
		return escape + "[" + letter, nil
	case number > 0 && modifier > 1:
		return fmt.Sprintf("%s[%d;%d~", escape, number, modifier), nil
	case number > 0:
		return fmt.Sprintf("%s[%d~", escape, number), nil
	case c.String() == "Shift+Tab":
		return escape + "[Z", nil
	}
	sent := c.Key
	if plain, isNamed := plainKeys[c.Key]; isNamed {
		sent = plain
	} else if upper := unicode.ToUpper(c.Character()); c.Modifiers&chord.Control != 0 {
		if upper != ' ' && (upper < '@' || upper > '_') {
			return "", fault.New(fault.InvalidAction, "a terminal has no key %s", c).Next("Control goes with a letter.")
		}
		sent = string(upper & 0x1f)
	}
	if c.Modifiers&chord.Alt != 0 {
		sent = escape + sent
	}
	return sent, nil
}
