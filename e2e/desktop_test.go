//go:build apps

package e2e

import (
	"fmt"
	"image"
	"os"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
)

// document returns the ref of the first multi-line text in the latest view.
func (a *agent) document(starts string) string {
	a.t.Helper()
	found := regexp.MustCompile(`textbox ".*" \[ref=(\w+)\] value="` + starts).FindStringSubmatch(a.views)
	if found == nil {
		a.t.Fatalf("no document in:\n%.4000s", a.views)
	}
	return found[1]
}

func TestAppEditors(t *testing.T) {
	const text = "Hyvää päivää: Ωμέγα, привет, 你好世界, こんにちは, مرحبا (A&b) <1|2>\nsecond line\n"
	for _, editor := range []string{"mousepad", "featherpad"} {
		t.Run(editor, func(t *testing.T) {
			f := newFolder(t, "notes.txt", "one\n")
			n := opened(t, f.example(t, "desktop"))
			n.stage(launch(editor)).says("notes.txt", `value="one`)
			n.stage(object{"kind": "fill", "ref": n.document("one"), "text": text}, presses("Control+s")).ok().says("changed notes.txt")
			savePicture(t, editor, n.observe(object{"numbered": true}).image)
			held := n.stage(propose)
			f.has(t, "notes.txt", "one\n")
			n.send(held).is(api.Verified)
			f.has(t, "notes.txt", text)
		})
	}
}

func TestAppDesktopPointing(t *testing.T) {
	f := newFolder(t, "notes.txt", "alpha beta\n"+strings.Repeat("filler\n", 100))
	n := opened(t, f.example(t, "desktop"))
	n.stage(launch("mousepad")).ok()
	n.stage(object{"kind": "click", "ref": "e999"}).fails("forbidden_target")
	n.stage(n.click(`menu "Search"`)).says(`menuitem "Find and Replace`)
	item := n.ref(`menuitem "Find"`)
	n.stage(presses("Escape")).ok()
	n.stage(object{"kind": "click", "ref": item}).fails("stale_observation")

	n.observe(object{"screenshot": true})
	n.stage(object{"kind": "drag", "x": 2, "y": 36, "to_x": 900, "to_y": 36}, types("gamma")).says(`value="gamma\nfiller`)
	n.observe(object{"screenshot": true})
	n.stage(object{"kind": "scroll", "direction": "down"}, object{"kind": "click", "x": 20, "y": 36}).fails("stale_observation", "action 2")

	id := n.stage(presses("Control+w")).says("dialog_open", "save the changes").Session
	n.stage(object{"kind": "click", "ref": n.document("gamma")}).fails("not_actionable", "behind the dialog")
	n.stage(object{"kind": "dialog", "accept": false}).says("!alertdialog")

	p := n.signedIn().open(n.sessionPage(id)).click("button", "Take over").types("by hand").picture("desktop-take-over")
	p.click("button", "Hand back")
	n.observe(object{}).says("gammaby hand")
	f.has(t, "notes.txt", "alpha beta\n"+strings.Repeat("filler\n", 100))
}

func TestAppDesktopDialogsAndMasks(t *testing.T) {
	f := newFolder(t, "notes.txt", "account FI2112345\n")
	installApp(t, "programs")
	ask := func(dialog string) string {
		return fmt.Sprintf("{command: [bash, -c, %q], commands: [zenity]}", "zenity "+dialog+" >answer; echo $? >>answer; zenity --entry --text \"was $(<answer)\"")
	}
	n := opened(t, setup{policy: surfacePolicy("desktop", 2, `root: %s
mask: ['FI\d+']
apps:
  mousepad: {command: [mousepad, notes.txt]}
  info: %s
  delete: %s
  password: %s
  choice: %s`, f, ask("--info --text Done"), ask("--question --text 'Delete all orders?'"), ask("--password"), ask("--forms --add-combo Size --combo-values 'Small|Large'"))})
	n.stage(launch("mousepad")).says("account ••••••••", "!FI21")
	if !isBlack(n.observe(object{"screenshot": true}).image, image.Rect(10, 30, 600, 60)) {
		t.Error("the masked text was drawn")
	}
	n.stage(launch("info"), waitFor("was 0")).ok().says("dialog_dismissed")
	n.stage(launch("delete"), waitFor("was 1")).ok().says("dialog_cancelled", "Delete all orders?")
	n.stage(launch("password")).says("asks for a credential")
	n.stage(types("guess")).fails("prohibited")
	n.stage(launch("choice")).ok()
	combo := regexp.MustCompile(`combobox ".*" \[ref=(\w+)`).FindStringSubmatch(n.views)[1]
	n.stage(object{"kind": "select", "ref": combo, "values": []string{"Large"}}, n.click(`button "OK"`), waitFor("was Large")).ok()
}

