package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// An entry is a field that was filled. Its widget may yet change it, in a timer or when it is
// left, so it is read again as the next action begins, and before that action can submit it.
type entry struct {
	field       *element
	asked, held string
}

func (e *element) forgetEntry() {
	b := e.world.tab.browser
	b.entered = slices.DeleteFunc(b.entered, func(other entry) bool { return other.field.Ref == e.Ref })
}

// noteEntry keeps a field that holds what was asked, and tells the agent of any formatting.
func (e *element) noteEntry(asked string, now reading) {
	b := e.world.tab.browser
	e.forgetEntry()
	b.entered = append(b.entered, entry{e, asked, now.Value})
	if now.Value != asked && (e.Kind != "editor" || !slices.Equal(strings.Fields(strings.Trim(now.Value, "\ufeff\u200b")), strings.Fields(asked))) {
		b.tell("value_formatted", "%s %q shows the value as %q", e.Role, e.Name, fault.Clip(now.Shown, 200))
	}
}

// finishEntry leaves the field and comes back, so that its change and blur handlers have their say now.
// It does not where that could close a list of suggestions, or an editor that the page opened with the keyboard in it.
func (e *element) finishEntry(ctx context.Context, text string, now typed, timeout time.Duration) error {
	if !now.Kept || now.ChangedPage || now.Waits || e.Suggests || e.Focused || e.Kind == "editor" {
		e.noteEntry(text, now.reading)
		return nil
	}
	var left struct {
		reading
		Selected bool
	}
	err := e.world.call(ctx, &left, "readAfterLeaving", e.Ref, timeout.Milliseconds())
	if isGone(err) || err == nil && left.Gone {
		return nil
	}
	if err == nil && left.Selected { // or more typing would replace the text
		err = e.world.tab.press(ctx, "Control+End")
	}
	if err != nil {
		return err
	}
	if !e.accepts(ctx, text, left.reading) {
		return e.notTaken(left.reading)
	}
	return nil
}

// accepts reports whether the field still has the value that was asked for, or has made a tag of it.
func (e *element) accepts(ctx context.Context, asked string, now reading) bool {
	if now.holds(asked) {
		e.noteEntry(asked, now)
		return true
	}
	e.forgetEntry()
	moved := false
	if now.Value == "" && e.world.call(ctx, &moved, "showsBeside", e.Ref, asked) == nil && moved {
		e.world.tab.browser.tell("value_moved", "%s %q is empty, and the text now stands beside it", e.Role, e.Name)
	}
	return moved
}

// checkEntries fails, once, if a filled field has come to hold another value. Chosen is the name of what
// has just been pressed, which may be a suggestion that was meant to replace it.
func (b *Browser) checkEntries(ctx context.Context, chosen string) error {
	entries := slices.Clone(b.entered)
	var asked []pending[runtime.CallFunctionOnResult]
	for _, en := range entries {
		asked = append(asked, en.field.world.ask("readBack", en.field.Ref))
	}
	for i, en := range entries {
		e, now := en.field, reading{}
		switch err := e.world.answer(ctx, asked[i], &now); {
		case isGone(err) || errors.Is(err, errBlocked) || err == nil && (now.Gone || now.Value == en.held):
		case err != nil:
			return err
		case chosen != "" && now.Value != "" && (holdsText(now.Value, chosen) || holdsText(chosen, now.Value)):
			e.forgetEntry()
		case !e.accepts(ctx, en.asked, now):
			return fault.New(fault.NotActionable, "the page changed %s %q to %q after it was filled, so this action was not done", e.Role, e.Name, fault.Clip(now.Shown, 200)).
				Next("Fill it again, in the format that it wants. If that value is right, repeat this action.")
		}
	}
	return nil
}

// checkingEntries has an action check the filled fields first. After it, a change to them may be its doing.
func (e *element) checkingEntries(a surface.Action, do run) run {
	b := e.world.tab.browser
	if slices.Contains([]string{"fill", "type", "scroll", "hover", "copy", "extract"}, a.Kind) {
		return do
	}
	return func(ctx context.Context) error {
		if err := b.checkEntries(ctx, ""); err != nil {
			return err
		}
		err := do(ctx)
		onlyLeft := a.Kind == "press" && strings.HasSuffix(strings.ToLower(a.Key), "tab") && !e.Suggests
		if err == nil && onlyLeft {
			return b.checkEntries(ctx, "")
		}
		b.entered = nil
		return err
	}
}

// pressEnter keeps a form from being submitted with a value that Enter itself made the field change.
func (e *element) pressEnter(ctx context.Context, key string) error {
	w, t := e.world, e.world.tab
	if e.Suggests || !slices.ContainsFunc(t.browser.entered, func(en entry) bool { return en.field.Ref == e.Ref }) {
		return t.press(ctx, key)
	}
	if err := w.call(ctx, nil, "guardSubmit", e.Ref); err != nil {
		return undelivered(err)
	}
	err, stopped := t.press(ctx, key), false
	if endErr := w.call(ctx, &stopped, "endSubmit"); err == nil && !isGone(endErr) {
		err = endErr
	}
	if err != nil || !stopped {
		return err
	}
	if err := t.browser.checkEntries(ctx, ""); err != nil {
		return err
	}
	return t.press(ctx, key)
}
