package e2e

import (
	"strings"
	"testing"

	"interlock/api"
)

func TestDialogsNeverHangOrAcceptThemselves(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	tag, timer := s.signal("timer", `setTimeout(() => fetch('/timer/' + confirm('Stay signed in?')), 50)`)
	n.navigate(s.page("/", `<button onclick="fetch('/answer/' + confirm('Carry on?'))">Ask</button><button onclick="fetch('/answer/' + prompt('Your password'))">Prompt</button>
		<button onclick="onbeforeunload = e => e.preventDefault()">Dirty</button><script>alert('Welcome')</script>`+tag)).ok().says(`"Welcome" was dismissed`)
	timer()
	eventually(t, "the dialog is reported", func() bool { return strings.Contains(n.observe(object{}).View, `dialog confirm "Stay signed in?"`) })
	n.stage(n.click(`button "Ask"`)).ok().says(`dialog confirm "Carry on?"`)
	s.want(1, "GET /timer/false")
	s.want(0, "GET /answer")
	n.send(n.stage(object{"kind": "dialog", "accept": true}))
	s.want(1, "GET /answer/true")
	n.stage(n.click(`button "Prompt"`)).ok().says("asks for a credential")
	s.want(1, "GET /answer/null")

	n.stage(n.click(`button "Dirty"`)).ok()
	n.navigate("/next").ok().says("dialog beforeunload")
	n.stage(object{"kind": "dialog", "accept": false}).ok().says(`button "Dirty"`)
	s.want(0, "GET /next")
	n.navigate("/next").ok()
	n.stage(object{"kind": "dialog", "accept": true}).ok().says("Thank you")
}

func TestADestructiveConfirmation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/", `<form method=post action=/rows/7/delete onsubmit="return confirm('Delete row 7?')"><button>Tidy up</button></form>`)
	n := allow(t, s.URL)
	n.navigate(page).ok()
	n.stage(n.click(`button "Tidy up"`)).ok().says(`dialog confirm "Delete row 7?"`, "!effect f_")
	deletion := n.commit(n.stage(object{"kind": "dialog", "accept": true}).held())
	n.signedIn().open(deletion.ApprovalURL).sees("“Tidy up”", "The page asked", "Delete row 7?", "/rows/7/delete")
	if held := n.effects(api.Staged); len(held) != 1 {
		t.Errorf("a person is asked %d questions", len(held))
	}

	// A socket that passes whole could carry the deletion past the gate, so there the dialog itself is asked about.
	n = start(t, setup{policy: policyFor(s.URL, 3, "websockets: [/live]")})
	n.navigate(page).ok()
	n.stage(n.click(`button "Tidy up"`)).ok().says("is destructive, and was cancelled", "!effect f_")
	consent := n.commit(n.stage(object{"kind": "dialog", "accept": true}).fails("needs_person").Effect)
	n.signedIn().open(consent.ApprovalURL).sees("Delete row 7?").click("button", "Approve & Submit")
	n.readback(consent).is(api.Verified).says("repeat the action", "!It is done")
	n.navigate(page + "?another=record").ok()
	n.stage(n.click(`button "Tidy up"`)).ok().says("was cancelled")
	n.navigate(page).ok()
	n.stage(n.click(`button "Tidy up"`)).says("as a person allowed").held()
	n.stage(n.click(`button "Tidy up"`)).ok().says("was cancelled")
	s.want(0, "POST")

	n = start(t, setup{policy: policyFor(s.URL, 2, `operations: {delete: {params: {row: {type: integer}}, request: "POST /rows/{row}/delete", confirm: "Delete row {row}?"}}`)})
	n.navigate(page).ok()
	n.call("prepare_interface_action", object{"operation": "delete", "operation_id": "8", "params": object{"row": 8}})
	n.stage(n.click(`button "Tidy up"`)).drifted("confirmation", "Delete row 7?")
	n.call("prepare_interface_action", object{"operation": "delete", "operation_id": "7", "params": object{"row": 7}})
	n.send(n.stage(n.click(`button "Tidy up"`)))
	s.want(1, "POST /rows/7/delete")
}

func TestADialogStopsTheFillsAfterIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<input aria-label=A onchange="confirm('Sure?')"><input aria-label=B>`)).ok()
	n.stage(n.fill(`textbox "A"`, "1"), n.fill(`textbox "B"`, "2")).fails("not_actionable", "action 2 of 2", "Sure?")
}
