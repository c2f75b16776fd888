package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/server/computer"
)

// placedForm has its field around (320, 180) and its button around (960, 540): on Gemini's grid, 250 and 750 each way.
const placedForm = `<style>input, button { position: absolute; width: 100px; height: 30px }</style><form method=post action=/orders>
	<input name=ref aria-label=Reference style="left: 270px; top: 165px"><button style="left: 910px; top: 525px">Save</button></form>`

// A modelLoop is the loop around one vendor's calls.
type modelLoop struct {
	*node
	vendor, session string
	last            computer.ModelReply
}

func newModelLoop(t *testing.T, vendor string, s setup) *modelLoop {
	m := &modelLoop{node: serve(t, s), vendor: vendor}
	m.session = regexp.MustCompile(`s_\w+`).FindString(m.wantStatus(200, "agent", "POST /v1/tools/open_session", object{}))
	wantText(t, m.turn(""), "image/jpeg")
	return m
}

func (m *modelLoop) post(status int, calls string) string {
	m.t.Helper()
	return m.wantStatus(status, "agent", "POST /v1/tools/computer/"+m.vendor, object{"session": m.session, "seen": m.last.Seen, "calls": json.RawMessage("[" + calls + "]")})
}

var pictureData = regexp.MustCompile(`[\w+/=]{200,}`)

// turn returns the reply, with its pictures cut out.
func (m *modelLoop) turn(calls string) string {
	m.t.Helper()
	body := m.post(200, calls)
	m.last = computer.ModelReply{}
	if err := json.Unmarshal([]byte(body), &m.last); err != nil {
		m.t.Fatal(err)
	}
	return pictureData.ReplaceAllString(string(must(json.Marshal(m.last.Reply))), "…")
}

// A vendorScript is what a vendor's model says in order to submit placedForm, and what it must hear.
type vendorScript struct {
	vendor, order, checked string
	hears                  []string
}

func toolUses(toolset string, nameInput ...string) string {
	var blocks []string
	for i := 0; i < len(nameInput); i += 2 {
		blocks = append(blocks, fmt.Sprintf(`{"type": "tool_use", "id": "t%d", "toolset_name": %q, "name": %q, "input": %s}`, i/2+1, toolset, nameInput[i], nameInput[i+1]))
	}
	return strings.ReplaceAll(strings.Join(blocks, ","), `"toolset_name": "", `, "")
}

const needsConfirming = `"safety_decision": {"decision": "require_confirmation", "explanation": "This places an order."}`

var vendorScripts = map[string]vendorScript{
	"anthropic toolset": {
		vendor: "anthropic", hears: []string{`"tool_use_id":"t3","toolset_name":"computer"`, "Not executed: an earlier computer action"},
		order: `{"type": "text", "text": "I will order it."},` + toolUses("computer", "left_click", `{"coordinate": [320, 180]}`, "type", `{"text": "Zoë 1"}`,
			"left_click", `{"coordinate": [960, 540]}`, "key", `{"text": "Return"}`),
	},
	"anthropic tool": {
		vendor: "anthropic", hears: []string{`"tool_use_id":"t3","type":"tool_result"`, "!is_error"},
		order: toolUses("", "computer", `{"action": "mouse_move", "coordinate": [320, 180]}`, "computer", `{"action": "left_click"}`, "computer", `{"action": "type", "text": "Zoë 1\n"}`),
	},
	"anthropic browser": {
		vendor: "anthropic", hears: []string{`"toolset_name":"browser"`, `"browser_state"`, "!is_error"},
		order: toolUses("browser", "form_input", `{"target": {"type": "ref", "ref": "e1"}, "value": "Zoë 1"}`, "left_click", `{"target": {"type": "coordinate", "x": 960, "y": 540}}`),
	},
	"openai": {
		vendor: "openai", hears: []string{`"call_id":"c1"`, `"computer_screenshot"`, `"input_text"`},
		order: `{"type": "reasoning", "id": "r1", "summary": []}, {"type": "computer_call", "id": "i1", "call_id": "c1", "status": "completed", "pending_safety_checks": [], "actions": [
			{"type": "click", "button": "left", "x": 320, "y": 180}, {"type": "type", "text": "wrong"}, {"type": "keypress", "keys": ["CTRL", "A"]},
			{"type": "type", "text": "Zoë 1"}, {"type": "click", "button": "left", "x": 960, "y": 540}]}`,
		checked: `{"type": "computer_call", "id": "i1", "call_id": "c1", "status": "completed", "action": {"type": "click", "button": "left", "x": 960, "y": 540},
			"pending_safety_checks": [{"id": "s1", "code": "sensitive_domain", "message": "This places an order."}]}`,
	},
	"gemini": {
		vendor: "gemini", hears: []string{`"id":"g2","name":"click_at"`, `"inlineData"`, `/orders"`, `!"error"`},
		order: `{"functionCall": {"id": "g1", "name": "type_text_at", "args": {"x": 250, "y": 250, "text": "Zoë 1", "press_enter": false}}},
			{"functionCall": {"id": "g2", "name": "click_at", "args": {"x": 750, "y": 750}}}`,
		checked: `{"functionCall": {"name": "click_at", "args": {"x": 750, "y": 750, ` + needsConfirming + `}}}`,
	},
	"gemini interactions": {
		vendor: "gemini_interactions", hears: []string{`"call_id":"g2"`, `"function_result"`, `!"is_error":true`},
		order: `{"type": "function_call", "id": "g1", "name": "click", "arguments": {"x": 250, "y": 250, "intent": "Focus"}},
			{"type": "function_call", "id": "g2", "name": "type", "arguments": {"text": "Zoë 1", "press_enter": true}}`,
		checked: `{"type": "function_call", "id": "g1", "name": "click", "arguments": {"x": 750, "y": 750, ` + needsConfirming + `}}`,
	},
}

