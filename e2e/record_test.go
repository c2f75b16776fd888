package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// heldByHand returns the write that a person has just made, as it is stored.
func (n *node) heldByHand(stored *coretest.Node) *effect.Effect {
	n.t.Helper()
	var id []string
	eventually(n.t, "the person's write is held", func() bool {
		id = regexp.MustCompile(`"id":\s*"(\w+)"`).FindStringSubmatch(n.wantStatus(200, "approver", "GET /v1/effects?state="+api.Staged, nil))
		return id != nil
	})
	return must(stored.Effects.GetWhole(n.t.Context(), identity.Owner("local"), id[1]))
}

// stepsOf gives a line for each step of a write's way.
func stepsOf(e *effect.Effect) (lines string) {
	if e.Replay == nil {
		return "none, since " + e.NoReplay
	}
	var way struct {
		Steps []struct {
			Action json.RawMessage
			On     surface.Locator
			From   string
		}
	}
	must(0, json.Unmarshal(e.Replay.Steps, &way))
	for _, s := range way.Steps {
		field := ""
		if s.On.Anchor != nil {
			field = s.On.Anchor.Field
		}
		lines += strings.Join(strings.Fields(fmt.Sprintf("%s %s %q %s %s", s.Action, s.On.Role, s.On.Name, field, s.From)), " ") + "\n"
	}
	return lines
}

const lineForm = inLines + `<form method=post action=/orders>
	<input name=ref aria-label=Reference oninput="form.slug.value = value.toLowerCase()">
	<input name=qty>
	<input name=slug aria-label=Slug>
	<select name=prio aria-label=Priority><option value=1>Low<option value=2>Mid<option value=3>High</select>
	<label>Urgent <input type=checkbox name=urgent></label>
	<textarea name=note aria-label=Note></textarea>
	<button onclick="return confirm('Sure?')">Save</button>
	<input class=iban aria-label=IBAN>
	<p>Nothing here</p></form>`

func TestWhatAPersonRecordsBecomesSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	form := s.page("/new", lineForm)
	s.page("/", inLines+`<form><a href=/new>New order</a></form>`)
	text := policyFor(s.URL, 2, "mask: [.iban]")
	n := start(t, setup{policy: text})
	session := n.call("open_session", object{}).Session
	stored := coretest.New(t, n.place, must(policy.Parse("", []byte(text))))
	p := n.signedIn().open(n.sessionPage(session)).click("button", "Take over").picture("record-off")
	h := p.hand(n, session)
	want := func(steps string) {
		t.Helper()
		if got := stepsOf(n.heldByHand(stored)); got != steps {
			t.Errorf("got the steps\n%s\nwant\n%s", got, steps)
		}
	}
	accept := api.Action{Kind: "dialog", Accept: new(true)}

	h.opens("/new").clicks(0).types("unrecorded", "Enter").gives(accept)
	want("none, since a person made it without pressing Record")

	p.click("button", "Record").sees("Recording").picture("record-on")
	h.opens("/").clicks(0).gives(api.Action{Kind: "scroll", DY: 1})
	h.clicks(0).types("Desx", "Backspace").types("k", "Tab").types("7", "Tab").clicks(8).clicks(0).types("", "End").types("s")
	h.clicks(3).gives(api.Action{Kind: "select", Values: []string{"High"}, Count: 2}).clicks(4).clicks(5).types("a", "Enter").types("b").clicks(6).gives(accept)
	want(`{"kind":"navigate","url":"` + s.URL + `/"} ""
{"kind":"click"} link "New order"
{"kind":"fill","text":"Desks"} textbox "Reference" ref ` + form + `
{"kind":"fill","text":"7"} textbox "" qty
{"kind":"select","values":["High"]} combobox "Priority" prio
{"kind":"check","checked":true} checkbox "Urgent" urgent
{"kind":"fill","text":"a\nb"} textbox "Note" note
{"kind":"click"} button "Save"
{"kind":"dialog","accept":true} ""
`)

	h.opens("/new").clicks(1).types("3", "Tab", "Tab", "ArrowDown", "Tab", "Space", "Shift+Tab", "Shift+Tab", "Enter").gives(accept)
	want(`{"kind":"navigate","url":"` + form + `"} ""
{"kind":"fill","text":"3"} textbox "" qty
{"kind":"select","values":["Mid"]} combobox "Priority" prio
{"kind":"check","checked":true} checkbox "Urgent" urgent
{"kind":"press","key":"Enter"} textbox "Slug" slug
{"kind":"dialog","accept":true} ""
`)

	h.opens("/new").clicks(7).types("FI-twenty-one").clicks(6).gives(accept)
	want("none, since a value that was typed for it is masked, and so is not kept")

	p.click("button", "Stop recording").sees(`button "Record"`)
	h.opens("/new").clicks(0).types("later", "Enter").gives(accept)
	want("none, since a person made it without pressing Record")
	s.want(0, "POST")
	wantText(t, n.trail(session), surface.StartRecording, surface.StopRecording, "!twenty")
}

func TestARecordedWriteBecomesAnOperation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		page := inLines + `<form><a href=/new>New order</a></form><table><tr><th>Reference<th>Qty<th>Priority`
		for _, order := range s.got("POST /orders") {
			page += fmt.Sprintf("<tr><td>%s<td>%s<td>%s", order.form().Get("ref"), order.form().Get("qty"), order.form().Get("prio"))
		}
		html(page+"</table>")(w, r)
	})
	s.page("/new", inLines+`<form method=post action=/orders><input name=ref aria-label=Reference><input name=qty>
		<select name=prio aria-label=Priority><option>Low<option>Mid<option>High</select><button>Save</button></form>`)
	s.Handle("POST /orders", http.RedirectHandler("/", http.StatusSeeOther))
	text := policyFor(s.URL, 2, "")
	n := start(t, setup{policy: text})
	session := n.call("open_session", object{}).Session
	p := n.signedIn().open(n.sessionPage(session)).click("button", "Take over").click("button", "Record")
	p.hand(n, session).clicks(0).clicks(0).types("Desks", "Tab").types("17").clicks(2).gives(api.Action{Kind: "select", Values: []string{"High"}, Count: 2}).clicks(3)
	shown := n.awaitEffect(&api.Effect{ID: n.heldByHand(coretest.New(t, n.place, must(policy.Parse("", []byte(text))))).ID}, api.Staged)
	n.approve(shown)
	n.awaitEffect(shown, api.Verified)
	p.click("button", "Hand back")

	var saved struct{ Example object }
	must(0, json.Unmarshal([]byte(n.wantStatus(200, "admin", "POST /v1/effects/"+shown.ID+"/operation", object{"name": "order"})), &saved))
	s.want(1, "POST")
	other := strings.NewReplacer("Desks", "Lamps", "17", "42", "High", "Mid").Replace(string(must(json.Marshal(saved.Example))))
	params := object{"operation_id": "second"}
	must(0, json.Unmarshal([]byte(other), &params))
	var queued api.Result
	must(0, json.Unmarshal([]byte(n.wantStatus(200, "agent", "POST /v1/tools/app_order", params)), &queued))
	n.approve(queued.Effect)
	n.awaitEffect(queued.Effect, api.Verified)
	s.want(2, "POST")
	s.wantBody("ref=Lamps&qty=42&prio=Mid")
}
