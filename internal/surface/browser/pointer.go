package browser

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// atPoint returns the element that the last screenshot showed at a point, through any frames.
func (b *Browser) atPoint(ctx context.Context, t *tab, at point, live bool) (match, error) {
	if width, height := b.window(); at.X < 0 || at.Y < 0 || at.X >= width || at.Y >= height {
		return match{}, fault.New(fault.InvalidAction, "the point is outside the screenshot").Next("It is %.0f by %.0f pixels.", width, height)
	}
	w, err := t.world(ctx, t.main, t.session)
	for err == nil && w != nil {
		var found struct {
			Ref      string
			Inside   *point
			Unlisted bool
		}
		if err = w.call(ctx, &found, "pointAt", at, live); err != nil || found.Inside == nil {
			return match{world: w, ref: found.Ref, unlisted: found.Unlisted}, err
		}
		at = *found.Inside
		w, err = b.readable(ctx, w, found.Ref)
	}
	return match{}, errors.Join(err, errBlocked)
}

func (e *element) planClick(a surface.Action) (run, error) {
	g := leftClick
	if a.Button != "" {
		g.button = input.MouseButton(a.Button)
	}
	g.count = max(1, int64(a.Count))
	held, err := chord.ParseModifiers(a.Modifiers)
	if g.modifiers = int64(held); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return e.click(ctx, g) }, nil
}

func (e *element) planDrag(ctx context.Context, a surface.Action) (run, error) {
	t := e.world.tab
	to, err := t.browser.target(ctx, t, surface.Action{Action: api.Action{Ref: a.To, X: a.ToX, Y: a.ToY}})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		// Both points are fixed first, since pages rearrange themselves under a drag. The source comes last, for the press.
		var from, end hitResult
		_, err := to.aim(ctx, -1)
		if err == nil {
			_, err = e.aim(ctx, -1)
		}
		if err == nil {
			end, err = to.hitTest(ctx, -1)
		}
		if err == nil {
			from, err = e.hitTest(ctx, -1)
		}
		if err != nil {
			return undelivered(err)
		}
		if from.Point == nil || end.Point == nil {
			return e.refuse("is not in view together with where it should go").Next("Drag it part of the way, scroll, and drag again.")
		}
		if err := e.approach(ctx, *from.Point); err != nil {
			return err
		}
		return e.drag(ctx, *from.Point, *end.Point)
	}, nil
}

// drag moves the mouse with its button down. If that starts the browser's own
// drag and drop, which no window system would finish here, it finishes that too.
func (e *element) drag(ctx context.Context, from, to point) error {
	const steps = 6
	t, b, at := e.world.tab, e.world.tab.browser, from
	move := func(kind input.DispatchMouseEventType) error {
		return t.input(ctx, t.mouse(input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: "left", Buttons: 1, ClickCount: 1}))
	}
	send(b.conn, t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer send(b.conn, t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	endGuard, err := e.guardPress(ctx, -1)
	if err != nil {
		return err
	}
	t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X, Y: at.Y})
	var pressed pressOutcome
	if err = move("mousePressed"); err == nil {
		err = e.world.call(ctx, &pressed, "afterPress")
	}
	if err == nil && pressed.Down != hit {
		at = outside
		err = move("mouseReleased")
		endGuard()
		return errors.Join(errMissed, err)
	}
	endGuard()
	var dragged json.RawMessage
	for step := 1.0; step <= steps && err == nil && dragged == nil; step++ {
		at = point{from.X + (to.X-from.X)*step/steps, from.Y + (to.Y-from.Y)*step/steps}
		err = move("mouseMoved")
		b.mu.Lock()
		dragged, t.dragged = t.dragged, nil
		b.mu.Unlock()
	}
	at = to
	deliver := cdp.Command[map[string]any, struct{}]{Method: input.DispatchDragEvent.Method}
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		if dragged != nil && err == nil {
			_, err = call(ctx, t, t.session, deliver, map[string]any{"type": kind, "x": at.X, "y": at.Y, "data": dragged})
		}
	}
	return errors.Join(err, move("mouseReleased"))
}
