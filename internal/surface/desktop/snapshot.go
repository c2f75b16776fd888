package desktop

import (
	"context"
	"image"
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// maxText is how many characters of one element can be read.
const maxText = 1 << 20

// A snapshot is all that is shown at one moment, in reading order.
type snapshot struct {
	nodes    []*node
	hidden   []image.Rectangle // in every screenshot
	unmasked []string
	byOCR    bool
}

// look reads the accessibility tree and, with orPixels, the pixels where that has nothing.
func (s *screen) look(ctx context.Context, orPixels bool) (seen snapshot, err error) {
	windows, err := s.bus.windows(ctx)
	if err != nil {
		return seen, fault.New(fault.NotActionable, "the app cannot be read: %v", err).Next("Wait and observe again, or launch it afresh.")
	}
	if seen.byOCR = len(windows) == 0 && orPixels && s.x.hasWindow(); seen.byOCR && s.canRead {
		windows = []*node{{box: wholeScreen, state: active}}
		if windows[0].children, err = s.recognise(ctx, wholeScreen); err != nil {
			return seen, err
		}
	} else if seen.byOCR && len(s.base.Config.Mask) > 0 {
		return seen, fault.New(fault.Unavailable, "this app has no accessibility tree, so only OCR could find what to mask").Next("Install tesseract-ocr.")
	} else if err := s.fillBlanks(ctx, windows, orPixels); err != nil {
		return seen, err
	}
	met := map[object]bool{} // a menu is also a window of its own
	var add func(n, window *node, depth int)
	add = func(n, window *node, depth int) {
		if met[n.object] {
			return
		}
		met[n.object], n.window, n.depth = true, window, depth
		onScreen := n.box.Overlaps(wholeScreen)
		if n.role != "" && onScreen {
			seen.unmasked = append(seen.unmasked, n.line(""))
		}
		if s.mask(n) && onScreen {
			seen.hidden = append(seen.hidden, n.drawnIn())
		}
		if n.role != "" && onScreen && (n.isControl() || n.name+n.value != "" || n == window) {
			seen.nodes, depth = append(seen.nodes, n), depth+1
		}
		for _, child := range n.children {
			add(child, window, depth)
		}
	}
	for _, window := range windows {
		add(window, window, 0)
	}
	return seen, nil
}

// mask masks a field whose name the policy matches, and any text that it matches. It reports whether the element's pixels must go too.
func (s *screen) mask(n *node) bool {
	name, value := s.base.Conceal(n.name), s.base.Conceal(n.value)
	if n.masked = n.isCredential() || n.takesText() && name != n.name; n.masked && n.role != pixelRole {
		return n.value != ""
	}
	changed := name != n.name || value != n.value
	n.name, n.value, n.masked = name, value, false
	// What lies beyond the part that was read may match too.
	return changed || (n.length > briefText || n.role == canvasRole && !s.canRead) && len(s.base.Config.Mask) > 0
}

func (s *screen) wholeText(ctx context.Context, n *node) string {
	if !n.takesText() || n.masked {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, busTimeout)
	defer cancel()
	text, _ := s.bus.text(ctx, n.object, maxText)
	return s.base.Conceal(text)
}

func (s snapshot) text() (lines []string) {
	for _, n := range s.nodes {
		lines = append(lines, n.line(""))
	}
	return lines
}

// keyboard returns what has it. Where that is not known it is a credential field, if any is shown.
func (s snapshot) keyboard() *node {
	if i := slices.IndexFunc(s.nodes, func(n *node) bool { return n.role == canvasRole && n.has(focused) }); i >= 0 {
		if drawn := slices.IndexFunc(s.nodes[i].children, (*node).isCredential); drawn >= 0 {
			return s.nodes[i].children[drawn]
		}
	}
	for _, has := range []func(*node) bool{
		func(n *node) bool { return n.has(focused) && n.role == "cell" && n.window.has(active) },
		func(n *node) bool { return n.has(focused) && n.isControl() && n.window.has(active) },
		func(n *node) bool { return n.has(focused) && n.isControl() },
		(*node).isCredential,
	} {
		if i := slices.IndexFunc(s.nodes, has); i >= 0 {
			return s.nodes[i]
		}
	}
	return &node{state: sensitive}
}

// front returns the dialog that keeps the other windows from taking input, if there is one.
func (s snapshot) front() (front *node) {
	for _, n := range s.nodes {
		if n == n.window && (n.has(active) && n.role != "window" || n.has(modal) && (front == nil || !front.has(active))) {
			front = n
		}
	}
	return front
}

// at returns the last control at a point, which is the innermost or the one in front.
func (s snapshot) at(p image.Point) *node {
	found, front := &node{state: sensitive}, s.front()
	for _, n := range s.nodes {
		if n.isControl() && p.In(n.box) && (front == nil || n.window == front || n.window.role == "") && (found.role != "menuitem" || n.role == "menuitem") {
			found = n
		}
	}
	return found
}

// controls are the fields of a window, by which a request's values get their labels.
func (s snapshot) controls(window *node) (controls []change.Control) {
	for _, n := range s.nodes {
		if n.takesText() && n.window == window {
			controls = append(controls, change.Control{Label: n.name, Value: n.value, Masked: n.masked, Line: n.role + " " + fault.Quoted(n.name)})
		}
	}
	return controls
}
