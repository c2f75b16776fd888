package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/jezek/xgb/xproto"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// X's buttons. The wheel is four of them.
const (
	leftButton = iota + 1
	middleButton
	rightButton
	wheelUp
	wheelDown
	wheelLeft
	wheelRight
)

const (
	pixelsPerNotch = 60
	dragSteps      = 8
)

func (d *Desktop) gestureFor(a aim) (g gesture, err error) {
	switch a.Kind {
	case "click", "dialog":
		return d.clickGesture(a)
	case "hover":
		g.give = func(context.Context) error { return d.pointAt(a.at, func(*display) {}) }
	case "check":
		g, err = d.clickGesture(a)
		click, want := g.give, a.Checked == nil || *a.Checked
		g.give = func(ctx context.Context) error {
			if a.on.has(checked|pressed) == want {
				return nil
			}
			if err := click(ctx); err != nil {
				return err
			}
			return d.confirm(ctx, a.on, func(now *node) bool { return now.has(checked|pressed) == want })
		}
	case "select":
		return d.selectGesture(a)
	case "scroll":
		return d.scrollGesture(a)
	case "drag":
		return d.dragGesture(a)
	case "type", "fill", "press", "copy", "paste":
		return d.keyGesture(a)
	default:
		err = fault.New(fault.UnsupportedAction, "a desktop has no action %q", a.Kind).Next("Use the app's own controls.")
	}
	return g, err
}

// pointAt moves the pointer and does something there, if the window is a listed program's.
func (d *Desktop) pointAt(at image.Point, do func(*display)) error {
	x := d.screen.x
	if err := d.screen.checkOwner(x.windowAt(at)); err != nil {
		return err
	}
	defer x.limit()()
	d.Expect(inputAnswer, inputPause)
	x.move(at)
	do(x)
	return x.flush()
}

func (d *Desktop) clickAt(at image.Point) error {
	return d.pointAt(at, func(x *display) { x.click(leftButton, 1) })
}

func (d *Desktop) clickGesture(a aim) (gesture, error) {
	held, err := chord.ParseModifiers(a.Modifiers)
	button := cmp.Or(map[string]byte{"middle": middleButton, "right": rightButton}[a.Button], leftButton)
	if button == middleButton {
		err = surface.ClipboardKey("the middle button")
	}
	name := cmp.Or(a.on.name, a.at.String())
	onlyLooks := a.on.takesText() || a.on.role == "menu" || a.on.role == "combobox" && a.Count <= 1
	how := ""
	if button != leftButton || a.Count > 1 || held != 0 {
		how = fmt.Sprintf(" (%s, %d times)", chord.Chord{Modifiers: held, Key: cmp.Or(a.Button, "left") + " button"}, max(1, a.Count))
	}
	return gesture{key: name + how, title: "Click " + fault.Quoted(name) + how, usuallySubmits: !onlyLooks, give: func(context.Context) error {
		return d.pointAt(a.at, func(x *display) {
			if a.on.role == "button" { // a dialog takes a while to go
				d.Expect(inputAnswer, submitPause)
			}
			x.holding(held, func() { x.click(button, max(1, a.Count)) })
		})
	}}, err
}

// lookAgain waits for the app to answer the last input, and reads it.
func (d *Desktop) lookAgain(ctx context.Context) (snapshot, error) {
	if err := d.Base.Settle(ctx, surface.Rendering); err != nil {
		return snapshot{}, err
	}
	return d.screen.look(ctx, false)
}

// confirm fails unless the input took. An app may answer input by moving on.
func (d *Desktop) confirm(ctx context.Context, n *node, took func(now *node) bool) error {
	for attempt := 0; ; attempt++ {
		s, err := d.lookAgain(ctx)
		i := slices.IndexFunc(s.nodes, func(now *node) bool { return now.object == n.object })
		if err != nil || i < 0 || took(s.nodes[i]) {
			return err
		}
		if d.Expect(inputAnswer, inputPause); attempt == 2 {
			return refuse(n, "did not take that input")
		}
	}
}

func (d *Desktop) selectGesture(a aim) (gesture, error) {
	if len(a.Values) != 1 {
		return gesture{}, fault.New(fault.InvalidAction, "a desktop's select takes exactly one option").Next("Give one value.")
	}
	value := a.Values[0]
	isOption := func(n *node) bool {
		return n.name == value && slices.Contains([]string{"option", "menuitem", "menuitemradio", "cell"}, n.role)
	}
	return gesture{key: value, title: "Choose " + fault.Quoted(value), usuallySubmits: true, give: func(ctx context.Context) error {
		if err := d.clickAt(a.at); err != nil {
			return err
		}
		s, err := d.lookAgain(ctx)
		// Only among what the click has brought up.
		i := slices.IndexFunc(s.nodes, func(n *node) bool {
			return isOption(n) && !slices.ContainsFunc(a.nodes, func(was *node) bool { return was.object == n.object && was.box == n.box })
		})
		if err != nil || i < 0 {
			return cmp.Or(err, error(refuse(a.on, "shows no option %q", fault.Clip(value, 100))))
		}
		return d.clickAt(s.nodes[i].centre())
	}}, nil
}

func (d *Desktop) scrollGesture(a aim) (gesture, error) {
	const screenful = 0.8
	way, known := map[string]image.Point{"": {}, "up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[a.Direction]
	if !known {
		return gesture{}, fault.New(fault.InvalidAction, "%q is not a direction", fault.Clip(a.Direction, 40)).Next("Use up, down, left or right.")
	}
	dx, dy := a.DX+float64(way.X)*surface.Width*screenful, a.DY+float64(way.Y)*surface.Height*screenful
	if dx == 0 && dy == 0 {
		dy = surface.Height * screenful
	}
	turn := func(x *display, distance float64, back, forth byte) {
		if distance > 0 {
			back = forth
		}
		x.click(back, int(min(math.Ceil(math.Abs(distance)/pixelsPerNotch), 200)))
	}
	return gesture{give: func(context.Context) error {
		return d.pointAt(a.at, func(x *display) {
			turn(x, dy, wheelUp, wheelDown)
			turn(x, dx, wheelLeft, wheelRight)
		})
	}}, nil
}

func (d *Desktop) dragGesture(a aim) (gesture, error) {
	_, to, err := d.locate(a.snapshot, surface.Action{Action: api.Action{Ref: a.To, X: a.ToX, Y: a.ToY}})
	return gesture{key: "drag", title: "Drag from " + a.at.String() + " to " + to.String(), usuallySubmits: true, give: func(ctx context.Context) error {
		err := d.screen.checkOwner(d.screen.x.windowAt(to))
		if err == nil {
			err = d.pointAt(a.at, func(x *display) { x.fake(xproto.ButtonPress, leftButton, image.Point{}) })
		}
		if err != nil {
			return err
		}
		x := d.screen.x
		for step := 1; step <= dragSteps && err == nil; step++ { // toolkits merge moves that come together
			d.Expect(inputPause/4, inputPause/4)
			x.move(a.at.Add(to.Sub(a.at).Mul(step).Div(dragSteps)))
			err = d.Base.Settle(ctx, surface.Requests)
		}
		d.Expect(inputAnswer, inputPause)
		x.fake(xproto.ButtonRelease, leftButton, image.Point{})
		return cmp.Or(err, x.flush())
	}}, err
}
