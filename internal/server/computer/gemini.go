package computer

import (
	"cmp"
	"encoding/json"
	"math"

	"interlock/internal/fault"
)

// grid is how many units Gemini divides each side of the screen into.
const grid = 1000

type geminiCall struct {
	ID, Name        string
	Args, Arguments json.RawMessage
}

// geminiArgs has the members of every action, under the names of each generation of models.
type geminiArgs struct {
	X, Y                      *float64
	StartX                    *float64 `json:"start_x"`
	StartY                    *float64 `json:"start_y"`
	EndX                      *float64 `json:"end_x"`
	EndY                      *float64 `json:"end_y"`
	DestinationX              *float64 `json:"destination_x"`
	DestinationY              *float64 `json:"destination_y"`
	Text, URL, Key, Direction string
	App                       string `json:"app_name"`
	Keys                      json.RawMessage
	Enter                     *bool `json:"press_enter"`
	Clear                     *bool `json:"clear_before_typing"`
	Magnitude, Seconds        float64
	Pixels                    float64 `json:"magnitude_in_pixels"`
}

func readGemini(item json.RawMessage, seen *Seen) (*call, error) {
	var in struct {
		geminiCall
		Type   string
		Part   *geminiCall `json:"functionCall"`
		Python *geminiCall `json:"function_call"`
	}
	if err := json.Unmarshal(item, &in); err != nil {
		return nil, err
	}
	f := cmp.Or(in.Part, in.Python, &in.geminiCall)
	if f.Name == "" || in.Type != "" && in.Type != "function_call" {
		return nil, nil
	}
	raw := f.Args
	if raw == nil {
		raw = f.Arguments
	}
	c := &call{id: f.ID, name: f.Name, seen: seen, safetyCheck: safetyDecision(raw)}
	var args geminiArgs
	if c.decode(raw, &args) {
		c.geminiAction(args)
	}
	return c, nil
}

// safetyDecision returns the check that a call is under. Any decision but plain leave is one.
func safetyDecision(args json.RawMessage) string {
	var in struct {
		Safety any `json:"safety_decision"`
	}
	if json.Unmarshal(args, &in) != nil || in.Safety == nil {
		return ""
	}
	members, _ := in.Safety.(object)
	decision, _ := members["decision"].(string)
	explanation, _ := members["explanation"].(string)
	if decision == "regular" || decision == "allowed" {
		return ""
	}
	return cmp.Or(decision, "check") + ": " + explanation
}

// onGrid returns a point of the grid in the pixels of the screenshot that the model saw.
func (s *Seen) onGrid(x, y *float64) []float64 {
	point := pair(x, y)
	for i, size := range []int{s.Width, s.Height}[:len(point)] {
		if point[i] == grid { // the far edge, which the grid itself leaves out
			point[i]--
		}
		point[i] = math.Floor(point[i] * float64(size) / grid)
	}
	return point
}

func (c *call) geminiAction(a geminiArgs) {
	const usualPixels, usualMagnitude = 300, 800
	point := c.seen.onGrid(a.X, a.Y)
	if (point != nil || a.StartX != nil) && c.seen.Width*c.seen.Height == 0 {
		c.refusal = fault.New(fault.StaleObservation, "a point means something only in a screenshot, and none has been seen").Next("Choose again from this one.")
		return
	}
	switch c.name {
	case "click_at", "click", "double_click", "triple_click", "right_click", "middle_click":
		c.click(c.name, c.at(point), nil)
	case "hover_at", "move":
		c.do("hover", c.at(point))
	case "drag_and_drop":
		c.drag(c.seen.onGrid(cmp.Or(a.StartX, a.X), cmp.Or(a.StartY, a.Y)), c.seen.onGrid(cmp.Or(a.EndX, a.DestinationX), cmp.Or(a.EndY, a.DestinationY)))
	case "type_text_at":
		if c.click("click", c.at(point), nil); a.Clear == nil || *a.Clear {
			c.press("Control", "a")
			c.press("Backspace")
		}
		c.typeText(a.Text, a.Enter == nil || *a.Enter) // unlike type, it presses Enter by default
	case "type":
		if point != nil {
			c.click("click", c.at(point), nil)
		}
		c.typeText(a.Text, a.Enter != nil && *a.Enter)
	case "press_key":
		c.press(splitChord(a.Key)...)
	case "key_combination", "hotkey":
		var keys []string
		var chord string
		if json.Unmarshal(a.Keys, &chord) == nil {
			keys = splitChord(chord)
		} else if json.Unmarshal(a.Keys, &keys) != nil {
			c.lacks("keys")
		}
		c.press(keys...)
	case "scroll":
		c.scroll(c.at(point), a.Direction, cmp.Or(a.Pixels, a.Magnitude, usualPixels))
	case "scroll_at":
		side := c.seen.Height
		if a.Direction == "left" || a.Direction == "right" {
			side = c.seen.Width
		}
		c.scroll(c.at(point), a.Direction, cmp.Or(a.Magnitude, usualMagnitude)*float64(side)/grid)
	case "scroll_document":
		c.do("scroll", object{"direction": a.Direction})
	case "wait":
		c.wait(a.Seconds)
	case "wait_5_seconds":
		c.wait(5)
	case "navigate":
		c.navigate(a.URL)
	case "go_back":
		c.do("back", object{})
	case "open_app":
		c.do("launch", object{"app": a.App})
	case "open_web_browser", "take_screenshot":
	default:
		c.unsupported(c.name)
	}
}
