package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"interlock/internal/fault"
)

var errMissed = fault.New(fault.StaleObservation, "the page changed under the pointer, so the action was called off").Next(lookAgain)

// errStopped means that a press was about to land on another element, and the page never heard of it.
var errStopped = errors.New("the press was stopped")

// A gesture is a kind of click.
type gesture struct {
	button    input.MouseButton
	count     int64
	modifiers int64
	option    int
}

var leftClick = gesture{button: "left", count: 1, option: -1}

// outside is where a button can be let go without clicking anything.
var outside = point{-1, -1}

// A pressOutcome is what the observer saw of a press.
type pressOutcome struct {
	// Down is hit, missed, or empty if the press went to another frame.
	Down string
	// Moved is how far the element has gone since. Lost is set if it is now covered or gone.
	Moved point
	Lost  bool
}

const hit, missed = "hit", "missed"

// click clicks the element and no other. If the page moves it from under the pointer, it aims again.
func (e *element) click(ctx context.Context, g gesture) error {
	const attempts = 3
	for attempt := range attempts {
		at, err := e.moveTo(ctx, g.option)
		if err != nil && attempt > 0 {
			break
		}
		if err == nil {
			err = e.clickAt(ctx, at, g)
		}
		if !errors.Is(err, errStopped) {
			return err
		}
	}
	return errMissed
}

// moveTo sends the pointer to the element. Waiting for it costs a frame, and the press delivers it first
// anyway, so it waits only where a frame could come under the pointer: a press there cannot be stopped.
func (e *element) moveTo(ctx context.Context, option int) (point, error) {
	s, err := e.aim(ctx, option)
	if err == nil {
		err = e.approach(ctx, *s.Point)
	}
	if err != nil {
		return point{}, err
	}
	t := e.world.tab
	moved := t.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: s.Point.X, Y: s.Point.Y})
	if s.Frames || e.world.parent != nil {
		if err = undelivered(t.input(ctx, moved)); err == nil {
			s, err = e.aim(ctx, option)
		}
		if err != nil {
			return point{}, err
		}
	}
	return *s.Point, nil
}

// guardPress has the element's frame, and those around it, stop mouse buttons from reaching anything else.
// The function that it returns ends that, and reports whether any were stopped.
func (e *element) guardPress(ctx context.Context, option int) (end func() bool, err error) {
	var guarded []*world
	end = func() (stoppedAny bool) {
		for _, w := range guarded {
			stopped := false
			_ = w.call(ctx, &stopped, "endPress") // a page that has gone, or waits, took the click
			stoppedAny = stoppedAny || stopped
		}
		return stoppedAny
	}
	for w, ref := e.world, e.Ref; w != nil; w, ref, option = w.parent, w.frameRef, -1 {
		if err := w.call(ctx, nil, "guardPress", ref, option); err != nil {
			end()
			return nil, undelivered(err)
		}
		guarded = append(guarded, w)
	}
	return end, nil
}

func (e *element) clickAt(ctx context.Context, at point, g gesture) error {
	endGuard, err := e.guardPress(ctx, g.option)
	if err != nil {
		return err
	}
	var pressed pressOutcome
	for count := int64(1); count <= g.count && err == nil && !pressed.Lost; count++ {
		if pressed, err = e.pressAndRelease(ctx, at, g, count); count > 1 && errors.Is(err, errStopped) {
			err = fault.New(fault.StaleObservation, "the page changed under the pointer after the first click, so no more were given").Next("Look at the fresh view.")
		}
		at = point{at.X + pressed.Moved.X, at.Y + pressed.Moved.Y}
	}
	switch stopped := endGuard(); {
	case isGone(err): // the press itself led to another page
		return nil
	case err != nil:
		return err
	case pressed.Lost:
		e.world.tab.browser.tell("press_only", "%s %q was pressed, and was covered or removed before the button came up; check that it had its effect", e.Role, e.Name)
	case stopped:
		return fault.New(fault.StaleObservation, "the page changed between the press and the release, so there was no click").Next("Look at the fresh view.")
	}
	return nil
}

func (e *element) pressAndRelease(ctx context.Context, at point, g gesture, count int64) (pressed pressOutcome, err error) {
	t := e.world.tab
	event := input.DispatchMouseEventParams{Type: "mousePressed", X: at.X, Y: at.Y, Button: g.button, ClickCount: count, Modifiers: g.modifiers}
	if err = t.input(ctx, t.mouse(event)); err == nil {
		err = e.world.call(ctx, &pressed, "afterPress")
	}
	switch {
	case err != nil:
	case pressed.Down == missed:
		err = errStopped
	case pressed.Down != hit:
		err, event.X, event.Y, event.ClickCount = errMissed, outside.X, outside.Y, 0
	case e.Role != "option":
		// The press has taken the keyboard from the last field, which may have changed it.
		chosen := e.Name
		if e.Role == "button" {
			chosen = ""
		}
		if err = t.browser.checkEntries(ctx, chosen); err != nil {
			err, event.ClickCount = cmp.Or(e.world.call(ctx, nil, "cancelPress"), err), 0
		}
	}
	if event.Type = "mouseReleased"; err == nil {
		t.browser.entered = nil // the click may be meant to change them
		event.X, event.Y = at.X+pressed.Moved.X, at.Y+pressed.Moved.Y
	}
	releaseErr := t.input(ctx, t.mouse(event))
	return pressed, cmp.Or(err, releaseErr)
}
