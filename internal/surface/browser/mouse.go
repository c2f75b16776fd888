package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// A hitResult is where an element can be hit, or else what covers it.
type hitResult struct {
	Point *point
	Cover string
	// Frames is set if its document has any.
	Frames bool
	elementState
}

// An elementState is the state of an element at the moment that it is aimed at.
type elementState struct {
	Focused, Credential bool
	Value               string
	Box                 []int
}

// hitTest finds where to hit an element, or one of its options, through every frame around it.
func (e *element) hitTest(ctx context.Context, option int) (s hitResult, err error) {
	if e.at != nil {
		_, err = e.world.tab.browser.atPoint(ctx, e.world.tab, *e.at, false)
		return hitResult{Point: e.at}, err
	}
	err = e.world.call(ctx, &s, "aim", e.Ref, option)
	for w := e.world; err == nil && s.Point != nil && w.parent != nil; w = w.parent {
		outer := hitResult{elementState: s.elementState}
		err = w.parent.call(ctx, &outer, "aimThrough", w.frameRef, s.Point)
		s = outer
	}
	return s, err
}

// aim scrolls the element into view if need be: first just so, then clear of any bar at the viewport's edge.
func (e *element) aim(ctx context.Context, option int) (hitResult, error) {
	_, height := e.world.tab.browser.window()
	s, err := e.hitTest(ctx, option)
	for _, margin := range []*dom.Rect{
		nil,
		{Y: -height * 0.45, Width: 1, Height: height * 0.95},
		// Chromium may not scroll for an area that is partly in view, so try a point that is wholly out of it.
		{Y: height * 0.3, Width: 1, Height: 1},
		{Y: -height * 0.3, Width: 1, Height: 1},
	} {
		if err != nil || s.Point != nil {
			return s, undelivered(err)
		}
		if err = e.reveal(ctx, option, margin); err == nil {
			s, err = e.hitTest(ctx, option)
		}
	}
	switch {
	case err != nil || s.Point != nil:
		return s, undelivered(err)
	case s.Cover == "":
		return s, e.refuse("cannot be brought into view")
	}
	return s, e.refuse("is covered by %s", s.Cover)
}

func (e *element) reveal(ctx context.Context, option int, around *dom.Rect) error {
	w := e.world
	handle, err := w.element(ctx, e.Ref, option)
	if err != nil {
		return err
	}
	if _, err := call(ctx, w.tab, w.session, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{ObjectID: handle, Rect: around}); err != nil && !isGone(err) {
		return err
	}
	return w.call(ctx, nil, "nextFrame")
}

// approach moves the pointer until the element's frame sees it in the right place. Input finds
// its way into a frame by where that frame was last drawn, which after a scroll is elsewhere.
func (e *element) approach(ctx context.Context, at point) error {
	const timeout = 3 * time.Second
	if e.world.parent == nil || e.at != nil { // a point in a screenshot has been drawn
		return nil
	}
	t := e.world.tab
	for nudge, deadline := 0.0, time.Now().Add(timeout); time.Now().Before(deadline); nudge = 0.5 - nudge {
		arrived := false
		err := t.input(ctx, t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X + nudge, Y: at.Y}))
		if err == nil {
			err = e.world.call(ctx, &arrived, "arrived")
		}
		if err != nil || arrived {
			return undelivered(err)
		}
	}
	return e.refuse("is in a frame that the pointer does not reach")
}

func (t *tab) mouse(params input.DispatchMouseEventParams) pending[struct{}] {
	return pending[struct{}](send(t.browser.conn, t.session, input.DispatchMouseEvent, params))
}

func (t *tab) input(ctx context.Context, p pending[struct{}]) error {
	_, err := await(ctx, t.browser, t, p)
	return err
}

func (e *element) hover(ctx context.Context) error {
	s, err := e.aim(ctx, -1)
	if err != nil {
		return err
	}
	t := e.world.tab
	return t.input(ctx, t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: s.Point.X, Y: s.Point.Y}))
}

