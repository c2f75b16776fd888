// Package desktop is the surface for graphical programs: one on a private X display,
// read through its accessibility tree or else by OCR, and given real input events.
package desktop

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/keystroke"
	"interlock/internal/surface/picture"
	"interlock/internal/surface/program"
)

// How long a program may take to answer, and how long a pause shows that it is done.
const (
	inputAnswer, inputPause   = 400 * time.Millisecond, 80 * time.Millisecond
	submitAnswer, submitPause = 2 * time.Second, 200 * time.Millisecond
)

// A Desktop implements surface.Surface.
type Desktop struct {
	*program.Base
	// mu lets a held input look at the screen, and be given, between the session's calls.
	mu     sync.Mutex
	screen *screen // nil before the first launch
	guard  *keystroke.Guard

	refs    map[string]string // by signature
	shown   map[string]*node  // by ref, as a view had each
	picture *image.RGBA       // that the agent was last given
	focus   string            // the signature of what had the keyboard in the last view, until there is input
	dialog  string            // the signature of the one that the session has left open
}

// Open finds the listed programs and the desktop's own, and starts none.
func Open(ctx context.Context, config surface.Config) (surface.Surface, error) {
	base, err := program.New(ctx, config, needs())
	if err != nil {
		return nil, err
	}
	return &Desktop{Base: base, refs: map[string]string{}, shown: map[string]*node{}}, nil
}

func (d *Desktop) start(ctx context.Context) (err error) {
	if d.screen != nil {
		d.screen.close()
	}
	clear(d.refs)
	d.guard, d.picture, d.focus, d.dialog = &keystroke.Guard{Name: d.Name, App: d.App()}, nil, "", ""
	d.screen, err = startScreen(ctx, d.Base)
	return err
}

// Visible reports whether a program has been started.
func (d *Desktop) Visible() bool { return d.screen != nil }

// Close ends the display with its sandbox.
func (d *Desktop) Close() {
	d.Base.Close()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.screen != nil {
		d.screen.close()
	}
}

// Observe returns the windows, one control a line.
func (d *Desktop) Observe(ctx context.Context, q surface.Query) (view surface.View, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case q.Path != "":
		return view, surface.NoPath
	case q.Cursor != "":
		return d.Resume(q.Cursor)
	case d.screen == nil:
		return d.Page(program.Plain("no app is running; launch one of: " + d.AppNames())), nil
	}
	s, err := d.screen.look(ctx, true)
	if err != nil {
		return view, err
	}
	var lines []surface.Line
	if q.Ref != "" {
		n, err := d.find(s, q.Ref)
		if err != nil {
			return view, err
		}
		lines = append(d.linesOf([]*node{n}), program.Plain(program.Lines(d.screen.wholeText(ctx, n))...)...)
	} else {
		lines = slices.Concat(d.Report(), program.Plain(d.heading(s)), d.linesOf(s.nodes))
	}
	if q.Find != "" {
		lines = program.Matching(lines, q.Find)
	}
	if view, d.focus = d.Page(lines), s.keyboard().signature(); q.Screenshot {
		view.Image, err = d.showPicture(s, q.Numbered)
	}
	return view, err
}

func (d *Desktop) heading(s snapshot) string {
	switch {
	case len(s.nodes) == 0 && d.screen.hasEnded():
		return fmt.Sprintf("desktop %q has ended; launch one of: %s", d.Name, d.AppNames())
	case s.byOCR && !d.screen.canRead:
		return fmt.Sprintf("desktop %q has no accessibility tree, and tesseract is not installed; observe with screenshot", d.Name)
	case s.byOCR:
		return fmt.Sprintf("desktop %q has no accessibility tree; this text is read from its pixels, and may be wrong", d.Name)
	}
	return fmt.Sprintf("desktop %q", d.Name)
}

// linesOf gives each control a ref, which stays while it is the same control in the same window.
func (d *Desktop) linesOf(nodes []*node) (lines []surface.Line) {
	for _, n := range nodes {
		ref := d.refs[n.signature()]
		if n.isControl() && ref == "" {
			ref = fmt.Sprint("e", len(d.shown)+1)
			d.refs[n.signature()] = ref
		}
		if ref != "" {
			d.shown[ref] = n
		}
		lines = append(lines, surface.Line{Text: n.line(ref), Ref: ref})
	}
	return lines
}

func (d *Desktop) showPicture(s snapshot, numbered bool) (*surface.Image, error) {
	pixels, err := d.screen.x.pixels()
	if err != nil {
		return nil, err
	}
	d.picture = &image.RGBA{Pix: slices.Clone(pixels.Pix), Stride: pixels.Stride, Rect: pixels.Rect}
	var labels []picture.Label
	for _, n := range s.nodes {
		if ref := d.refs[n.signature()]; numbered && ref != "" {
			labels = append(labels, picture.Label{Ref: ref, Box: n.box})
		}
	}
	return picture.Paint(pixels, s.hidden, labels)
}

// Capture takes the pixels now, and encodes them later. Where there is something to hide, it must not have moved meanwhile.
func (d *Desktop) Capture(ctx context.Context) (func() (*surface.Image, error), error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.screen == nil {
		return nil, d.NotRunning()
	}
	before, err := d.screen.look(ctx, len(d.Config.Mask) > 0)
	if err != nil {
		return nil, err
	}
	pixels, err := d.screen.x.pixels()
	masks := before.hidden
	if err == nil && len(masks)+len(d.Config.Mask) > 0 {
		var after snapshot
		after, err = d.screen.look(ctx, len(d.Config.Mask) > 0)
		masks = append(masks, after.hidden...)
	}
	return func() (*surface.Image, error) { return picture.Paint(pixels, masks, nil) }, err
}

// Read returns all that a view would.
func (d *Desktop) Read(ctx context.Context, _ surface.Extract) (surface.Reading, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.read(ctx)
}

func (d *Desktop) read(ctx context.Context) (surface.Reading, error) {
	if d.screen == nil {
		return surface.Reading{}, nil
	}
	s, err := d.screen.look(ctx, true)
	return surface.Reading{Text: strings.Join(s.text(), "\n"), AsksCredential: slices.ContainsFunc(s.nodes, (*node).isCredential)}, err
}

func (d *Desktop) shows(ctx context.Context, text string) bool {
	reading, _ := d.read(ctx) // what cannot be read shows nothing
	return program.Contains(reading.Text, text)
}

const lookAgain = "Nothing was done to it. Choose again from the fresh view."

// find returns the control of a ref as it is now. It is never looked for by guess.
func (d *Desktop) find(s snapshot, ref string) (*node, error) {
	was := d.shown[ref]
	if was == nil {
		return nil, fault.New(fault.ForbiddenTarget, "no view has shown a ref %q", fault.Clip(ref, 40)).Next("Use a ref from a view, such as e5.")
	}
	i := slices.IndexFunc(s.nodes, func(n *node) bool { return d.refs[n.signature()] == ref })
	if i < 0 {
		return nil, fault.New(fault.StaleObservation, "%s %q has gone, or has changed", was.role, was.name).Next(lookAgain)
	}
	return s.nodes[i], nil
}
