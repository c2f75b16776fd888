package browser

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

func (e *element) takesText() bool {
	return slices.Contains([]string{"text", "search", "email", "url", "tel", "number", "password", "textarea", "editor", "code"}, e.Kind)
}

func (e *element) planFill(text string, timeout time.Duration) (run, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if e.ReadOnly {
		return nil, e.refuse("is read-only").Next("If it has a picker, click it and choose there.")
	}
	if do, err := e.planPicker(text); do != nil || err != nil {
		return do, err
	}
	switch {
	case e.Kind == "code":
		return func(ctx context.Context) error { return e.fillCode(ctx, text) }, nil
	case !e.takesText():
		return nil, e.refuse("does not take text").Next("Use select, check or click on it. A grid's cell usually opens its editor at a click with count 2.")
	case e.MaxLength > 0 && len(utf16.Encode([]rune(text))) > e.MaxLength:
		return nil, e.refuse("takes at most %d characters", e.MaxLength).Next("Shorten the text.")
	case strings.Contains(text, "\n") && !e.takesLines():
		return nil, fault.New(fault.InvalidAction, "%s %q takes one line", e.Role, e.Name).Next("Leave out the line ends.")
	}
	return func(ctx context.Context) error { return e.fill(ctx, text, timeout) }, nil
}

func (e *element) takesLines() bool {
	return e.Kind == "textarea" || e.Kind == "editor" || e.Kind == "code"
}

// isShared reports whether an editor may send each key to its server as it comes, which would split a text into several writes.
func (e *element) isShared() bool {
	b := e.world.tab.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	return e.Kind == "editor" && e.world.tab.hasSocket
}

// timerTimeout is how long a field's timers get, if typing sets any. Whatever comes later is found
// before the next action, so only the fill whose result the agent will read waits for long.
func (e *element) timerTimeout(a surface.Action) time.Duration {
	if a.Step == nil && a.Ref == e.world.tab.browser.lastOfRun {
		return 300 * time.Millisecond
	}
	return 20 * time.Millisecond
}

// paces lists the ways to enter a text, in the order in which they are tried.
func (e *element) paces(text string) []pace {
	const mostSlowKeys = 120
	switch {
	case e.isShared() && text != "":
		return []pace{inOnePiece, atOnce}
	case e.Kind == "editor" && text != "": // some lose their place among fast keys, but all take a paste
		return []pace{atOnce, pasted, asPaste}
	case e.takesLines(): // an editor may answer keys with lists, indents and closing brackets
		return []pace{atOnce, asPaste}
	case utf8.RuneCountInString(text) <= mostSlowKeys:
		return []pace{atOnce, slowly}
	}
	return []pace{atOnce}
}

func (e *element) fill(ctx context.Context, text string, timeout time.Duration) error {
	t := e.world.tab
	e.forgetEntry()
	if err := e.focus(ctx); err != nil {
		return err
	}
	if e.inPlace {
		t.browser.unsettled.typedInPlace++
	}
	var now typed
	var err error
	for _, p := range e.paces(text) {
		now, err = e.replaceText(ctx, text, p, timeout)
		wentElsewhere := now.Value == "" && now.ChangedPage // as into a code editor, which would get it twice
		if err != nil || now.Gone || !now.Kept || wentElsewhere || now.holds(text) {
			break
		}
		e.Value = now.Value
	}
	switch {
	case err != nil:
		return err
	case now.Strayed:
		return e.refuse("lost the keyboard before the whole text was typed; it holds %q", fault.Clip(now.Shown, 200)).
			Next("If the page passes the keyboard from box to box, use type.")
	case now.Gone: // a page may answer input by moving on
		return nil
	case !now.holds(text):
		return e.notTaken(now.reading)
	}
	return e.finishEntry(ctx, text, now, timeout)
}

// replaceText types over what the field holds, and lets no key reach another.
func (e *element) replaceText(ctx context.Context, text string, p pace, timeout time.Duration) (typed, error) {
	t := e.world.tab
	return e.watchTyping(ctx, true, timeout, func(start typingStart) error {
		// A number field that holds nonsense says that it is empty.
		if e.Value != "" || start.Head+start.Tail != "" || e.Kind == "number" || e.Kind == "editor" {
			err := e.selectAll(ctx)
			// In an empty box, Backspace removes the tag before it.
			if isEmpty := e.Kind == "editor" && plainText(e.Value) == "" && !e.Embeds; err == nil && !isEmpty && (text == "" || e.Kind == "editor" && p != inOnePiece) {
				err = t.press(ctx, "Backspace")
			}
			if err != nil {
				return err
			}
		}
		if p == atOnce && start.Frames { // keys that go to another frame cannot be stopped there
			p = oneByOne
		}
		if e.Kind == "editor" { // editors lose the caret's place as they tidy what was inserted
			return e.typeText(ctx, text, p, "Control+End")
		}
		return e.typeText(ctx, text, p)
	})
}

// selectAll clicks three times where Control+a does nothing, as in a field that cancels every key but a digit.
func (e *element) selectAll(ctx context.Context) error {
	selected := true
	err := e.world.tab.press(ctx, "Control+a")
	if err == nil && !e.takesLines() {
		err = e.world.call(ctx, &selected, "selectsAll")
	}
	if err != nil || selected {
		return err
	}
	return e.click(ctx, gesture{button: "left", count: 3, option: -1})
}
