package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// A hand is the state of a person's mouse.
type hand struct {
	button string          // the one that is down
	drag   json.RawMessage // what the browser's own drag and drop carries, once it has begun
}

var (
	buttonBits = map[string]int{"left": 1, "right": 2, "middle": 4}
	// The generated types would leave out a delta of zero, and Chromium wants both.
	mouseEvent = cdp.Command[map[string]any, struct{}]{Method: input.DispatchMouseEvent.Method}
	dragEvent  = cdp.Command[map[string]any, struct{}]{Method: input.DispatchDragEvent.Method}
)

// Give passes on a person's input.
func (b *Browser) Give(ctx context.Context, a surface.Action) (err error) {
	t := b.tab()
	b.entered = nil // the person may change what the agent filled in
	b.mu.Lock()
	b.passing = passingMessages{private: true}
	b.mu.Unlock()
	switch pointed := a.X != nil && a.Y != nil; {
	case a.Kind == "click" && pointed:
		err = cmp.Or(b.giveMouse(ctx, t, surface.MouseDown, a), b.giveMouse(ctx, t, surface.MouseUp, a))
	case slices.Contains([]string{surface.MouseMove, surface.MouseDown, surface.MouseUp, surface.Wheel}, a.Kind) && pointed:
		err = b.giveMouse(ctx, t, a.Kind, a)
	case a.Kind == "scroll":
		width, height := b.window()
		a.X, a.Y = new(width/2), new(height/2)
		err = b.giveMouse(ctx, t, surface.Wheel, a)
	case a.Kind == "select" && len(a.Values) == 1:
		err = b.giveChoice(ctx, t, a.Count, a.Values[0])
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
		return fault.New(fault.UnsupportedAction, "a person can use the mouse, type, press keys, choose from a menu and go back").Next("Use the screen, or the controls under it.")
	}
	if a.Kind != surface.MouseMove && a.Kind != surface.Wheel { // a menu opens with no redraw
		b.mu.Lock()
		b.watch.redrawn()
		b.mu.Unlock()
	}
	if errors.Is(err, errBlocked) {
		return nil
	}
	return err
}

func (b *Browser) giveMouse(ctx context.Context, t *tab, kind string, a surface.Action) error {
	held, err := chord.ParseModifiers(a.Modifiers)
	button := cmp.Or(a.Button, "left")
	if err == nil && buttonBits[button] == 0 {
		err = fault.New(fault.InvalidAction, "%q is not a button", fault.Clip(button, 40)).Next("Use left, right or middle.")
	}
	if err != nil {
		return err
	}
	b.mu.Lock()
	waits := t.blocked() || t.navigation() != nil
	b.mu.Unlock()
	if waits && (kind == surface.MouseMove || kind == surface.Wheel) {
		return nil
	}
	dispatch := func(command cdp.Command[map[string]any, struct{}], event string, more map[string]any) error {
		more["type"], more["x"], more["y"], more["modifiers"] = event, *a.X, *a.Y, held
		_, err := call(ctx, t, t.session, command, more)
		return err
	}
	h, count := &b.hand, min(max(a.Count, 1), 3)
	switch kind {
	case surface.Wheel:
		return dispatch(mouseEvent, "mouseWheel", map[string]any{"deltaX": a.DX, "deltaY": a.DY})
	case surface.MouseDown:
		*h = hand{button: button}
		post(t, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true}) // no window system would finish one here
		t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: *a.X, Y: *a.Y})
		return dispatch(mouseEvent, "mousePressed", map[string]any{"button": button, "buttons": buttonBits[button], "clickCount": count})
	case surface.MouseUp:
		if h.button == "" { // its press was refused, or never recorded
			return nil
		}
		defer post(t, input.SetInterceptDrags, input.SetInterceptDragsParams{})
		drag := b.takeDrag(t)
		for _, event := range []string{"dragEnter", "dragOver", "drop"} {
			if drag != nil && err == nil {
				err = dispatch(dragEvent, event, map[string]any{"data": drag})
			}
		}
		button, *h = h.button, hand{}
		return cmp.Or(dispatch(mouseEvent, "mouseReleased", map[string]any{"button": button, "clickCount": count}), err)
	}
	if drag := b.takeDrag(t); drag != nil {
		return cmp.Or(dispatch(dragEvent, "dragEnter", map[string]any{"data": drag}), dispatch(dragEvent, "dragOver", map[string]any{"data": drag}))
	}
	if err := dispatch(mouseEvent, "mouseMoved", map[string]any{"button": cmp.Or(h.button, "none"), "buttons": buttonBits[h.button]}); err != nil {
		return err
	}
	b.readCursor(ctx, t, point{*a.X, *a.Y})
	return nil
}

func (b *Browser) takeDrag(t *tab) json.RawMessage {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t.dragged != nil && b.hand.button != "" {
		b.hand.drag = t.dragged
	}
	t.dragged = nil
	return b.hand.drag
}

func (b *Browser) readCursor(ctx context.Context, t *tab, at point) {
	var cursor string
	_ = t.inMain(ctx, func(w *world) error { return w.call(ctx, &cursor, "cursorAt", at) }) // or it is an arrow
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watch.cursor != cursor {
		b.watch.cursor = cursor
		b.watch.redrawn()
	}
}

// giveChoice chooses from the open drop-down by its keys, since the mouse does not reach its window.
func (b *Browser) giveChoice(ctx context.Context, t *tab, index int, label string) error {
	menu, err := b.openMenu(ctx, t)
	if err != nil {
		return stale(err)
	}
	if menu == nil || index < 0 || index >= len(menu.Options) || menu.Options[index].Label != label || !menu.Options[index].Usable {
		return fault.New(fault.StaleObservation, "that menu has closed or changed, so nothing was chosen").Next("Open it again.")
	}
	keys := []string{"Home"}
	for _, o := range menu.Options[:index] {
		if o.Usable {
			keys = append(keys, "ArrowDown")
		}
	}
	return t.press(ctx, append(keys, "Enter")...)
}
