package browser

import (
	"context"
	"strings"
	"time"

	"interlock/internal/fault"
)

// fillCode pastes over an editor's text, since typing would be answered with indents and closing brackets.
// It reads the text back by copying, since only the lines in sight are drawn.
func (e *element) fillCode(ctx context.Context, text string) error {
	t := e.world.tab
	if err := e.focus(ctx); err != nil {
		return err
	}
	return t.browser.withClipboard(ctx, func(c clipboard) error {
		before, err := e.copyCode(ctx, c)
		if err == nil && before == "" && strings.Contains(strings.TrimSpace(e.Value), "\n") { // one line may be a placeholder
			return e.refuse("does not let its text be copied, so a fill could not be checked or undone").Next("Use type, and look at the result.")
		}
		if err == nil {
			e.wholeValue = &before
			err = c.write(ctx, text)
		}
		if err == nil && text == "" {
			err = e.pressIn(ctx, "Control+a", "Backspace")
		} else if err == nil {
			err = e.pressIn(ctx, "Control+a", "Control+v")
		}
		if err != nil {
			return err
		}
		const timeout = 500 * time.Millisecond
		for deadline := time.Now().Add(timeout); ; {
			now, err := e.copyCode(ctx, c)
			switch {
			case err != nil:
				return err
			case sameCode(now, text):
				return e.pressIn(ctx, "Control+End")
			case time.Now().After(deadline) && sameCode(now, before):
				return e.refuse("did not take the text; it may be read-only")
			case time.Now().After(deadline):
				return e.refuse("changed the text as it was pasted: it has %d characters, not %d", len([]rune(now)), len([]rune(text)))
			}
		}
	})
}

func sameCode(held, asked string) bool {
	return strings.TrimRight(strings.ReplaceAll(held, "\r\n", "\n"), "\n") == strings.TrimRight(asked, "\n")
}

func (e *element) copyCode(ctx context.Context, c clipboard) (string, error) {
	if err := c.write(ctx, ""); err != nil {
		return "", err
	}
	if err := e.pressIn(ctx, "Control+a", "Control+c"); err != nil {
		return "", err
	}
	return c.read(ctx)
}

// pressIn presses keys that no other element can get, and gives the page a frame after each.
func (e *element) pressIn(ctx context.Context, keys ...string) error {
	now, err := e.watchTyping(ctx, true, 0, func(typingStart) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			if err = e.checkKeyboard(ctx); err == nil {
				err = e.world.tab.press(ctx, keys[i])
			}
			if err == nil {
				err = e.world.call(ctx, nil, "nextFrame")
			}
		}
		return err
	})
	if err == nil && (now.Strayed || now.Gone) {
		return fault.New(fault.StaleObservation, "%s %q lost the keyboard before it had the text", e.Role, e.Name).Next("Look at the fresh view.")
	}
	return err
}
