package computer

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"interlock/api"
)

type openAIAction struct {
	Type, Button, Text string
	X, Y               *float64
	Keys               []string
	Path               []struct{ X, Y *float64 }
	ScrollX            float64 `json:"scroll_x"`
	ScrollY            float64 `json:"scroll_y"`
}

func readOpenAI(item json.RawMessage, seen *Seen) (*call, error) {
	var kind struct{ Type string }
	if err := json.Unmarshal(item, &kind); err != nil || kind.Type == "" {
		return nil, cmp.Or(err, errors.New("it has no type"))
	}
	if kind.Type != "computer_call" {
		return nil, nil
	}
	var in struct {
		CallID  string `json:"call_id"`
		Action  *openAIAction
		Actions []openAIAction
		Checks  []struct{ Code, Message string } `json:"pending_safety_checks"`
	}
	if err := json.Unmarshal(item, &in); err != nil {
		return nil, err
	}
	c := &call{id: in.CallID, seen: seen}
	for _, check := range in.Checks {
		c.safetyCheck += cmp.Or(check.Code, "check") + ": " + check.Message + " "
	}
	if in.Action != nil && len(in.Actions) == 0 {
		in.Actions = append(in.Actions, *in.Action)
	}
	for i := 0; i < len(in.Actions) && c.refusal == nil; i++ {
		c.name = in.Actions[i].Type
		c.openAIAction(in.Actions[i])
	}
	return c, nil
}

func (c *call) openAIAction(a openAIAction) {
	const usualWait = 2
	buttons := map[string]string{"": "left_click", "left": "left_click", "right": "right_click", "wheel": "middle_click"}
	switch point := pair(a.X, a.Y); {
	case a.Type == "click" && a.Button == "back":
		c.do("back", object{})
	case a.Type == "click" && buttons[a.Button] == "":
		c.unsupported("the " + a.Button + " button")
	case a.Type == "click":
		c.click(buttons[a.Button], c.at(point), a.Keys)
	case a.Type == "double_click":
		c.click(a.Type, c.at(point), a.Keys)
	case a.Type == "keypress":
		c.press(a.Keys...)
	case len(a.Keys) > 0:
		c.unsupported(a.Type + " with a key held")
	case a.Type == "move":
		c.do("hover", c.at(point))
	case a.Type == "drag" && len(a.Path) < 2:
		c.lacks("a path of two points or more")
	case a.Type == "drag":
		from, to := a.Path[0], a.Path[len(a.Path)-1]
		if len(a.Path) > 2 {
			c.text = "A drag here goes straight from its first point to its last. For a curve, make one drag for each part."
		}
		c.drag(pair(from.X, from.Y), pair(to.X, to.Y))
	case a.Type == "scroll":
		if place := c.at(point); place != nil {
			place["dx"], place["dy"] = a.ScrollX, a.ScrollY
			c.do("scroll", place)
		}
	case a.Type == "type":
		c.typeText(a.Text, false)
	case a.Type == "wait":
		c.wait(usualWait)
	case a.Type != "screenshot":
		c.unsupported(a.Type)
	}
}

// writeOpenAI tells the rest in a message, since a call's output has room only for a picture.
func writeOpenAI(calls []*call, r *api.Result) (reply []any) {
	shot := picture(r)
	url := "data:" + shot.Type + ";base64," + base64.StdEncoding.EncodeToString(shot.Data)
	message := func(content object) object {
		return object{"type": "message", "role": "user", "content": []object{content}}
	}
	if len(calls) == 0 {
		return []any{message(object{"type": "input_image", "image_url": url, "detail": "original"})}
	}
	var told []string
	for _, c := range calls {
		reply = append(reply, object{"type": "computer_call_output", "call_id": c.id, "output": object{"type": "computer_screenshot", "image_url": url}})
		if text := c.report(); text != "" {
			told = append(told, "The computer reports on "+c.id+":\n"+text)
		}
	}
	if told != nil {
		reply = append(reply, message(object{"type": "input_text", "text": strings.Join(told, "\n")}))
	}
	return reply
}

func (c *call) report() string {
	if c.outcome == skipped {
		return "Not run: an earlier action failed, or made a write."
	}
	return c.text
}
