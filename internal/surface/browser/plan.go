package browser

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// stepPatience is how long a policy's step waits for its element to appear.
const stepPatience = 3 * time.Second

// An element is the target of an action, as the observer described it.
type element struct {
	world  *world
	handle func(context.Context) (runtime.RemoteObjectID, error) // to be called once
	at     *point                                                // where in the viewport, if the agent named a point
	surface.Element
	Ref, Kind, Value, Min, Max, Step               string
	Hidden, Disabled, ReadOnly, Multiple, Expanded bool
	Checked                                        *bool
	MaxLength                                      int
	Options                                        []option
	Controls                                       []change.Control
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
		b.ahead = nil
	}
	clear(b.cursors)
	if a.Kind == "dialog" {
		return b.planDialog(t, a)
	}
	if err := b.cancelDialog(ctx, t); err != nil {
		return plan, err
	}
	var do run
	switch a.Kind {
	case "navigate":
		plan.Element, do = b.planNavigate(ctx, t, a.URL)
	case "back":
		do = t.back
	case "tab":
		do, err = b.planTab(a)
	case "wait":
		do = func(ctx context.Context) error { return b.wait(ctx, t, a) }
	default:
		var e *element
		if e, err = b.target(ctx, t, a); err == nil {
			if plan.Element, plan.Controls = e.Element, e.Controls; !a.Follows {
				b.controls = e.Controls
			}
			do, err = e.plan(ctx, a)
		}
	}
	if errors.Is(err, errBlocked) {
		return plan, fault.New(fault.NotActionable, "the page is waiting for a dialog or a held write").Next("Observe it, then act again.")
	}
	plan.Run = func(ctx context.Context) error {
		// Input that opens a dialog, or whose write is held, has done its work.
		if err := do(ctx); !errors.Is(err, errBlocked) {
			return stale(err)
		}
		return nil
	}
	return plan, stale(err)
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
		return e.planFill(a.Typed())
	case "select":
		return e.planSelect(a.Values)
	case "press":
		return e.planPress(a)
	case "type":
		return e.planType(a)
	case "scroll":
		return e.planScroll(a)
	}
	return nil, fault.New(fault.UnsupportedAction, "the browser has no action %q", a.Kind)
}

func (e *element) refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.NotActionable, "%s %q "+format, append([]any{e.Role, e.Name}, args...)...).
		Next("Look at the fresh view, and clear what is in the way or choose another control.")
}

// target returns the element that the action names or, if it names none, the one with the focus.
func (b *Browser) target(ctx context.Context, t *tab, a surface.Action) (e *element, err error) {
	var found match
	var at *point
	switch {
	case a.Ref != "":
		found.ref = a.Ref
		found.world, err = b.worldOf(a.Ref)
	case a.X != nil && a.Y != nil:
		at = &point{*a.X, *a.Y}
		found, err = b.atPoint(ctx, t, *at)
	case a.HasElement():
		found, err = b.findOne(ctx, t, *a.Step)
	default:
		return b.focused(ctx, t, a)
	}
	if err != nil {
		return nil, err
	}
	if known := b.ahead[a.Ref]; known != nil && a.Follows {
		delete(b.ahead, a.Ref)
		return known, nil
	}
	if len(a.Ahead) > 0 {
		b.inspectAhead(ctx, found.world, a.Ahead)
	}
	e, err = found.inspect(ctx, !a.Follows)
	e.at = at
	return e, err
}

// inspectAhead describes, in one call, the elements that are about to be planned. Any that it misses is asked for alone.
func (b *Browser) inspectAhead(ctx context.Context, w *world, refs []string) {
	var elements []*element
	b.ahead = map[string]*element{}
	if w.call(ctx, &elements, "inspectAll", refs) != nil {
		return
	}
	for _, e := range elements {
		if e != nil && b.shown[e.Ref] == w {
			e.world, e.handle, b.ahead[e.Ref] = w, w.askElement(e.Ref, -1), e
		}
	}
}

func (m match) inspect(ctx context.Context, withControls bool) (*element, error) {
	e := &element{world: m.world, handle: m.world.askElement(m.ref, -1)}
	return e, m.world.call(ctx, e, "inspect", m.ref, withControls)
}

func (b *Browser) focused(ctx context.Context, t *tab, a surface.Action) (*element, error) {
	w, err := t.world(ctx, t.main, t.session)
	b.mu.Lock()
	unseen := t.scene() != b.seen
	b.mu.Unlock()
	if err == nil && unseen && a.Step == nil && a.Kind != "scroll" {
		return nil, fault.New(fault.StaleObservation, "the page has been replaced since your last view").Next(lookAgain)
	}
	for err == nil && w != nil {
		var e *element
		if e, err = (match{world: w}).inspect(ctx, true); err != nil || e.Role != "iframe" {
			return e, err
		}
		w, err = b.readable(ctx, w, e.Ref)
	}
	if err == nil {
		err = errBlocked
	}
	return nil, err
}

