package desktop

import (
	"context"
	"image"
	"slices"
	"strings"

	"interlock/internal/surface"
)

// canvasRole is that of an area which the app draws, and of which its tree says nothing.
const canvasRole = "canvas"

var wholeScreen = image.Rect(0, 0, surface.Width, surface.Height)

// isBlank reports whether an element is large enough to hold content, and tells of none.
func (n *node) isBlank() bool {
	const width, height = 200, 100
	shown := n.box.Intersect(wholeScreen)
	return (n.role == "" || n.role == "table") && shown.Dx() >= width && shown.Dy() >= height && !slices.ContainsFunc(n.children, (*node).tells)
}

func (n *node) tells() bool {
	return n.role != "" && !n.isBlank() || slices.ContainsFunc(n.children, (*node).tells)
}

func (n *node) hasFocusWithin() bool {
	return n.has(focused) || slices.ContainsFunc(n.children, (*node).hasFocusWithin)
}

// markCanvases makes each outermost blank area below an element a canvas, and returns them.
func markCanvases(parent *node) (canvases []*node) {
	for _, n := range parent.children {
		if !n.isBlank() {
			canvases = append(canvases, markCanvases(n)...)
			continue
		}
		if n.hasFocusWithin() {
			n.state |= focused
		}
		n.role, n.children, canvases = canvasRole, nil, append(canvases, n)
	}
	return canvases
}

// covering returns the boxes of the menus below an element.
func covering(n *node) (boxes []image.Rectangle) {
	if strings.HasPrefix(n.role, "menu") {
		boxes = append(boxes, n.box)
	}
	for _, child := range n.children {
		boxes = append(boxes, covering(child)...)
	}
	return boxes
}

// fillBlanks gives the windows' canvases the text that OCR finds in them, but for what a menu or a dialog shows on top.
func (s *screen) fillBlanks(ctx context.Context, windows []*node, orPixels bool) error {
	for _, window := range windows {
		canvases := markCanvases(window)
		if len(canvases) == 0 || !orPixels || !s.canRead {
			continue
		}
		onTop := covering(window)
		for _, other := range windows {
			if other != window && !window.box.In(other.box) {
				onTop = append(onTop, other.box)
			}
		}
		for _, canvas := range canvases {
			found, err := s.recognise(ctx, canvas.box.Intersect(wholeScreen))
			if err != nil {
				return err
			}
			canvas.children = slices.DeleteFunc(found, func(n *node) bool { return slices.ContainsFunc(onTop, n.centre().In) })
		}
	}
	return nil
}
