package browser

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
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

// choose clicks an option of a custom select, and fails unless the page then shows it as chosen.
func (e *element) choose(ctx context.Context, option *element) error {
	var before reading
	if err := e.world.call(ctx, &before, "readChoice", e.Ref, option.Ref); err != nil {
		return undelivered(err)
	}
	if e.Role == "listbox" && before.Marked { // a click might undo it
		return nil
	}
	if err := option.click(ctx, leftClick); err != nil {
		return err
	}
	if err := e.world.tab.browser.Settle(ctx, surface.Requests); err != nil {
		return err
	}
	return e.confirmBy(ctx, func(now reading) bool { return showsChoice(before, now, option.Name) }, "readChoice", e.Ref, option.Ref)
}

// showsChoice looks for the option's mark or its name. Text that the click brought may be a longer or shorter form of the name.
func showsChoice(before, now reading, name string) bool {
	// While the list is open, the name may be only what was typed, and the mark only a highlight.
	if now.Marked && (!before.Marked || !now.Open) {
		return true
	}
	name = strings.ToLower(name)
	return slices.ContainsFunc(append(now.Texts, now.Value), func(text string) bool {
		shown := strings.ToLower(strings.TrimSpace(text))
		if text == before.Value || slices.Contains(before.Texts, text) {
			return shown == name && !now.Open
		}
		return shown != "" && (strings.Contains(shown, name) || strings.Contains(name, shown))
	})
}

// selectCustom opens a list that the page draws itself, and clicks each option
// once it is there. If the box takes text, the option's name is typed to bring it up.
func (e *element) selectCustom(ctx context.Context, values []string) error {
	t := e.world.tab
	for _, value := range values {
		wanted := surface.Locator{Role: "option", Name: value}
		var found []match
		look := func(timeout time.Duration) error {
			return t.watch(ctx, timeout, func(*world) (_ bool, err error) {
				found, err = t.browser.locate(ctx, e.world, wanted, maxFrameDepth)
				return len(found) > 0, err
			})
		}
		err := look(0)
		if isOpen := e.Role == "listbox" || e.Expanded; err == nil && (len(found) == 0 || !isOpen) {
			if err = e.click(ctx, leftClick); err == nil && e.takesText() && !e.ReadOnly {
				if err = e.checkKeyboard(ctx); err == nil {
					box := *e
					box.Ref = "" // the click may have moved the keyboard to a search box
					_, err = box.replaceText(ctx, value, atOnce, 0)
				}
			}
			if err == nil {
				err = look(stepTimeout)
			}
		}
		// A page may draw its list again for each key, and so replace the option as it is aimed at.
		for deadline := time.Now().Add(stepTimeout); err == nil; err = look(0) {
			if err = e.chooseOnly(ctx, found, value); !fault.Is(err, fault.StaleObservation) || time.Now().After(deadline) {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *element) chooseOnly(ctx context.Context, found []match, value string) error {
	if len(found) != 1 {
		return e.refuse("offers %d options named %q", len(found), fault.Clip(value, 100))
	}
	option, err := found[0].inspect(ctx, false)
	if err != nil {
		return err
	}
	if option.Disabled {
		return option.refuse("is disabled")
	}
	return e.choose(ctx, option)
}