// findOne waits for a locator's element to appear, and never chooses between two.
func (b *Browser) findOne(ctx context.Context, t *tab, wanted surface.Locator) (match, error) {
	var matches []match
	err := t.watch(ctx, stepPatience, func(w *world) (found bool, err error) {
		matches, err = b.locate(ctx, w, wanted, 0)
		return len(matches) > 0, err
	})
	if err != nil {
		return match{}, err
	}
	if len(matches) != 1 {
		return match{}, fault.New(fault.Drift, "expected one %s %q, but the page has %d", wanted.Role, wanted.Name, len(matches)).
			Next("If the page has changed, its steps in the policy need mending.")
	}
	return matches[0], nil
}

// watch asks check after each change of the page, until it is true or patience ends.
func (t *tab) watch(ctx context.Context, patience time.Duration, check func(*world) (bool, error)) error {
	deadline := time.Now().Add(patience)
	for done := false; !done; {
		if err := t.inMain(ctx, func(w *world) (err error) {
			if done, err = check(w); err != nil || done {
				return err
			}
			if done = time.Now().After(deadline); done {
				return nil
			}
			// Changes in frames are not heard here, so look again soon in any case.
			return w.call(ctx, nil, "changed", min(time.Until(deadline), 200*time.Millisecond).Milliseconds()+1)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b *Browser) planNavigate(ctx context.Context, t *tab, url string) (surface.Element, run) {
	// Going to a link's address does what clicking it would, so it is judged as that link.
	var link surface.Element
	b.mu.Lock()
	w := t.worlds[t.main]
	b.mu.Unlock()
	if w != nil && w.call(ctx, &link.Name, "linkTo", url) == nil && link.Name != "" {
		link.Role = "link"
	}
	return link, func(ctx context.Context) error {
		_, err := call(ctx, t, t.session, page.Navigate, page.NavigateParams{URL: url})
		return err
	}
}

func (b *Browser) wait(ctx context.Context, t *tab, a surface.Action) error {
	patience := time.Duration(a.Seconds * float64(time.Second))
	if a.Typed() == "" {
		deadline := time.Now().Add(patience)
		return b.until(ctx, func() (bool, time.Time) {
			return !time.Now().Before(deadline) || t.blocked() || t.holdsAny(), deadline
		})
	}
	over := false
	err := t.watch(ctx, patience, func(w *world) (bool, error) {
		r := renderer{browser: b, worlds: map[string]*world{}}
		_, err := r.render(ctx, w, look{Budget: viewBudget, Find: a.Typed()}, 0, "")
		b.mu.Lock()
		defer b.mu.Unlock()
		over = r.matched || t.holdsAny()
		return over, err
	})
	if err != nil || over {
		return err
	}
	return fault.New(fault.NotFound, "%q did not appear in %s", fault.Clip(a.Typed(), 100), patience).Next("Look at the fresh view, or wait longer.")
}

func (t *tab) holdsAny() bool {
	for _, r := range t.requests {
		if t.browser.config.Exit.Holds(r.method, r.url) {
			return true
		}
	}
	return false
}

func (b *Browser) planDialog(t *tab, a surface.Action) (surface.Plan, error) {
	b.mu.Lock()
	d := t.dialog
	b.mu.Unlock()
	if d == nil {
		return surface.Plan{}, fault.New(fault.NotActionable, "no dialog is open").Next("Look at the fresh view.")
	}
	plan := surface.Plan{Dialog: d, Element: surface.Element{Role: "dialog", Name: strings.TrimSpace(d.Text)}, Controls: b.controls}
	plan.Run = func(ctx context.Context) error { return b.answer(ctx, t, d, *a.Accept, a.Typed()) }
	return plan, nil
}

func (b *Browser) cancelDialog(ctx context.Context, t *tab) error {
	b.mu.Lock()
	d := t.dialog
	if d != nil {
		b.notice("dialog_cancelled", "the open dialog %q was cancelled", d.Text)
	}
	b.mu.Unlock()
	if d == nil {
		return nil
	}
	return b.answer(ctx, t, d, false, "")
}

func (b *Browser) answer(ctx context.Context, t *tab, d *surface.Dialog, accept bool, text string) error {
	b.mu.Lock()
	if accept && d.Kind == "beforeunload" {
		t.announced[t.main] = time.Now().Add(announcedPatience)
	}
	b.mu.Unlock()
	_, err := await(ctx, b, nil, send(b.conn, t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text}))
	if err != nil {
		return stale(err)
	}
	return b.until(ctx, func() (bool, time.Time) { return t.dialog != d, time.Time{} })
}
