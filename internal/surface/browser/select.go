package browser

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
)

func (e *element) planSelect(values []string) (run, error) {
	if e.Kind != "select" {
		return func(ctx context.Context) error { return e.selectCustom(ctx, values) }, nil
	}
	if len(values) != 1 && !e.Multiple {
		return nil, fault.New(fault.InvalidAction, "%s %q takes exactly one option", e.Role, e.Name).Next("Give one value.")
	}
	want := make([]bool, len(e.Options))
	for _, value := range values {
		i, err := e.optionIndex(value)
		if err != nil {
			return nil, err
		}
		want[i] = true
	}
	took := func(options []option) bool {
		return slices.EqualFunc(options, want, func(o option, selected bool) bool { return o.Selected == selected })
	}
	return func(ctx context.Context) (err error) {
		if took(e.Options) {
			return nil
		}
		if e.Role == "listbox" {
			err = e.clickOptions(ctx, want)
		} else {
			err = e.pickFromMenu(ctx, slices.Index(want, true))
		}
		if err != nil {
			return err
		}
		return e.confirm(ctx, func(now reading) bool { return took(now.Options) })
	}, nil
}

// optionIndex prefers a label, since that is what the agent was shown.
func (e *element) optionIndex(value string) (int, error) {
	for _, same := range []func(option) bool{
		func(o option) bool { return o.Label == value },
		func(o option) bool { return o.Value == value },
		func(o option) bool { return strings.EqualFold(o.Label, strings.TrimSpace(value)) },
	} {
		if i := slices.IndexFunc(e.Options, func(o option) bool { return same(o) && o.Usable }); i >= 0 {
			return i, nil
		}
	}
	return 0, e.refuse("has no option %q that can be chosen", fault.Clip(value, 100)).Next("Observe its ref to list its options.")
}

// letterFor returns the one key that chooses an option in a closed menu, if no other option could answer to it.
func (e *element) letterFor(index int) string {
	initial := func(o option) rune {
		first, _ := utf8.DecodeRuneInString(o.Label)
		return unicode.ToLower(first)
	}
	letter := initial(e.Options[index])
	for i, o := range e.Options {
		if letter < 'a' || letter > 'z' || i != index && (initial(o) == letter || initial(o) > unicode.MaxASCII) { // accents are folded
			return ""
		}
	}
	return string(letter)
}

// pickFromMenu uses one key, or else opens the menu first, so that the page hears one change and not one for each option passed.
func (e *element) pickFromMenu(ctx context.Context, index int) error {
	if err := e.focus(ctx); err != nil {
		return err
	}
	t := e.world.tab
	// Keys that soon follow one another would be read as one word.
	if letter := e.letterFor(index); letter != "" && t.browser.typedInto != e.Ref {
		t.browser.typedInto = e.Ref
		return t.press(ctx, letter)
	}
	if err := t.press(ctx, "Space"); err != nil {
		return err
	}
	keys := []string{"Home"}
	for _, o := range e.Options[:index] {
		if o.Usable {
			keys = append(keys, "ArrowDown")
		}
	}
	return t.press(ctx, append(keys, "Enter")...)
}

func (e *element) clickOptions(ctx context.Context, want []bool) error {
	for i, o := range e.Options {
		g := leftClick
		if g.option = i; e.Multiple {
			g.modifiers = int64(chord.Control)
		}
		if o.Selected != want[i] && (e.Multiple || want[i]) {
			if err := e.click(ctx, g); err != nil {
				return err
			}
		}
	}
	return nil
}
