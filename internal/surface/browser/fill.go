package browser

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

func (e *element) takesText() bool {
	return slices.Contains([]string{"text", "search", "email", "url", "tel", "number", "password", "textarea", "editor"}, e.Kind)
}

// warmUp has the observer compile a fill's checks, when the first text field is shown. Later pages reuse them.
func (b *Browser) warmUp(shown []surface.Line) {
	if b.warm {
		return
	}
	for _, line := range shown {
		if role, _, _ := strings.Cut(strings.TrimSpace(line.Text), " "); line.Ref != "" && (role == "textbox" || role == "searchbox") {
			b.shown[line.Ref].ask("warmUp", line.Ref)
			b.warm = true
			return
		}
	}
}

func (e *element) planFill(text string) (run, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if e.ReadOnly {
		return nil, e.refuse("is read-only")
	}
	if do, err := e.planPicker(text); do != nil || err != nil {
		return do, err
	}
	switch {
	case !e.takesText():
		return nil, e.refuse("does not take text").Next("Use select, check or click on it.")
	case e.MaxLength > 0 && len(utf16.Encode([]rune(text))) > e.MaxLength:
		return nil, e.refuse("takes at most %d characters", e.MaxLength).Next("Shorten the text.")
	case strings.Contains(text, "\n") && e.Kind != "textarea" && e.Kind != "editor":
		return nil, fault.New(fault.InvalidAction, "%s %q takes one line", e.Role, e.Name).Next("Leave out the line ends.")
	}
	return func(ctx context.Context) error {
		if err := e.focus(ctx); err != nil {
			return err
		}
		if e.inPlace {
			e.world.tab.browser.unsettled.typedInPlace++
		}
		took := func(now reading) bool { return sameText(now.Value, text) }
		if text != "" && e.Value == "" && e.Kind != "number" && e.Kind != "editor" {
			return e.insertAndConfirm(ctx, text, took)
		}
		if err := e.replaceText(ctx, text); err != nil {
			return err
		}
		return e.confirm(ctx, took)
	}, nil
}

// insertAndConfirm sends the reading right behind the text. One that finds anything else is made again, in full.
func (e *element) insertAndConfirm(ctx context.Context, text string, took func(reading) bool) error {
	t := e.world.tab
	inserted, asked := t.insert(text), e.world.ask("readTyped", e.Ref)
	var now reading
	err, readErr := t.input(ctx, inserted), e.world.answer(ctx, asked, &now.Value)
	if err != nil || readErr == nil && now.Value != "" && took(now) {
		return err
	}
	return e.confirm(ctx, took)
}

func (e *element) replaceText(ctx context.Context, text string) error {
	t := e.world.tab
	// A number field that holds nonsense says that it is empty.
	if e.Value != "" || e.Kind == "number" || e.Kind == "editor" {
		keys := []string{"Control+a"}
		if text == "" || e.Kind == "editor" {
			keys = append(keys, "Backspace")
		}
		if err := t.press(ctx, keys...); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	if err := t.input(ctx, t.insert(text)); err != nil || e.Kind != "editor" {
		return err
	}
	return t.press(ctx, "Control+End") // editors lose the caret's place as they tidy what came in
}

// sameText lets a field space, group and capitalise what it was given, as input masks do.
func sameText(held, given string) bool {
	essence := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || strings.ContainsRune("()\u200b\ufeff", r) {
				return -1
			}
			return unicode.ToLower(r)
		}, text)
	}
	held, given = essence(held), essence(given)
	return held == given || given != "" && !strings.ContainsAny(given, "-/") && strings.NewReplacer("-", "", "/", "").Replace(held) == given && held[0] != '-'
}