func (e *element) planCheck(want bool) (run, error) {
	if e.Checked == nil {
		return nil, e.refuse("cannot be checked")
	}
	return func(ctx context.Context) error {
		if *e.Checked == want {
			return nil
		}
		if err := e.click(ctx, leftClick); err != nil {
			return err
		}
		return e.confirm(ctx, func(now reading) bool { return now.Checked != nil && *now.Checked == want })
	}, nil
}

// planScroll turns the wheel over the element, or over the middle of the page.
// With an element and no distance, it brings the element into view.
func (e *element) planScroll(a surface.Action) (run, error) {
	const screenful = 0.8
	width, height := e.world.tab.browser.window()
	wheel := input.DispatchMouseEventParams{Type: "mouseWheel", X: width / 2, Y: height / 2, DeltaX: a.DX, DeltaY: a.DY}
	switch a.Direction {
	case "up":
		wheel.DeltaY = -height * screenful
	case "down":
		wheel.DeltaY = height * screenful
	case "left":
		wheel.DeltaX = -width * screenful
	case "right":
		wheel.DeltaX = width * screenful
	case "":
		if a.DX == 0 && a.DY == 0 && !a.HasElement() {
			wheel.DeltaY = height * screenful
		}
	default:
		return nil, fault.New(fault.InvalidAction, "%q is not a direction", fault.Clip(a.Direction, 40)).Next("Use up, down, left or right.")
	}
	return func(ctx context.Context) error {
		if a.HasElement() {
			s, err := e.aim(ctx, -1)
			if err != nil || wheel.DeltaX == 0 && wheel.DeltaY == 0 {
				return err
			}
			wheel.X, wheel.Y = s.Point.X, s.Point.Y
		}
		return e.turnWheel(ctx, point{wheel.X, wheel.Y}, point{wheel.DeltaX, wheel.DeltaY})
	}, nil
}

func (e *element) turnWheel(ctx context.Context, at, by point) error {
	t := e.world.tab
	if _, err := call(ctx, t, t.session, mouseEvent, map[string]any{"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": by.X, "deltaY": by.Y}); err != nil {
		return err
	}
	// The compositor scrolls first, and the page hears of it a frame later.
	return e.world.call(ctx, nil, "nextFrame")
}

// A reading is what an element holds after input.
type reading struct {
	Gone, Open   bool
	Value, Shown string
	// Number is the value that a widget declares, where its text may be another.
	Number   string
	Notation notation
	Checked  *bool
	Options  []option
	// Of a custom select: the texts around it, and whether the option is marked as chosen.
	Texts  []string
	Marked bool
}

// confirm fails unless the input took, so that no action succeeds with no effect.
func (e *element) confirm(ctx context.Context, took func(reading) bool) error {
	return e.confirmBy(ctx, took, "readBack", e.Ref)
}

// confirmBy is confirm with the observer's method that gives the reading.
func (e *element) confirmBy(ctx context.Context, took func(reading) bool, method string, args ...any) error {
	const timeout = 300 * time.Millisecond
	for deadline := time.Now().Add(timeout); ; {
		var now reading
		err := e.world.call(ctx, &now, method, args...)
		if isGone(err) || err == nil && (now.Gone || took(now)) { // a page may answer input by moving on
			return nil
		}
		if err == nil && time.Now().After(deadline) {
			return e.notTaken(now)
		}
		if err == nil {
			err = e.world.call(ctx, nil, "nextFrame")
		}
		if err != nil && !isGone(err) {
			return err
		}
	}
}

func (e *element) notTaken(now reading) error {
	return e.refuse("did not take that input; it holds %q", fault.Clip(now.Shown, 200)).
		Next("Type it in the field's own format, such as its order of day and month or its decimal mark, or with fewer characters. Look at the fresh view.")
}
