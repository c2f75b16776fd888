// Package chord reads a key and its modifiers, so that every surface and the policy spell one the same way.
package chord

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/fault"
)

// Modifiers are a set of keys that are held down.
type Modifiers int64

// The modifiers, with the bits that the DevTools protocol gives them.
const (
	Alt Modifiers = 1 << iota
	Control
	Meta
	Shift
)

var (
	modifiers = map[string]Modifiers{"alt": Alt, "control": Control, "ctrl": Control, "controlormeta": Control, "meta": Meta, "cmd": Meta, "shift": Shift}
	named     = strings.Fields("Backspace Tab Enter Escape PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown Insert Delete " +
		"F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12")
	aliases = map[string]string{
		"return": "Enter", "esc": "Escape", "del": "Delete", "space": " ", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	}
)

// A Chord is a named key, or one character, with its modifiers.
type Chord struct {
	Modifiers
	Key string
}

// Parse reads a chord such as "Enter", "a" or "Control+Shift+z".
func Parse(text string) (c Chord, err error) {
	for c.Key = text; ; {
		prefix, rest, found := strings.Cut(c.Key, "+")
		bit := modifiers[strings.ToLower(prefix)]
		if !found || bit == 0 {
			break
		}
		c.Modifiers, c.Key = c.Modifiers|bit, rest
	}
	if alias, ok := aliases[strings.ToLower(c.Key)]; ok {
		c.Key = alias
	}
	if i := slices.IndexFunc(named, func(name string) bool { return strings.EqualFold(name, c.Key) }); i >= 0 {
		c.Key = named[i]
		return c, nil
	}
	switch r := c.Character(); {
	case !unicode.IsPrint(r):
		return c, fault.New(fault.InvalidAction, "%q is not a key", fault.Clip(text, 40)).
			Next("Use one character or a name such as Enter, Tab, Escape or ArrowDown, after any of Control+, Shift+, Alt+ and Meta+.")
	case c.Modifiers&Shift != 0:
		c.Key = string(unicode.ToUpper(r))
	case c.Modifiers != 0:
		c.Key = string(unicode.ToLower(r))
	}
	return c, nil
}

// ParseModifiers reads the names of modifiers.
func ParseModifiers(names []string) (all Modifiers, err error) {
	for _, name := range names {
		bit := modifiers[strings.ToLower(name)]
		if all |= bit; bit == 0 {
			return 0, fault.New(fault.InvalidAction, "%q is not a modifier", fault.Clip(name, 40)).Next("Use Control, Shift, Alt or Meta.")
		}
	}
	return all, nil
}

// Character returns the key's character, or 0 for a named key.
func (c Chord) Character() rune {
	if r, size := utf8.DecodeRuneInString(c.Key); size > 0 && size == len(c.Key) {
		return r
	}
	return 0
}

// Types reports whether the chord does nothing but type its character.
func (c Chord) Types() bool { return c.Character() != 0 && c.Modifiers&^Shift == 0 }

// Function returns n for the key Fn, and 0 for any other.
func (c Chord) Function() int {
	return max(0, slices.Index(named, c.Key)-slices.Index(named, "F1")+1)
}

// UsesClipboard reports whether the chord commonly cuts, copies or pastes.
func (c Chord) UsesClipboard() bool {
	return c.Modifiers&(Control|Meta) != 0 && slices.Contains([]string{"c", "v", "x"}, strings.ToLower(c.Key)) ||
		c.Modifiers != 0 && c.Key == "Insert" || c.Modifiers == Shift && c.Key == "Delete"
}

// String is the one spelling of the chord.
func (c Chord) String() string {
	if c.Types() {
		return c.Key
	}
	var text string
	for _, name := range []string{"Control", "Alt", "Meta", "Shift"} {
		if c.Modifiers&modifiers[strings.ToLower(name)] != 0 {
			text += name + "+"
		}
	}
	return text + c.Key
}