// playOrder submits placedForm, and returns what the model then hears.
func (c vendorScript) playOrder(t *testing.T) (*modelLoop, string) {
	s := newSite(t)
	s.page("/", placedForm)
	m := newModelLoop(t, c.vendor, setup{flags: []string{"--allow", s.URL}})
	first := m.last
	if reply := m.turn(c.order); !m.last.Waiting || reply != "[]" {
		t.Fatalf("the turn did not wait for a person: %s", reply)
	}
	s.want(0, "POST")
	m.approve(m.last.Result.Effect)
	heard := m.turn(c.order)
	wantText(t, heard, append([]string{api.Unknown, "image/jpeg", "untrusted-"}, c.hears...)...)

	m.last = first // as from a loop that lost the answer, and posts again
	wantText(t, m.turn(c.order), "stale_observation")
	s.want(1, "POST")
	s.wantBody("ref=Zo%C3%AB+1")
	return m, heard
}

func TestEachVendorsCallsSubmitAFormOnce(t *testing.T) {
	long(t)
	t.Parallel()
	for name, c := range vendorScripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, _ := c.playOrder(t)
			if c.checked == "" {
				return
			}
			wantText(t, m.post(409, c.checked), "needs_person", "This places an order.", "!acknowledged_safety_checks", "!safety_acknowledgement", `!"reply"`)
			wantText(t, m.wantStatus(200, "approver", "GET /v1/sessions/"+m.session, nil), `"state":"paused"`, "This places an order.")
			before := m.trail(m.session)
			m.wantStatus(200, "approver", "POST /v1/sessions/"+m.session+"/resume", nil)
			m.post(409, c.checked)
			if clicks := `"kind":"click"`; strings.Count(m.trail(m.session), clicks) != strings.Count(before, clicks) {
				t.Error("a call under a safety check ran")
			}
		})
	}
}

func TestAPointIsCheckedAgainstTheScreenshotThatTheModelSaw(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", strings.Replace(placedForm, "<input", `<input oninput="form.lastChild.textContent = 'Buy all'"`, 1))
	m := newModelLoop(t, "anthropic", setup{flags: []string{"--allow", s.URL}})
	reply := m.turn(toolUses("computer", "left_click", `{"coordinate": [320, 180]}`, "type", `{"text": "a"}`, "screenshot", "{}", "left_click", `{"coordinate": [960, 540]}`, "screenshot", "{}"))
	if !regexp.MustCompile(`"OK".*"OK".*Not taken.*stale_observation.*"is_error":true,"tool_use_id":"t4".*Not executed.*"t5".*"image"`).MatchString(reply) || m.last.Result.Effect != nil {
		t.Errorf("got %s", reply)
	}
}

