package computer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
)

// anthropicInput has the members of every action of the computer tool and of both toolsets.
type anthropicInput struct {
	Action, Text, URL, Ref, Query string
	Coordinate                    []float64
	Start                         []float64 `json:"start_coordinate"`
	Target, From                  anthropicTarget
	Direction                     string  `json:"scroll_direction"`
	Amount                        float64 `json:"scroll_amount"`
	Modifiers                     string
	Repeat                        int
	Duration                      float64
	Region                        []float64
	Value                         any
	Paths                         []string
	Tab                           string `json:"tab_id"`
}

type anthropicTarget struct {
	Ref  string
	X, Y *float64
}

func readAnthropic(item json.RawMessage, seen *Seen) (*call, error) {
	var block struct {
		Type, ID, Name string
		Toolset        string `json:"toolset_name"`
		Input          json.RawMessage
	}
	if err := json.Unmarshal(item, &block); err != nil || block.Type == "" {
		return nil, cmp.Or(err, errors.New("it has no type"))
	}
	single := block.Toolset == "" && block.Name == "computer"
	if block.Type != "tool_use" || !single && block.Toolset != "computer" && block.Toolset != "browser" {
		return nil, nil
	}
	c := &call{id: block.ID, name: block.Name, toolset: block.Toolset, seen: seen}
	var in anthropicInput
	if !c.decode(block.Input, &in) {
		return c, nil
	}
	if single {
		c.name = in.Action
	}
	if c.toolset == "browser" {
		c.anthropicBrowser(in)
		return c, nil
	}
	in.Modifiers = in.Text
	if in.Start == nil {
		in.Start = seen.Pointer
	}
	if in.Coordinate == nil && c.name != "left_click_drag" && c.name != "mouse_move" {
		in.Coordinate = seen.Pointer
	}
	c.anthropicAction(in)
	return c, nil
}

// anthropicAction reads the actions that the computer and the browser share.
func (c *call) anthropicAction(in anthropicInput) {
	const notch, usualNotches, mostRepeats = 100, 3, 50
	place := func() object {
		if in.Target.Ref != "" {
			return object{"ref": in.Target.Ref}
		}
		return c.at(in.Coordinate)
	}
	switch c.name {
	case "left_click", "right_click", "middle_click", "double_click", "triple_click":
		c.click(c.name, place(), splitChord(in.Modifiers))
	case "mouse_move", "hover":
		c.do("hover", place())
	case "left_click_drag":
		if c.drag(in.Start, in.Coordinate); in.Modifiers != "" {
			c.unsupported("dragging with a key held")
		}
	case "scroll":
		over := object{}
		if in.Coordinate != nil {
			over = place()
		}
		if c.scroll(over, in.Direction, cmp.Or(in.Amount, usualNotches)*notch); in.Modifiers != "" {
			c.unsupported("scrolling with a key held")
		}
	case "type":
		c.typeText(in.Text, false)
	case "key":
		chords := strings.Fields(in.Text)
		if len(chords) == 0 || in.Repeat > mostRepeats/len(chords) || len(chords) > mostRepeats {
			c.lacks(fmt.Sprintf("a key, and at most %d presses in all", mostRepeats))
			return
		}
		for _, chord := range slices.Repeat(chords, max(1, in.Repeat)) {
			c.press(splitChord(chord)...)
		}
	case "wait":
		c.wait(in.Duration)
	case "screenshot":
		c.pictured = true
	case "zoom":
		if len(in.Region) != 4 {
			c.lacks("a region of four numbers")
			return
		}
		c.pictured, c.region = true, new(image.Rect(int(in.Region[0]), int(in.Region[1]), int(in.Region[2]), int(in.Region[3])))
	case "cursor_position":
		point := append(slices.Clone(c.seen.Pointer), 0, 0)
		c.text = fmt.Sprintf("X=%.0f, Y=%.0f", point[0], point[1])
	default:
		c.unsupported(c.name)
	}
}

func (c *call) anthropicBrowser(in anthropicInput) {
	in.Coordinate, in.Start = pair(in.Target.X, in.Target.Y), pair(in.From.X, in.From.Y)
	element := object{"ref": in.Target.Ref}
	tab, _ := strconv.Atoi(in.Tab)
	switch {
	case (c.name == "switch_tab" || c.name == "close_tab") && tab < 1:
		c.lacks("the tab_id of an open tab")
	case c.name == "list_tabs", c.name == "switch_tab" && in.Tab == c.seen.Tab:
	case c.name == "switch_tab":
		c.seen.Tab = in.Tab
		c.do("tab", object{"tab": tab})
	case c.name == "close_tab":
		c.do("tab", object{"tab": tab, "close": true})
	case in.Tab != "" && in.Tab != c.seen.Tab:
		c.refusal = fault.New(fault.InvalidAction, "that tab is not the active one").Next("Use switch_tab first.")
	case c.name == "navigate" && in.URL == "back":
		c.do("back", object{})
	case c.name == "navigate" && (in.URL == "forward" || in.URL == "reload"):
		c.unsupported(in.URL)
	case c.name == "navigate":
		c.navigate(in.URL)
	case c.name == "read_page", c.name == "get_page_text", c.name == "find":
		c.read = &api.ObserveArgs{Ref: in.Ref, Find: in.Query}
	case c.name == "scroll_to":
		c.do("scroll", element)
	case c.name == "file_upload":
		element["paths"] = in.Paths
		c.do("upload", element)
	case c.name == "form_input":
		c.setValue(in.Target.Ref, in.Value)
	default:
		c.anthropicAction(in)
	}
}

func (c *call) setValue(ref string, value any) {
	if number, is := value.(float64); is {
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if checked, is := value.(bool); is {
		c.do("check", object{"ref": ref, "checked": checked})
	} else if slices.Contains(c.seen.Lists, ref) {
		c.do("select", object{"ref": ref, "values": []any{value}})
	} else {
		c.do("fill", object{"ref": ref, "text": value})
	}
}
