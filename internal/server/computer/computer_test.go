package computer

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/fault"
)

func vendor(name string) Vendor {
	return Vendors[slices.IndexFunc(Vendors, func(v Vendor) bool { return v.Name == name })]
}

func claude(toolset, name, input string) [2]string {
	return [2]string{"anthropic", `{"type": "tool_use", "toolset_name": "` + toolset + `", "name": "` + name + `", "input": ` + input + `}`}
}

func openAI(action string) [2]string {
	return [2]string{"openai", `{"type": "computer_call", "action": ` + action + `}`}
}

func gemini(name, args string) [2]string {
	return [2]string{"gemini", `{"function_call": {"name": "` + name + `", "args": ` + args + `}}`}
}

// The screen is 2000 by 500, so that each side of Gemini's grid has its own scale.
func TestCallsBecomeActions(t *testing.T) {
	for item, want := range map[[2]string]string{
		claude("computer", "triple_click", `{"coordinate": [1, 2], "text": "ctrl+shift"}`):             `[{button:left,count:3,kind:click,modifiers:[Control,Shift],x:1,y:2}]`,
		claude("computer", "left_click_drag", `{"start_coordinate": [1, 2], "coordinate": [3, 4]}`):    `[{kind:drag,to_x:3,to_y:4,x:1,y:2}]`,
		claude("computer", "key", `{"text": "Page_Down", "repeat": 2}`):                                `[{key:PageDown,kind:press},{key:PageDown,kind:press}]`,
		claude("computer", "key", `{"text": "ctrl++ super+c ctrl+v"}`):                                 `[{key:Control++,kind:press},{key:Meta+c,kind:press},{kind:paste}]`,
		claude("computer", "key", `{"text": "a", "repeat": 1000000000}`):                               "invalid_action",
		claude("computer", "key", `{"text": "a b", "repeat": 26}`):                                     "invalid_action",
		claude("computer", "scroll", `{"scroll_direction": "left", "scroll_amount": 2}`):               `[{dx:-200,kind:scroll}]`,
		claude("computer", "wait", `{"duration": 300}`):                                                `[{kind:wait,seconds:30}]`,
		gemini("type_text_at", `{"x": 0, "y": 0, "text": "a", "clear_before_typing": false}`):          `[{button:left,count:1,kind:click,x:0,y:0},{kind:type,text:a},{key:Enter,kind:press}]`,
		claude("computer", "left_click", `{}`):                                                         "invalid_action",
		claude("computer", "left_click", `{"coordinate": "1, 2"}`):                                     "invalid_action",
		claude("computer", "left_mouse_down", `{}`):                                                    "unsupported_action",
		claude("browser", "navigate", `{"url": "shop.test/a"}`):                                        `[{kind:navigate,url:https://shop.test/a}]`,
		claude("browser", "form_input", `{"target": {"ref": "e1"}, "value": true}`):                    `[{checked:true,kind:check,ref:e1}]`,
		claude("browser", "form_input", `{"target": {"ref": "e1"}, "value": 12000000}`):                `[{kind:fill,ref:e1,text:12000000}]`,
		claude("browser", "left_click_drag", `{"from": {"x": 1, "y": 2}, "target": {"x": 3, "y": 4}}`): `[{kind:drag,to_x:3,to_y:4,x:1,y:2}]`,
		openAI(`{"type": "click", "button": "wheel", "x": 0, "y": 2}`):                                 `[{button:middle,count:1,kind:click,x:0,y:2}]`,
		openAI(`{"type": "click", "button": "left", "x": 1}`):                                          "invalid_action",
		openAI(`{"type": "drag", "path": [{"x": 1, "y": 2}, {"x": 9, "y": 9}, {"x": 3, "y": 4}]}`):     `[{kind:drag,to_x:3,to_y:4,x:1,y:2}]`,
		openAI(`{"type": "scroll", "x": 1, "y": 2, "scroll_x": 0, "scroll_y": -50}`):                   `[{dx:0,dy:-50,kind:scroll,x:1,y:2}]`,
		openAI(`{"type": "keypress", "keys": ["SHIFT", "ARROWLEFT"]}`):                                 `[{key:Shift+ArrowLeft,kind:press}]`,
		gemini("hover_at", `{"x": 999, "y": 1000}`):                                                    `[{kind:hover,x:1998,y:499}]`,
		gemini("drag_and_drop", `{"x": 100, "y": 100, "destination_x": 500, "destination_y": 500}`):    `[{kind:drag,to_x:1000,to_y:250,x:200,y:50}]`,
		gemini("drag_and_drop", `{"start_x": 100, "start_y": 100, "end_x": 500, "end_y": 500}`):        `[{kind:drag,to_x:1000,to_y:250,x:200,y:50}]`,
		gemini("scroll_at", `{"x": 0, "y": 0, "direction": "up", "magnitude": 200}`):                   `[{dy:-100,kind:scroll,x:0,y:0}]`,
		gemini("scroll", `{"x": 0, "y": 0, "direction": "right", "magnitude_in_pixels": 200}`):         `[{dx:200,kind:scroll,x:0,y:0}]`,
		gemini("key_combination", `{"keys": "control+C"}`):                                             `[{kind:copy}]`,
		gemini("hotkey", `{"keys": ["Alt", "F4"]}`):                                                    `[{key:Alt+F4,kind:press}]`,
		gemini("open_app", `{"app_name": "editor"}`):                                                   `[{app:editor,kind:launch}]`,
		gemini("search", `{}`): "unsupported_action",
		gemini("go_back", `{"safety_decision": {"decision": "regular"}}`):          `[{kind:back}]`,
		gemini("go_back", `{"safety_decision": {"decision": "blocked"}}`):          "check",
		gemini("go_back", `{"safety_decision": "of a shape that is yet to come"}`): "check",
	} {
		c, err := vendor(item[0]).read(json.RawMessage(item[1]), &Seen{Width: 2000, Height: 500})
		if err != nil {
			t.Fatal(item, err)
		}
		actions, _ := json.Marshal(c.actions)
		got := strings.ReplaceAll(string(actions), `"`, "")
		if c.safetyCheck != "" {
			got = "check"
		} else if c.refusal != nil {
			got = string(c.refusal.Code)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", item[1], got, want)
		}
	}
}

