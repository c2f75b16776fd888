//go:build apps

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
)

// adHocWiki signs in and declares no operation.
const adHocWiki = `
start: /doku.php?id=start
login:
  request: POST /doku.php
  steps:
    - {kind: navigate, url: "/doku.php?id=start&do=login"}
    - {kind: fill, role: textbox, name: Username, text: admin}
    - {kind: fill, role: textbox, name: Password, secret: "env:WIKI_PASSWORD"}
    - {kind: click, role: button, name: Log In}
  expect: [{text: Logged in as}]
requests: [{match: POST /lib/exe/ajax.php, fields: {call: {value: lock}}, then: drop}]`

func TestAppDokuWikiAdHoc(t *testing.T) {
	wiki := startApp(t, "dokuwiki")
	n := start(t, setup{policy: policyFor(wiki.url, 2, adHocWiki), env: []string{"WIKI_PASSWORD=" + appPassword}})
	n.call("open_session", object{"task": "Write the opening hours on the start page"}).says("Logged in as")
	n.stage(n.click(`link "Create this page [e]"`)).ok()
	e := n.commit(n.stage(n.fill(`textbox ""`, "====== Hours ======\nOpen 9 to 5."), n.fill(`textbox "Edit summary"`, "opening hours"), n.click(`button "Save"`)).held())
	text := filepath.Join(wiki.dir, "data/pages/start.txt")
	if _, err := os.Stat(text); err == nil {
		t.Fatal("the page was saved before approval")
	}

	const edited = "====== Hours ======\nOpen 9 to 6, café included."
	p := n.signedIn().open(e.ApprovalURL).sees(`textbox "Edit summary"`, "Open 9 to 5.").fill("wikitext", edited).picture("dokuwiki")
	p.click("button", "Approve & Submit").awaits("Edit summary was not seen").click("button", "Yes, it worked")
	n.readback(e).is(api.Verified).says("Open 9 to 6, café included.")
	n.commit(e)

	revisions := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(wiki.dir, "data/meta/start.changes"))))), "\n")
	if saved := string(must(os.ReadFile(text))); saved != edited || len(revisions) != 1 {
		t.Errorf("the wiki holds %q in revisions %q", saved, revisions)
	}
	wantText(t, revisions[0], "admin\topening hours")
	wantText(t, n.transcript.String()+n.trail(e.Session), "!"+appPassword)
	n.cli("audit", "verify")
}

func TestAppRedmineEdit(t *testing.T) {
	redmine := startApp(t, "redmine")
	issues := func() []object {
		request := must(http.NewRequest("GET", redmine.url+"/issues.json", nil))
		request.SetBasicAuth("admin", appPassword)
		response := must(http.DefaultClient.Do(request))
		defer func() { _ = response.Body.Close() }()
		var list struct{ Issues []object }
		if err := json.NewDecoder(response.Body).Decode(&list); err != nil {
			t.Fatal(err)
		}
		return list.Issues
	}
	n := start(t, setup{policy: redmine.policy, env: []string{"REDMINE_PASSWORD=" + appPassword, "REDMINE_API_PASSWORD=" + appPassword}})
	n.call("open_session", object{"target": "redmine", "task": "File the printer fault"})
	operation := func() object {
		return object{"operation": "create_issue", "operation_id": "ticket-1", "params": object{
			"subject": "Printer jams", "description": "Tray 2.\nEvery morning.", "priority": "High",
		}}
	}
	n.call("prepare_interface_action", operation())
	n.stage(n.click(`link "New issue"`)).ok()
	e := n.commit(n.stage(n.fill(`textbox "Subject *"`, "Printer jams"), n.fill(`textbox "Description"`, "Tray 2.\nEvery morning."),
		n.on("select", `combobox "Priority *"`, object{"values": []string{"High"}}), n.click(`button "Create"`)).held())
	if len(issues()) != 0 {
		t.Fatal("the issue was filed before approval")
	}

	p := n.signedIn().open(e.ApprovalURL).sees(`value="High (3)"`).fill("Subject", "Printer on floor 2 jams").picture("redmine")
	p.click("button", "Approve & Submit").awaits("Verified at the source")
	n.readback(e).is(api.Verified).says("verified_by readback", "Printer on floor 2 jams")
	n.commit(e)
	_ = n.client.Close()
	restarted := start(t, n.setup)
	restarted.commit(restarted.call("prepare_interface_action", operation()).is(api.Verified).Effect)

	if filed := issues(); len(filed) != 1 || filed[0]["subject"] != "Printer on floor 2 jams" {
		t.Errorf("Redmine holds %v", filed)
	}
	restarted.cli("audit", "verify")
}

func TestAppSignInByTakingOver(t *testing.T) {
	wiki := startApp(t, "dokuwiki")
	n := allow(t, wiki.url)
	session := n.navigate("/doku.php?id=start&do=login").ok().says("paused: sign_in").Session
	n.stage(n.fill(`textbox "Username"`, "admin"), object{"kind": "ask_person", "text": "Please sign in"}).fails("needs_person")
	p := n.signedIn().open(n.sessionPage(session)).click("button", "Take over").types("", "Tab").types(appPassword, "Enter")
	eventually(t, "the sign-in is answered", func() bool {
		return regexp.MustCompile(`take_over.sign_in.*request.pass`).MatchString(n.trail(session))
	})
	p.picture("take-over").choose("Keep this sign-in", "Keep the sign-in for 7 days").click("button", "Hand back")
	n.observe(object{}).says("Logged in as", "!paused")
	n.call("close_session", object{})
	n.call("open_session", object{}).says("Logged in as")
	wantNoLeak(t, n.transcript.String()+n.trail(session)+storedText(t, n.place.Dir), appPassword)
}
