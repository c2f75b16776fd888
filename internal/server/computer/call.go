package computer

import (
	"encoding/json"
	"image"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
)

// An object is JSON: an action for the session, or a part of a reply.
type object = map[string]any

type outcome int

const (
	done outcome = iota
	failed
	skipped
)

// A call is one of a model's calls as the session's actions, and then how it fared.
type call struct {
	id, name, toolset string
	seen              *Seen
	pointerBefore     []float64

	actions     []object
	read        *api.ObserveArgs
	pictured    bool // it asks for a screenshot
	region      *image.Rectangle
	safetyCheck string
	// refusal is why the call cannot be put as actions.
	refusal *fault.Error

	outcome outcome
	text    string
}

func (c *call) do(kind string, members object) {
	if members != nil {
		members["kind"] = kind
		c.actions = append(c.actions, members)
	}
}

func (c *call) lacks(what string) {
	c.refusal = fault.New(fault.InvalidAction, "%s needs %s", fault.Clip(c.name, 40), what).Next("Nothing of this call was done.")
}

// decode refuses the call, not the request, if its arguments are malformed: they are the model's to correct.
func (c *call) decode(args json.RawMessage, into any) bool {
	if len(args) > 0 && json.Unmarshal(args, into) != nil {
		c.lacks("the arguments that its schema gives")
	}
	return c.refusal == nil
}

func (c *call) unsupported(what string) {
	c.refusal = fault.New(fault.UnsupportedAction, "%q is not available here", fault.Clip(what, 40)).
		Next("Nothing of this call was done. You can click, move, drag, scroll, type, press keys, wait and take screenshots; in a browser, also navigate and go back.")
}

// at returns the members that name a point, and moves the pointer there. With no point it refuses the call, and returns nil.
func (c *call) at(point []float64) object {
	if len(point) != 2 {
		c.lacks("a point, as x and y")
		return nil
	}
	c.seen.Pointer = point
	return object{"x": point[0], "y": point[1]}
}

func pair(x, y *float64) []float64 {
	if x == nil || y == nil {
		return nil
	}
	return []float64{*x, *y}
}

// clicks gives the button and count for each vendor's names.
var clicks = map[string]struct {
	button string
	count  int
}{
	"click": {"left", 1}, "click_at": {"left", 1}, "left_click": {"left", 1}, "right_click": {"right", 1}, "middle_click": {"middle", 1},
	"double_click": {"left", 2}, "triple_click": {"left", 3},
}

func (c *call) click(name string, place object, modifiers []string) {
	if place == nil {
		return
	}
	place["button"], place["count"] = clicks[name].button, clicks[name].count
	if len(modifiers) > 0 {
		place["modifiers"] = keyNames(modifiers)
	}
	c.do("click", place)
}

func (c *call) drag(from, to []float64) {
	if start, end := c.at(from), c.at(to); start != nil && end != nil {
		start["to_x"], start["to_y"] = end["x"], end["y"]
		c.do("drag", start)
	}
}

func (c *call) scroll(place object, direction string, pixels float64) {
	axis, known := map[string]string{"up": "dy", "down": "dy", "left": "dx", "right": "dx"}[direction]
	if !known {
		c.lacks("a direction: up, down, left or right")
	} else if place != nil {
		if place[axis] = pixels; direction == "up" || direction == "left" {
			place[axis] = -pixels
		}
		c.do("scroll", place)
	}
}

// typeText takes a final line end for Enter, as the vendors' own tools do.
func (c *call) typeText(text string, enter bool) {
	const piece = 500 // characters, which fit in one action however they are encoded
	text, endsLine := strings.CutSuffix(text, "\n")
	for part := range slices.Chunk([]rune(text), piece) {
		c.do("type", object{"text": string(part)})
	}
	if enter || endsLine {
		c.press("Enter")
	}
}

// press also answers a dialog, which no screenshot shows and no vendor has an action for.
func (c *call) press(keys ...string) {
	chord := strings.Join(keyNames(keys), "+")
	switch lower := strings.ToLower(chord); {
	case c.seen.Dialog && (lower == "enter" || lower == "escape"):
		c.do("dialog", object{"accept": lower == "enter"})
	case lower == "control+c": // a surface refuses the keys themselves
		c.do("copy", object{})
	case lower == "control+v":
		c.do("paste", object{})
	default:
		c.do("press", object{"key": chord})
	}
	c.seen.Dialog = false
}

func (c *call) wait(seconds float64) {
	const longest = 30
	c.do("wait", object{"seconds": min(seconds, longest)})
}

// navigate gives an address with no scheme, such as example.com/a, the one that an address bar would.
func (c *call) navigate(url string) {
	if !strings.Contains(url, "://") && !strings.HasPrefix(url, "/") && url != "" {
		url = "https://" + url
	}
	c.do("navigate", object{"url": url})
}
