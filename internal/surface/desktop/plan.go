package desktop

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/keystroke"
)

// An aim is an action, and what it would land on in a snapshot.
type aim struct {
	surface.Action
	snapshot
	on *node
	at image.Point
}

// A gesture is the input that an aim comes to.
type gesture struct {
	// key is what a policy calls it: a key, or the name of what is clicked. It is empty for what only types or points.
	key, title     string
	usuallySubmits bool
	// typed is what it enters, for the approver of the next submit.
	typed string
	give  func(context.Context) error
}

// Plan checks an action against the screen as it is now.
func (d *Desktop) Plan(ctx context.Context, a surface.Action) (plan surface.Plan, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.Contains([]string{"launch", "propose", "wait"}, a.Kind) {
		plan, err = d.Base.Plan(a, d.start, d.shows)
	} else {
		plan, err = d.planInput(ctx, a)
	}
	run := plan.Run
	plan.Run = func(ctx context.Context) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		return run(ctx)
	}
	return plan, err
}

func (d *Desktop) planInput(ctx context.Context, a surface.Action) (plan surface.Plan, err error) {
	planned, g, err := d.prepare(ctx, a)
	if planned.on != nil {
		plan.Element, plan.Controls = planned.on.element(), planned.controls(planned.on.window)
	}
	if err != nil {
		return plan, err
	}
	if a.Kind == "dialog" {
		plan.Dialog = planned.question()
	}
	plan.Element.Submits = d.submits(planned, g)
	plan.Run = func(ctx context.Context) error {
		now, g, err := d.prepare(ctx, a)
		if err == nil && (now.on.signature() != planned.on.signature() || d.submits(now, g) != plan.Element.Submits) {
			err = fault.New(fault.StaleObservation, "the screen changed just before the input").Next(lookAgain)
		}
		if err != nil {
			return err
		}
		return d.perform(ctx, now, g)
	}
	return plan, nil
}

// Give passes on a person's input. What would submit is held like any other.
func (d *Desktop) Give(ctx context.Context, a surface.Action) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	a.Live = true
	now, g, err := d.prepare(ctx, a)
	if err != nil {
		return err
	}
	if a.Key == "Enter" && now.on.isCredential() && now.on.value != "" { // it ends a sign-in
		g.key = ""
	}
	return d.perform(ctx, now, g)
}

func (d *Desktop) prepare(ctx context.Context, a surface.Action) (target aim, g gesture, err error) {
	if d.screen == nil {
		return target, g, d.NotRunning()
	}
	if target.snapshot, err = d.screen.look(ctx, true); err != nil {
		return target, g, err
	}
	target.Action = a
	if target.on, target.at, err = d.locate(target.snapshot, a); err != nil {
		return target, g, err
	}
	n, front := target.on, target.front()
	switch {
	case n.window == nil || a.Live:
	case front != nil && n.window != front && n.window.role != "":
		err = refuse(n, "is behind the dialog %q", front.name)
	case front != nil && target.question() != nil && front.signature() != d.dialog:
		err = fault.New(fault.StaleObservation, "the dialog %q has opened since your last action", front.name).Next("Wait a moment, and it is answered or reported.")
	case !n.has(sensitive) && a.Kind != "hover":
		err = refuse(n, "is disabled")
	}
	if err == nil {
		g, err = d.gestureFor(target)
	}
	return target, g, err
}

func refuse(n *node, format string, args ...any) *fault.Error {
	return fault.New(fault.NotActionable, "%s %q "+format, append([]any{n.role, n.name}, args...)...).
		Next("Look at the fresh view, and clear what is in the way or choose another control.")
}

// locate returns what an action names or, if it names nothing, what has the keyboard.
func (d *Desktop) locate(s snapshot, a surface.Action) (n *node, at image.Point, err error) {
	switch {
	case a.Kind == "dialog":
		n, err = s.buttonThat(*a.Accept)
	case a.Ref != "":
		n, err = d.find(s, a.Ref)
	case a.X != nil && a.Y != nil:
		if at = image.Pt(int(*a.X), int(*a.Y)); !a.Live {
			err = d.checkPicture(at)
		}
		return s.at(at), at, err
	case a.HasElement():
		n, err = s.only(*a.Step)
	case a.Kind == "scroll":
		at = image.Pt(surface.Width/2, surface.Height/2)
		return s.at(at), at, nil
	default:
		if n = s.keyboard(); d.focus != "" && d.focus != n.signature() && a.Step == nil && !a.Live {
			err = fault.New(fault.StaleObservation, "the keyboard has moved since your last view").Next(lookAgain)
		}
	}
	if err != nil {
		return nil, at, err
	}
	return n, n.centre(), nil
}

func (s snapshot) only(wanted surface.Locator) (*node, error) {
	matches := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.role != wanted.Role || n.name != wanted.Name })
	if len(matches) == 1 {
		return matches[0], nil
	}
	return nil, fault.Drifted("the screen is not as the step expects",
		fault.Difference{Kind: fault.OfElement, Name: fmt.Sprintf("%s %q", wanted.Role, wanted.Name), Expected: "1", Seen: strconv.Itoa(len(matches))})
}

// checkPicture fails unless the pixels around a point are those of the agent's screenshot, but for a caret.
func (d *Desktop) checkPicture(at image.Point) error {
	const caret = 50
	now, err := d.screen.x.pixels()
	if err != nil {
		return err
	}
	if !at.In(now.Rect) {
		return fault.New(fault.InvalidAction, "the point is outside the screenshot").Next("It is %d by %d pixels.", surface.Width, surface.Height)
	}
	around, differing := image.Rect(-60, -14, 60, 14).Add(at), 0
	for y := around.Min.Y; y < around.Max.Y && d.picture != nil; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			if now.RGBAAt(x, y) != d.picture.RGBAAt(x, y) {
				differing++
			}
		}
	}
	if d.picture == nil || differing > caret {
		return fault.New(fault.StaleObservation, "what is at that point is not what the screenshot showed").Next(lookAgain)
	}
	return nil
}

func (s snapshot) screen() keystroke.Screen {
	return keystroke.Screen{Lines: s.text(), Unmasked: strings.Join(s.unmasked, "\n")}
}

// submits is true only over a raw connection. Any other write is a file or a request, and is caught as that.
func (d *Desktop) submits(a aim, g gesture) bool {
	return g.key != "" && d.App().Connect != "" && d.guard.Submits(g.key, g.usuallySubmits, a.screen())
}

func (d *Desktop) perform(ctx context.Context, a aim, g gesture) error {
	d.Begin()
	if s := d.screen; d.submits(a, g) {
		return d.Config.Exit.Catch(ctx, d.guard.Propose(keystroke.Input{
			Key: g.key, Title: g.title,
			Look: func(ctx context.Context) (keystroke.Screen, error) {
				d.mu.Lock()
				defer d.mu.Unlock()
				now, err := s.look(ctx, true)
				if a.Kind == "click" && err == nil && now.at(a.at).signature() != a.snapshot.at(a.at).signature() {
					err = refuse(a.on, "has moved")
				}
				return now.screen(), err
			},
			Give: func(ctx context.Context) error {
				d.mu.Lock()
				defer d.mu.Unlock()
				defer d.Expect(submitAnswer, submitPause)
				return g.give(ctx)
			},
		}, a.screen()))
	}
	switch d.focus = ""; {
	case a.on.element().Masked:
	case g.typed != "":
		d.guard.Typed(g.typed, a.screen())
	case g.key != "":
		d.guard.Pressed(g.key, g.usuallySubmits)
	}
	return g.give(ctx)
}
