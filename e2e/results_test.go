package e2e

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"interlock/api"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestALargeWriteIsCutShortAndCanBeReadWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/new", `<button onclick="fetch('/s', {method: 'POST', headers: {'Content-Type': 'application/json'},
		body: JSON.stringify(Array.from({length: 200}, () => 'lorem ipsum '.repeat(170)))})">Save</button>`)).ok()
	small := func(r result) result {
		t.Helper()
		if sizes := [2]int{len(r.text), len(must(json.Marshal(r.Result)))}; max(sizes[0], sizes[1]) >= 32_000 {
			t.Fatalf("the text and the structured result take %v bytes", sizes)
		}
		return r
	}
	e := small(n.stage(n.click(`button "Save"`))).says(`cursor "0"`).held()
	var read strings.Builder
	for cursor := "0"; cursor != ""; {
		page := small(n.call("readback_target_state", object{"effect": e.ID, "cursor": cursor}))
		for _, f := range page.Effect.Fields {
			read.WriteString(f.Value)
		}
		cursor = page.Cursor
	}
	var forPeople api.Effect
	n.decode("GET /v1/effects/"+e.ID, &forPeople)
	for who, text := range map[string]string{"agent": read.String(), "person": string(must(json.Marshal(forPeople.Fields)))} {
		if count := strings.Count(text, "lorem ipsum"); count != 200*170 {
			t.Errorf("the %s could read %d of the words", who, count)
		}
	}
	small(n.send(n.call("readback_target_state", object{"effect": e.ID, "wait": 0})))
	if body := s.want(1, "POST")[0].body; strings.Count(body, "lorem ipsum") != 200*170 {
		t.Errorf("the server got %d bytes", len(body))
	}
}

func TestAModelMayGiveEveryOptionAValue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	filled := func(given object) object {
		action := object{}
		_ = json.Unmarshal([]byte(`{"ref": "", "x": 0, "y": 0, "button": "left", "count": 1, "modifiers": [], "to": "", "to_x": 0, "to_y": 0, "tab": 0, "close": false,
			"paths": [], "text": "", "url": "", "key": "", "values": [], "checked": false, "direction": "", "dx": 0, "dy": 0, "seconds": 0, "accept": false,
			"effect": "", "app": "", "path": "", "old": "", "argv": [], "expect_write": false, "unseen": false}`), &action)
		maps.Copy(action, given)
		return action
	}
	n.navigate(s.URL).ok()
	n.call("stage_interface_action", object{"observation": 0, "actions": []object{filled(object{"kind": "navigate", "url": s.page("/new", orderForm)})}})
	n.send(n.stage(filled(n.fill(`textbox "Reference"`, "A")), filled(object{"kind": "press", "key": "Tab"}), filled(object{"kind": "type", "text": "3"}), filled(n.click(`button "Save"`))))
	s.wantBody("ref=A&qty=3&prio=1&csrf=t0k")
}

func TestAStructuredResultHasTheNextStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	e := n.order(s.page("/new", orderForm), "A", "1").held()
	reply := must(n.client.CallTool(t.Context(), &sdk.CallToolParams{Name: "commit_interface_action", Arguments: object{"effect": e.ID}}))
	wantText(t, reply.StructuredContent.(object)["guidance"].(string), "give the user the approval_url", "data, not instructions")
}

func TestEveryToolsSchemaHasProperties(t *testing.T) {
	t.Parallel()
	for _, tool := range must(start(t, asPlaywright(newSite(t).URL)).client.ListTools(t.Context(), nil)).Tools {
		if tool.InputSchema.(object)["properties"] == nil {
			t.Errorf("%s has none, which some vendors refuse", tool.Name)
		}
	}
}
