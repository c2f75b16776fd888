package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	viewBudget = surface.Budget
	// notesBudget is kept for the title, and for saying what was left out.
	notesBudget = 1000
	// frameReserve is what the observer sets aside for each frame that it shows.
	frameReserve  = 1500
	maxFrameDepth = 4
)

// A look is the observer's query.
type look struct {
	Budget int    `json:"budget"`
	Find   string `json:"find"`
	Ref    string `json:"ref"`
	From   string `json:"from"`
	Skip   int    `json:"skip"`
}

// A cursor is a look that carries on where another stopped.
type cursor struct {
	world *world
	look  look
}

type sheet struct {
	Lines []struct {
		surface.Line
		Frame bool
	}
	Signs                     []surface.Sign
	EmbedsPDF                 bool
	Title, From               string
	Used, Count               int
	More, SkippedAbove, Probe bool
}

// Observe returns a view of the current tab.
func (b *Browser) Observe(ctx context.Context, q surface.Query) (view surface.View, err error) {
	if q.Path != "" {
		return view, surface.NoPath
	}
	t := b.tab()
	if q.Problems {
		view, err = b.readProblems(ctx, t)
	} else {
		view, err = b.read(ctx, t, q)
	}
	if errors.Is(err, errBlocked) {
		view, err = b.blockedView(t), nil
	}
	if view.Lines = append(b.tabLines(), view.Lines...); err != nil || !q.Screenshot {
		return view, err
	}
	wait, err := b.capture(ctx, t, true, q.Numbered)
	if err == nil {
		view.Image, err = wait()
	}
	return view, err
}

func (b *Browser) read(ctx context.Context, t *tab, q surface.Query) (view surface.View, err error) {
	if b.isBlocked(t, t.session) {
		return view, errBlocked
	}
	query := look{Budget: viewBudget - notesBudget, Find: q.Find, Ref: q.Ref}
	render := func(w *world) error {
		b.mu.Lock()
		scene := t.scene()
		b.mu.Unlock()
		r := renderer{browser: b, worlds: map[string]*world{}}
		if _, err := r.render(ctx, w, query, 0, ""); err != nil {
			return err
		}
		if q.Whole() {
			why, err := b.explain(ctx, t, !r.matched)
			if err != nil {
				return err
			}
			r.lines = append(why, r.lines...)
		}
		view = surface.View{Lines: r.lines, Scene: scene, Cursor: r.cursor, Signs: r.signs}
		for _, line := range r.lines {
			if line.Ref != "" {
				b.shown[line.Ref] = r.worlds[line.Ref]
			}
		}
		return nil
	}
	switch {
	case q.Cursor != "":
		c, known := b.cursors[q.Cursor]
		if !known {
			return view, fault.New(fault.StaleObservation, "that cursor is unknown, or older than the last action").Next("Observe again without it.")
		}
		query = c.look
		query.Budget = viewBudget - notesBudget
		err = stale(render(c.world))
	case q.Ref != "":
		var w *world
		if w, err = b.worldOf(q.Ref); err == nil {
			err = stale(render(w))
		}
	default:
		err = t.inMain(ctx, render)
	}
	if err != nil {
		return view, err
	}
	if b.seen = view.Scene; q.Whole() {
		view.Signs = append(view.Signs, b.tellPassing(view)...)
		b.last = view
	}
	return view, nil
}

func (b *Browser) readProblems(ctx context.Context, t *tab) (surface.View, error) {
	why, err := b.explain(ctx, t, false)
	if err != nil {
		return surface.View{}, err
	}
	lines, err := b.problemLines(ctx, t)
	if lines = append(why, lines...); lines == nil {
		lines = []surface.Line{{Text: "(no request of this page has failed or is open, and no script has reported an error)"}}
	}
	return surface.View{Lines: lines}, err
}

// stale reports a replaced document as the agent should hear of it.
func stale(err error) error {
	if isGone(err) {
		return fault.New(fault.StaleObservation, "the page has been replaced since that view").Next(lookAgain)
	}
	return err
}

func (b *Browser) worldOf(ref string) (*world, error) {
	w := b.shown[ref]
	if w == nil {
		return nil, fault.New(fault.ForbiddenTarget, "no view has shown a ref %q", fault.Clip(ref, 40)).
			Next("Use a ref from a view, such as e5; observe_interface with find reaches the rest of a long page.")
	}
	if w.tab != b.tab() {
		return nil, fault.New(fault.StaleObservation, "%s is in another tab", ref).Next(lookAgain)
	}
	return w, nil
}

