package browser

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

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
		found, err = b.atPoint(ctx, t, *at, a.Live)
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
	if e = found.known; e == nil {
		e, err = b.inspectRun(ctx, found, a)
	} else {
		e.world, e.nodes = found.world, found.nodesFor(a)
	}
	e.at, e.unlisted = at, found.unlisted
	return e, err
}

// inspectRun describes the element of an action, and keeps the descriptions of those that are
// about to be planned. Any that it misses is asked for alone.
func (b *Browser) inspectRun(ctx context.Context, first match, a surface.Action) (*element, error) {
	w := first.world
	asked := w.ask("inspectRun", first.ref, !a.Follows, a.Ahead)
	nodes := first.nodesFor(a)
	found := struct {
		First *element
		Ahead []*element
	}{First: &element{world: w, nodes: nodes}}
	err := w.answer(ctx, asked, &found)
	for _, e := range found.Ahead {
		if b.shown[e.Ref] == w {
			e.world, e.nodes, b.ahead[e.Ref] = w, nodes, e
		}
	}
	return found.First, err
}

// nodesFor asks early for the ids that an action is sure to need, so that they come while it is recorded.
func (m match) nodesFor(a surface.Action) nodeFinder {
	if a.Kind != "fill" && a.Kind != "select" {
		return nil
	}
	return m.world.askNodes(append([]string{m.ref}, a.Ahead...)...)
}

// A nodeFinder returns the id by which the protocol knows a ref's element. One that is gone has none.
type nodeFinder func(ctx context.Context, ref string) (cdp.BackendNodeID, error)

// askNodes asks for the ids of these refs, without waiting.
func (w *world) askNodes(refs ...string) nodeFinder {
	asked := w.start(runtime.CallFunctionOnParams{
		FunctionDeclaration:  "function (refs) { return refs.map((ref) => this.element(ref, -1)) }",
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(int64(1))},
	}, refs)
	var nodes []serialisedNode
	var err error
	var once sync.Once
	return func(ctx context.Context, ref string) (cdp.BackendNodeID, error) {
		once.Do(func() { nodes, err = w.finishNodes(ctx, asked) })
		if i := slices.Index(refs, ref); i >= 0 && i < len(nodes) { // a repeat is serialised only as a pointer to the first
			return nodes[i].Value.BackendNodeID, nil
		}
		return 0, err
	}
}

func (m match) inspect(ctx context.Context, withControls bool) (*element, error) {
	if m.known != nil {
		m.known.world = m.world
		return m.known, nil
	}
	e := &element{world: m.world}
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
	var searched *world
	for round, loading := 0, true; loading && matches == nil && round < slowStepRounds; round++ {
		began := time.Now()
		if err := t.watch(ctx, stepTimeout, func(w *world) (found bool, err error) {
			searched = w
			matches, err = b.locate(ctx, w, wanted, 0)
			return len(matches) > 0, err
		}); err != nil {
			return match{}, err
		}
		b.mu.Lock()
		loading = t.lastEvent.After(began.Add(stepTimeout/3)) || !t.busyUntil(time.Now()).IsZero()
		b.mu.Unlock()
	}
	if len(matches) != 1 {
		cause := fmt.Sprintf("expected one %s, but the page has %d", wanted, len(matches))
		var names []string // no one sees a login's pages, so its author has only this to go by
		if len(matches) == 0 && searched != nil && searched.call(ctx, &names, "namesOf", wanted.Role) == nil && len(names) > 0 {
			cause += fmt.Sprintf(" (that role has the names %.60q)", names)
		}
		return match{}, fault.Drifted(cause, fault.Difference{
			Kind: fault.OfElement, Name: wanted.String(), Expected: "1", Seen: strconv.Itoa(len(matches)),
		})
	}
	return matches[0], nil
}

// A match is an element that a locator found.
type match struct {
	world *world
	ref   string
	known *element // if it came described
	// unlisted is as in surface.Plan.
	unlisted bool
}

func (b *Browser) locate(ctx context.Context, w *world, wanted surface.Locator, depth int) (matches []match, err error) {
	var found struct {
		Refs, Frames []string
		Probe        bool
		Only         *element
	}
	if err := w.read(ctx, &found, &found.Probe, "locate", wanted); err != nil {
		return nil, err
	}
	for _, ref := range slices.Compact(found.Refs) {
		matches = append(matches, match{world: w, ref: ref, known: found.Only})
	}
	for _, ref := range found.Frames {
		child, err := b.readable(ctx, w, ref)
		var inner []match
		if child != nil && depth < maxFrameDepth {
			inner, err = b.locate(ctx, child, wanted, depth+1)
		}
		if err != nil && !isGone(err) {
			return nil, err
		}
		matches = append(matches, inner...)
	}
	return matches, nil
}