func TestAppDesktopWithNoTree(t *testing.T) {
	f := newFolder(t, "notes.txt", "\n  quarterly report\n")
	s := f.example(t, "desktop")
	s.policy += "    env: {NO_AT_BRIDGE: '1'}\n"
	n := opened(t, s)
	n.stage(launch("mousepad")).says("read from its pixels", "quarterly report")
	n.stage(n.click(`generic "Search"`)).says("Find and Replace")
}

func TestAppDesktopInputGoesOnlyToListedPrograms(t *testing.T) {
	f := newFolder(t, "notes.txt", "one\n")
	installApp(t, "programs")
	if err := os.WriteFile(f.path("unlisted"), must(os.ReadFile("/usr/bin/mousepad")), 0o755); err != nil {
		t.Fatal(err)
	}
	n := opened(t, setup{policy: surfacePolicy("desktop", 2, "root: %s\nstart: wrapper\napps: {wrapper: {command: [bash, -c, './unlisted notes.txt']}}", f)})
	n.stage(types("x")).fails("forbidden_target", "/work/unlisted")
	n.stage(n.click(`menu "File"`)).fails("forbidden_target", "/work/unlisted").says(`value="one`, "!menuitem")
}

func TestAppDesktopWithARawConnection(t *testing.T) {
	installApp(t, "programs")
	s := newLineServer(t)
	n := opened(t, setup{policy: surfacePolicy("desktop", 2, `start: entry
apps:
  entry: {command: [bash, -c, %q], commands: [zenity], connect: %q, screens: [{shows: 'value="Q', safe: [Enter]}]}
  unread: {command: [zenity, --question], connect: %[2]q, env: {NO_AT_BRIDGE: "1"}}`,
		"zenity --entry --text Order >/dev/tcp/{host}/{port}", s.Addr())})
	n.stage(presses("Q"), presses("Enter")).held()
	n.stage(launch("unread"), types(" ")).held()
	n.stage(launch("entry")).ok()
	n.stage(types("desks\n")).fails("invalid_action", "line end")
	n.stage(types("3 desks"), presses("Enter")).held()
	n.stage(n.on("click", `button "OK"`, object{"count": 3})).says("(left button, 3 times)").held()
	held := n.stage(n.click(`button "OK"`)).says(`Click "OK" in entry`, "3 desks")
	wantText(t, s.lines.String(), "!desks")
	n.send(held).is(api.Unknown)
	eventually(t, "the line arrives", func() bool { return s.lines.String() == "3 desks\n" })
}

func TestAppAVendorsModelOnTheDesktop(t *testing.T) {
	f := newFolder(t, "notes.txt", "")
	s := f.example(t, "desktop")
	s.policy += "    start: mousepad\n"
	for vendor, calls := range map[string]string{
		"anthropic": toolUses("computer", "left_click", `{"coordinate": [640, 360]}`, "type", `{"text": "Zoë"}`, "key", `{"text": "ctrl+s"}`),
		"openai": `{"type": "computer_call", "id": "i1", "call_id": "c1", "status": "completed", "pending_safety_checks": [], "actions": [
			{"type": "click", "button": "left", "x": 640, "y": 360}, {"type": "type", "text": "Zoë"}, {"type": "keypress", "keys": ["CTRL", "S"]}]}`,
		"gemini": `{"functionCall": {"id": "g1", "name": "type_text_at", "args": {"x": 500, "y": 500, "text": "Zoë", "press_enter": false}}},
			{"functionCall": {"id": "g2", "name": "key_combination", "args": {"keys": "Control+S"}}}`,
	} {
		m := newModelLoop(t, vendor, s)
		wantText(t, m.turn(calls), "image/jpeg", `!"error`, "!is_error")
		wantText(t, m.wantStatus(200, "agent", "POST /v1/tools/stage_interface_action", object{
			"session": m.session, "observation": m.last.Result.Observation, "actions": []object{propose},
		}), "+Zoë")
		f.has(t, "notes.txt", "")
	}
}
