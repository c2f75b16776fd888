package browser

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/input"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// Give passes on a person's input.
func (b *Browser) Give(ctx context.Context, a surface.Action) (err error) {
	t := b.tab()
	b.entered = nil // the person may change what the agent filled in
	switch {
	case a.Kind == "click" && a.X != nil && a.Y != nil:
		t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: *a.X, Y: *a.Y})
		t.mouse(input.DispatchMouseEventParams{Type: "mousePressed", X: *a.X, Y: *a.Y, Button: "left", Buttons: 1, ClickCount: 1})
		err = t.input(ctx, t.mouse(input.DispatchMouseEventParams{Type: "mouseReleased", X: *a.X, Y: *a.Y, Button: "left", ClickCount: 1}))
	case a.Kind == "scroll":
		err = t.input(ctx, t.mouse(input.DispatchMouseEventParams{Type: "mouseWheel", X: viewportWidth / 2, Y: viewportHeight / 2, DeltaY: a.DY}))
	case a.Kind == "type" && strings.ContainsFunc(a.Typed(), unicode.IsControl): // it was pasted
		err = t.input(ctx, t.insert(a.Typed()))
	case a.Kind == "type" && a.Typed() != "":
		err = t.typePiece(ctx, []rune(a.Typed()), nil)
	case a.Kind == "type":
	case a.Kind == "press":
		err = t.press(ctx, a.Key)
	case a.Kind == "back":
		err = t.back(ctx)
	default:
		return fault.New(fault.UnsupportedAction, "a person can click, type, press, scroll and go back").Next("Use the controls under the screen.")
	}
	if errors.Is(err, errBlocked) {
		return nil
	}
	return err
}