func TestComputerUseAnswersDialogsAndFailures(t *testing.T) {
	t.Parallel()
	s, elsewhere := newSite(t), newSite(t)
	s.page("/", strings.Replace(placedForm, "<form", `<form onsubmit="return confirm('Send it?')"`, 1))
	s.page("/list", `<select aria-label=Size><option>S<option>L</select><a href=/second target=_blank>Second</a><div style="height: 3000px"></div><script>onscroll = () => document.title = 'at ' + scrollY</script>`)
	m := newModelLoop(t, "anthropic", setup{policy: policyFor(s.URL, 2, "popups: true")})
	wantText(t, m.post(400, `"click"`), "invalid_action", "item 1")
	wantText(t, m.turn(`{"type": "text", "text": "Done."}`), "[]")
	wantText(t, m.turn(toolUses("browser", "javascript_exec", `{"text": "document.forms[0].submit()"}`)), "unsupported_action", `"is_error":true`)
	wantText(t, m.turn(toolUses("computer", "left_click", `{"coordinate": [5000, 1]}`)), "outside the screenshot")
	wantText(t, m.turn(toolUses("computer", "zoom", `{"region": [270, 165, 370, 195]}`)), "image/png", "The screen now")

	wantText(t, m.turn(toolUses("browser", "navigate", `{"url": "`+s.URL+`/list"}`, "read_page", "{}")), `combobox \"Size\"`)
	view := &agent{t: t, views: m.last.Result.View}
	wantText(t, m.turn(toolUses("browser", "form_input", `{"target": {"type": "ref", "ref": "`+view.ref(`combobox "Size"`)+`"}, "value": "L"}`, "find", `{"query": "Size"}`)), `value=\"L\"`)
	wantText(t, m.turn(toolUses("browser", "find", `{"query": "the drop-down for the size"}`)), `combobox \"Size\"`, "!Second")
	wantText(t, m.turn(toolUses("browser", "find", `{"query": "Größenauswahl"}`)), `combobox \"Size\"`, "Second")
	wantText(t, m.turn(toolUses("browser", "left_click", `{"target": {"type": "ref", "ref": "`+view.ref(`link "Second"`)+`"}}`, "list_tabs", "{}")), `"active":true,"tab_id":"2"`)
	wantText(t, m.turn(toolUses("browser", "key", `{"text": "Enter", "tab_id": "1"}`)), "switch_tab first")
	wantText(t, m.turn(toolUses("browser", "switch_tab", `{"tab_id": "1"}`, "close_tab", `{"tab_id": "2"}`)), `"active":true,"tab_id":"1"`, `!"tab_id":"2"`)
	m.turn(toolUses("computer", "scroll", `{"coordinate": [600, 400], "scroll_direction": "down", "scroll_amount": 2}`))
	wantText(t, m.last.Result.View, "at 200")

	m.vendor = "openai"
	call := func(action string) string {
		return `{"type": "computer_call", "call_id": "c1", "action": ` + action + `}`
	}
	m.turn(call(`{"type": "click", "button": "back", "x": 0, "y": 0}`))
	wantText(t, m.turn(call(`{"type": "click", "button": "left", "x": 960, "y": 540}`)), "Send it?", "the Enter or Escape key", "computer_screenshot")
	m.turn(call(`{"type": "keypress", "keys": ["ENTER"]}`))
	m.wantStatus(200, "approver", "POST /v1/effects/"+m.last.Result.Effect.ID+"/reject", object{"reason": "It is empty"})
	wantText(t, m.turn(call(`{"type": "keypress", "keys": ["ENTER"]}`)), "It is empty", "It did not take effect.", "ended:", "computer_screenshot")
	s.want(0, "POST")

	m = newModelLoop(t, "gemini", setup{flags: []string{"--allow", s.URL}})
	wantText(t, m.turn(`{"functionCall": {"name": "navigate", "args": {"url": "`+elsewhere.URL+`"}}}`), `"error":"error destination_denied`)
	elsewhere.want(0, "")
	m.session = "s_none"
	m.post(404, "")
}

func TestComputerUseKeepsToADeclaredOperation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", placedForm)
	s.HandleFunc("GET /api", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(slices.Repeat([]object{{"id": 1}}, len(s.got("POST"))))
	})
	m := newModelLoop(t, "gemini", setup{policy: policyFor(s.URL, 2, `operations:
  order: {params: {ref: {type: string}}, request: POST /orders, fields: {ref: {param: ref}}, readback: {http: {url: /api}, expect: size(added) == 1}}`)})
	order := vendorScripts["gemini"].order
	wantText(t, m.turn(order), `"error"`, "prepare_interface_action")
	m.wantStatus(200, "agent", "POST /v1/tools/prepare_interface_action", object{"session": m.session, "operation": "order", "operation_id": "1", "params": object{"ref": "Zoë 1"}})
	m.turn(order)
	s.want(0, "POST")
	m.approve(m.last.Result.Effect)
	wantText(t, m.turn(order), "verified_by readback", "It is done.")
	s.want(1, "POST")
}

// Each call may be answered with a picture, so a turn's size must not be the only bound on them.
func TestATurnHasFewCalls(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := newModelLoop(t, "gemini", setup{flags: []string{"--allow", s.URL}})
	looks := func(count int) string {
		return strings.Repeat(`{"name": "take_screenshot"}, `, count-1) + `{"name": "navigate", "args": {"url": "/last"}}`
	}
	wantText(t, m.post(400, looks(101)), "more than 100 calls")
	s.want(0, "GET /last")
	m.turn(looks(100))
	s.want(1, "GET /last")
}
