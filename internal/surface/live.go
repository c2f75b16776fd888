package surface

import (
	"context"

	"interlock/api"
)

// The kinds of a person's mouse input. Each is at X and Y, and a wheel turns by DX and DY.
const (
	MouseMove = "mouse_move"
	MouseDown = "mouse_down"
	MouseUp   = "mouse_up"
	Wheel     = "wheel"
)

// Glides reports whether a kind of input only carries on the one before.
func Glides(kind string) bool { return kind == MouseMove || kind == MouseUp || kind == Wheel }

// A Live surface takes a person's mouse as it moves, and says when its screen changes.
// Any other takes whole clicks, and its screen is polled.
type Live interface {
	Surface
	// Redraws returns a count that rises when the screen changes, and a channel that is closed when it next may.
	// The count is kept only while someone keeps asking. Any goroutine may call it.
	Redraws() (count int, next <-chan struct{})
	// Overlay returns what a person must see beside a screenshot. Call it just before Capture.
	Overlay(context.Context) (Overlay, error)
	// AwaitRequests waits until the page has stopped making requests, or is blocked. Any goroutine may call it.
	AwaitRequests(context.Context) error
}

// A Field is a control as a person's typing and choosing leave it.
type Field struct {
	// Holds is the fill, select or check that would enter what it held when it was planned.
	Holds api.Action
	// Read returns the same for what it holds now. It reports false if the field has gone, or its page cannot answer.
	Read func(context.Context) (api.Action, bool)
	// TakesEnter and TakesArrows are set if those keys edit it, and do nothing else.
	TakesEnter, TakesArrows bool
}

// An Overlay is what a browser would draw around its page.
type Overlay struct {
	Dialog *Dialog `json:"dialog,omitempty"`
	Menu   *Menu   `json:"menu,omitempty"`
	// Cursor is the pointer's shape, as CSS names it.
	Cursor string `json:"cursor,omitempty"`
	// Loading is set while the next page is on its way. Nothing can be captured meanwhile.
	Loading bool `json:"loading,omitempty"`
}

// A Menu is a native drop-down that is open. To choose from it, a person gives "select" with the option's label in Values and its index in Count.
type Menu struct {
	// Left and Bottom are those of its box on the screen.
	Left    float64      `json:"left"`
	Bottom  float64      `json:"bottom"`
	Options []MenuOption `json:"options"`
}

// A MenuOption is one line of a Menu.
type MenuOption struct {
	Label    string `json:"label"`
	Group    string `json:"group,omitempty"`
	Selected bool   `json:"selected,omitempty"`
	Usable   bool   `json:"usable,omitempty"`
}