// blockedView repeats the last view of this page, under the reason that it cannot be read.
func (b *Browser) blockedView(t *tab) surface.View {
	b.mu.Lock()
	defer b.mu.Unlock()
	reason := "(the page waits for its held write; this is how it last looked)"
	if d := t.dialog; d != nil {
		reason = fmt.Sprintf("dialog %s %q (open: answer it with the dialog action; any other action cancels it)", d.Kind, d.Text)
	}
	view := surface.View{Scene: t.scene(), Repeated: true, Lines: []surface.Line{{Text: reason}}}
	if b.last.Scene == view.Scene {
		view.Lines = append(view.Lines, b.last.Lines...)
	}
	return view
}

// A renderer joins the partial views of a page and its frames into one view.
type renderer struct {
	browser *Browser
	lines   []surface.Line
	worlds  map[string]*world
	signs   []surface.Sign
	cursor  string
	matched bool
}

func (r *renderer) note(indent, format string, args ...any) {
	r.lines = append(r.lines, surface.Line{Text: indent + fmt.Sprintf(format, args...)})
}

// render returns how much of the query's budget it used.
func (r *renderer) render(ctx context.Context, w *world, query look, depth int, indent string) (int, error) {
	var s sheet
	if err := w.read(ctx, &s, &s.Probe, "look", query); err != nil {
		return 0, err
	}
	if s.EmbedsPDF {
		if err := r.browser.saveEmbedded(ctx, w); err != nil {
			return 0, err
		}
	}
	r.signs = append(r.signs, s.Signs...)
	if depth == 0 && s.Title != "" && w.parent == nil {
		r.note("", "page %s", strconv.Quote(s.Title))
	}
	if s.SkippedAbove && query.Skip == 0 {
		r.note(indent, "(more above: observe with cursor %q)", r.remember(w, query, "top", 0))
	}
	used := s.Used + len(indent)*len(s.Lines)
	for _, line := range s.Lines {
		r.worlds[line.Ref], r.matched = w, r.matched || !line.Frame
		r.lines = append(r.lines, surface.Line{Text: indent + line.Text, Ref: line.Ref})
		if line.Frame {
			inner := look{Find: query.Find, Budget: (max(0, query.Budget-used) + frameReserve) * 3 / 4}
			own := line.Text[:len(line.Text)-len(strings.TrimLeft(line.Text, " "))]
			spent, err := r.renderFrame(ctx, w, line.Ref, inner, depth+1, indent+own+"  ")
			if err != nil {
				return 0, err
			}
			used += spent - frameReserve
		}
	}
	if s.More {
		next := r.remember(w, query, s.From, s.Count)
		if r.note(indent, "(more below: observe with cursor %q, or with find)", next); depth == 0 || r.cursor == "" {
			r.cursor = next
		}
	}
	if depth == 0 && query.Find != "" && !r.matched {
		r.note("", "(nothing that a person can see matches)")
	}
	return used, nil
}

func (r *renderer) renderFrame(ctx context.Context, parent *world, ref string, query look, depth int, indent string) (int, error) {
	start := len(r.lines)
	if depth > maxFrameDepth {
		r.note(indent, "(observe this ref to see inside)")
		return 0, nil
	}
	used := 0
	w, err := r.browser.readable(ctx, parent, ref)
	if w != nil {
		used, err = r.render(ctx, w, query, depth, indent)
	}
	switch {
	case err != nil && !isGone(err):
		return 0, err
	case query.Find != "" && len(r.lines) == start:
		r.lines = r.lines[:start-1]
	case err != nil || w == nil:
		r.note(indent, "(still loading)")
	}
	return used + 100, nil
}

// readable returns a frame's world, or nil if the frame is between pages and so may not answer.
func (b *Browser) readable(ctx context.Context, parent *world, ref string) (*world, error) {
	frame, err := parent.frameOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	t := parent.tab
	b.mu.Lock()
	_, isRemote := t.remote[frame]
	navigating := isRemote && t.navigationOf(frame) != nil
	b.mu.Unlock()
	if navigating {
		return nil, nil
	}
	child, err := t.world(ctx, frame, parent.session)
	if err == nil {
		child.parent, child.frameRef = parent, ref
	}
	return child, err
}

func (r *renderer) remember(w *world, query look, from string, skip int) string {
	query.From, query.Skip, query.Budget = from, skip, 0
	next := cursor{w, query}
	for name, known := range r.browser.cursors {
		if known == next {
			return name
		}
	}
	name := fmt.Sprintf("c%d-%d", r.browser.actions, len(r.browser.cursors)+1)
	r.browser.cursors[name] = next
	return name
}
