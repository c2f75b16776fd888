package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/page"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// A policy's step waits stepTimeout for its element to appear, and up to slowStepRounds times that while the page is still loading.
const stepTimeout, slowStepRounds = 3 * time.Second, 6

// An element is the target of an action, as the observer described it.
type element struct {
	world   *world
	nodes   nodeFinder // set if it has been asked for ahead
	at      *point     // where in the viewport, if the agent named a point
	inPlace bool       // it took the keyboard with no scroll and no click
	// unlisted is as in surface.Plan.
	unlisted bool
	// wholeValue is what a code editor held before it was filled. Value is only what it drew.
	wholeValue *string
	surface.Element
	Ref, Kind, Value, Min, Max, Step               string
	Hidden, Disabled, ReadOnly, Multiple, Expanded bool
	Suggests, Focused, Embeds                      bool
	Checked                                        *bool
	MaxLength                                      int
	Options                                        []option
	Anchor                                         *surface.Anchor
	Controls                                       []change.Control
	Surroundings                                   surface.Surroundings
}

type option struct {
	Label, Value     string
	Selected, Usable bool
}

type run = func(context.Context) error

// Plan checks an action against the page as it is now.
func (b *Browser) Plan(ctx context.Context, a surface.Action) (plan surface.Plan, err error) {
	t := b.tab()
	if b.actions++; !a.Follows {
		clear(b.ahead)
		if b.lastOfRun = a.Ref; len(a.Ahead) > 0 {
			b.lastOfRun = a.Ahead[len(a.Ahead)-1]
		}
	}
	clear(b.cursors)
	b.mu.Lock()
	b.passing.resume(a.Step != nil)
	b.mu.Unlock()
	if a.Kind == "dialog" {
		return b.planDialog(t, a)
	}
	if err := b.cancelDialog(ctx, t); err != nil {
		return plan, err
	}
	var do run
	switch a.Kind {
	case "navigate":
		plan, do = b.planNavigate(ctx, t, a.URL)
	case "back":
		do = t.back
	case "tab":
		do, err = b.planTab(a)
	case "wait":
		do = func(ctx context.Context) error { return b.wait(ctx, t, a) }
	default:
		var e *element
		if e, err = b.target(ctx, t, a); err == nil {
			if plan.Element, plan.Controls, plan.Surroundings = e.Element, e.Controls, e.Surroundings; !a.Follows {
				b.controls, b.acted = e.Controls, match{world: e.world, ref: e.Ref}
			}
			plan.Ref, plan.Anchor, plan.Field, plan.Unlisted = e.Ref, e.Anchor, e.field(), e.unlisted
			plan.Undo = e.planUndo(a)
			if do, err = e.plan(ctx, a); err == nil {
				do = e.checkingEntries(a, do)
			}
		}
	}
	plan.Run = func(ctx context.Context) error {
		b.unsettled.actions++
		// Input that opens a dialog, or whose write is held, has done its work.
		if err := do(ctx); !errors.Is(err, errBlocked) {
			return stale(err)
		}
		return nil
	}
	return plan, stale(undelivered(err))
}

func (e *element) plan(ctx context.Context, a surface.Action) (run, error) {
	if a.HasElement() && a.Kind != "scroll" {
		switch {
		case e.Hidden:
			return nil, e.refuse("is hidden")
		case e.Disabled && a.Kind != "hover":
			return nil, e.refuse("is disabled")
		}
	}
	switch a.Kind {
	case "click":
		return e.planClick(a)
	case "drag":
		return e.planDrag(ctx, a)
	case "upload":
		return e.planUpload(a.Files)
	case "copy":
		return e.planCopy(a), nil
	case "paste":
		return e.withKeyboard(a, func(ctx context.Context) error { return e.world.tab.press(ctx, "Control+v") }), nil
	case "hover":
		return e.hover, nil
	case "check":
		return e.planCheck(a.Checked == nil || *a.Checked)
	case "fill":
		return e.planFill(a.Typed(), e.timerTimeout(a))
	case "select":
		return e.planSelect(a.Values)
	case "press":
		return e.planPress(a)
	case "type":
		return e.planType(a)
	case "scroll":
		return e.planScroll(a)
	case "extract":
		return e.planExtract(a)
	}
	return nil, fault.New(fault.UnsupportedAction, "the browser has no action %q", a.Kind)
}

func (e *element) refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.NotActionable, "%s %q "+format, append([]any{e.Role, e.Name}, args...)...).
		Next("Look at the fresh view, and clear what is in the way or choose another control.")
}

func (b *Browser) planNavigate(ctx context.Context, t *tab, url string) (surface.Plan, run) {
	// Going to a link's address does what clicking it would, so it is judged as that link.
	var link surface.Plan
	b.mu.Lock()
	w := t.worlds[t.main]
	b.mu.Unlock()
	if w != nil {
		_ = w.call(ctx, &link, "linkTo", url) // a page that cannot be read has no links
	}
	return link, func(ctx context.Context) error {
		_, err := call(ctx, t, t.session, page.Navigate, page.NavigateParams{URL: url})
		return err
	}
}
