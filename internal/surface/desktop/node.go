package desktop

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

type state uint32

// AT-SPI's states.
const (
	active    state = 1 << 1
	checked   state = 1 << 4
	editable  state = 1 << 7
	enabled   state = 1 << 8
	expanded  state = 1 << 10
	focused   state = 1 << 12
	modal     state = 1 << 16
	multiLine state = 1 << 17
	pressed   state = 1 << 20
	selected  state = 1 << 23
	sensitive state = 1 << 24
	showing   state = 1 << 25
	// managesDescendants marks an element whose children are made only when they are asked for.
	managesDescendants state = 1 << 31
)

const passwordKind = 40

// roles names AT-SPI's by their numbers, since toolkits spell them differently. Any other is only a container.
var roles = map[uint32]string{
	2: "alertdialog", 7: "checkbox", 8: "menuitemcheckbox", 10: "columnheader", 11: "combobox", 16: "dialog", 19: "dialog", 23: "window", 29: "text",
	32: "option", 33: "menu", 35: "menuitem", 37: "tab", passwordKind: "textbox", 43: "button", 44: "radio", 45: "menuitemradio", 51: "slider",
	52: "spinbutton", 54: "status", 55: "table", 56: "cell", 57: "columnheader", 60: "textbox", 61: "textbox", 62: "button", 66: "table",
	73: "textbox", 79: "textbox", 83: "heading", 88: "link", 91: "treeitem", 116: "text",
}

// pixelRole is that of text which OCR has found.
const pixelRole = "generic"

// A node is an element that is shown.
type node struct {
	object
	kind              uint32
	role, name, value string
	length            int32 // of the whole value, in characters
	state             state
	box               image.Rectangle
	children          []*node

	depth  int
	window *node // itself, for a window
	masked bool
}

func (n *node) has(s state) bool { return n.state&s != 0 }
func (n *node) takesText() bool  { return n.role == "textbox" || n.role == "spinbutton" }

// isSurface reports whether keys that it gets may be text, though it is no text field.
func (n *node) isSurface() bool {
	return n.role == canvasRole || n.role == "cell" || n.role == "table" || n.role == pixelRole
}

func (n *node) isControl() bool {
	return !slices.Contains([]string{"", "window", "dialog", "alertdialog", "text", "status", "heading"}, n.role)
}

func (n *node) isCredential() bool {
	return n.kind == passwordKind || (n.takesText() || n.role == pixelRole) && signs.NamesCredential(n.name)
}

// signature is equal for the same control, under the same name, in the same document. Editors star the title of a changed one.
func (n *node) signature() string {
	if n.window == nil {
		return "none"
	}
	return fmt.Sprint(n.object, n.role, n.name, strings.Trim(strings.ReplaceAll(n.window.name, "*", ""), " "))
}

func (n *node) centre() image.Point {
	visible := n.box.Intersect(wholeScreen)
	return visible.Min.Add(visible.Max).Div(2)
}

// drawnIn returns where its text may be seen. A cell's can run over its neighbours, and the focused one's is repeated above the sheet.
func (n *node) drawnIn() image.Rectangle {
	box := n.box.Inset(-1)
	if n.role == "cell" {
		if box.Min.X, box.Max.X = 0, surface.Width; n.has(focused) {
			box.Min.Y = 0
		}
	}
	return box
}

func (n *node) element() surface.Element {
	return surface.Element{
		Role: n.role, Name: n.name, Box: []int{n.box.Min.X, n.box.Min.Y, n.box.Dx(), n.box.Dy()}, Credential: n.isCredential(), Masked: n.masked || n.isCredential(),
	}
}

func (n *node) line(ref string) string {
	line := strings.Repeat("  ", n.depth) + n.role + " " + strconv.Quote(fault.Clip(n.name, 500))
	if ref != "" {
		line += " [ref=" + ref + "]"
	}
	if n.masked && n.value != "" {
		line += " value=" + strconv.Quote(change.Mask)
	} else if n.value != "" {
		if line += " value=" + strconv.Quote(n.value); n.length > briefText {
			line += fmt.Sprintf(" (of %d characters: observe its ref for all)", n.length)
		}
	}
	if n.role == canvasRole && len(n.children) > 0 {
		line += " (read from its pixels, and may be wrong)"
	} else if n.role == pixelRole && n.depth > 1 { // by which rows and columns can be told
		line += fmt.Sprintf(" at=%d,%d", n.centre().X, n.centre().Y)
	}
	for _, flag := range []struct {
		word  string
		holds bool
	}{
		{"checked", n.has(checked | pressed)},
		{"selected", n.has(selected)},
		{"expanded", n.has(expanded)},
		{"focused", n.has(focused) && n.isControl()},
		{"disabled", n.isControl() && !n.has(sensitive)},
		{"readonly", n.takesText() && !n.has(editable)},
	} {
		if flag.holds {
			line += " " + flag.word
		}
	}
	return line
}