func TestAHeldTurnKnowsWhichCallsNeverRan(t *testing.T) {
	write := api.Effect{ID: "f_1", State: api.Staged, Approval: api.ApprovalPending}
	tools := func(context.Context, string, json.RawMessage) *api.Result {
		return &api.Result{Session: "s_1", Observation: 1, Ran: 2, Effect: new(write)}
	}
	turn := ModelTurn{Seen: &Seen{Tab: "1"}}
	for _, item := range [][2]string{
		claude("browser", "switch_tab", `{"tab_id": "2"}`),
		claude("browser", "left_click", `{"target": {"x": 1, "y": 2}}`),
		claude("browser", "left_click", `{"target": {"x": 3, "y": 4}}`),
	} {
		turn.Calls = append(turn.Calls, json.RawMessage(item[1]))
	}
	reply, err := vendor("anthropic").Run(t.Context(), tools, turn)
	if err != nil || !reply.Waiting {
		t.Fatalf("it does not wait: %v", err)
	}
	write.State, turn.Seen = api.Verified, &reply.Seen
	if reply, err = vendor("anthropic").Run(t.Context(), tools, turn); err != nil {
		t.Fatal(err)
	}
	for i, answer := range reply.Reply[:3] {
		if text, _ := json.Marshal(answer); strings.Contains(string(text), `"is_error":true`) != (i == 2) {
			t.Errorf("only the last call never ran, but call %d got %s", i+1, text)
		}
	}
	if !slices.Equal(reply.Seen.Pointer, []float64{1, 2}) || reply.Seen.Tab != "2" {
		t.Errorf("the turn ends with %+v", reply.Seen)
	}
}

// A vendor refuses a conversation in which a call has no answer.
func FuzzEveryCallIsAnswered(f *testing.F) {
	for _, item := range [][2]string{
		claude("computer", "zoom", `{"region": [9, 9, 0, 0]}`), claude("browser", "close_tab", `{"tab_id": "2"}`), claude("computer", "key", `{"text": "+"}`),
		openAI(`{"type": "drag", "path": [{}, {}]}`), gemini("type_text_at", `{"x": 1e300, "y": -1, "text": "\n"}`),
		{"", "null"},
	} {
		f.Add(item[1], true)
		f.Add(item[1], false)
	}
	f.Fuzz(func(t *testing.T, item string, fails bool) {
		tools := func(context.Context, string, json.RawMessage) *api.Result {
			r := &api.Result{Session: "s_1", Observation: 1, URL: "http://app.test/", Screenshot: picture(&api.Result{})}
			if fails {
				r.Error, r.Effect = fault.New(fault.NotActionable, "action 9 of 9: no"), &api.Effect{ID: "f_1", State: api.Denied}
			}
			return r
		}
		for _, v := range Vendors {
			c, _ := v.read(json.RawMessage(item), &Seen{})
			reply, err := v.Run(t.Context(), tools, ModelTurn{Seen: &Seen{Width: 64, Height: 64}, Calls: []json.RawMessage{json.RawMessage(item)}})
			if c != nil && c.safetyCheck == "" && (err != nil || len(reply.Reply) == 0) {
				t.Errorf("%s left %s unanswered: %v", v.Name, item, err)
			}
		}
	})
}
