package browser

import (
	"context"
	"strings"
	"time"

	"interlock/internal/surface"
)

// planUndo returns the Plan.Undo of an action on the element.
func (e *element) planUndo(a surface.Action) func(context.Context) (run, error) {
	if a.Kind != "fill" {
		return nil
	}
	before := e.Value
	return func(ctx context.Context) (run, error) {
		if e.Kind == "code" {
			return e.undoCode(), nil
		}
		var now reading
		err := e.world.call(ctx, &now, "readBack", e.Ref)
		if isGone(err) || err == nil && (now.Gone || now.holds(before)) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if e.Kind == "editor" && before != "" {
			return func(ctx context.Context) error { return e.undoEdits(ctx, before) }, nil
		}
		e.Focused = true // so that it is not left, which could save it
		refill, err := e.planFill(before, 20*time.Millisecond)
		return func(ctx context.Context) error {
			defer e.forgetEntry()
			return refill(ctx)
		}, err
	}
}

// undoEdits uses the editor's own history, since typing the old text again would lose its formatting.
func (e *element) undoEdits(ctx context.Context, before string) error {
	const mostSteps = 200
	var now reading
	err := e.focus(ctx)
	for step := 0; err == nil && step < mostSteps; step++ {
		if err = e.world.tab.press(ctx, "Control+z"); err == nil {
			err = e.world.call(ctx, &now, "readBack", e.Ref)
		}
		if err == nil && (now.Gone || now.holds(before)) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	return e.notTaken(now)
}

// undoCode returns nil if the editor's text was never replaced.
func (e *element) undoCode() run {
	if e.wholeValue == nil {
		return nil
	}
	before := strings.ReplaceAll(*e.wholeValue, "\r\n", "\n")
	return func(ctx context.Context) error { return e.fillCode(ctx, before) }
}
