package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestAReturnAsksForItsSignInAndCanBeReturnedFrom(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 3)
	g.guarded = true
	n := allow(t, g.URL)
	session, p := n.call("open_session", object{}).Session, n.signedIn()
	signIn := func(session, name, keep string) {
		p.open(n.sessionPage(session)).click("button", "Take over").types(name, "Tab").types("a-long-password", "Enter")
		eventually(t, "the app has the sign-in", func() bool { return strings.Contains(fmt.Sprint(g.got("GET /")), "sid="+name) })
		if keep != "" {
			p.choose("Keep this sign-in", keep)
		}
		p.click("button", "Hand back")
	}
	rewind := func(session string) string {
		var action struct{ Seq int }
		var fresh struct{ Session string }
		must(0, json.Unmarshal([]byte(regexp.MustCompile(`(?m)^.*"kind":"fill".*$`).FindString(n.cli("audit", "export", session))), &action))
		must(0, json.Unmarshal([]byte(n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/rewind", object{"seq": action.Seq})), &fresh))
		return fresh.Session
	}
	signIn(session, "ann", "")
	n.navigate("/").ok()
	n.stage(object{"kind": "click", "ref": n.nth(`link "\d+ minutes`, 1)}).ok() // its name is never the same again
	n.stage(object{"kind": "fill", "ref": n.nth("textbox", 1), "text": "A note"}).ok()

	second := rewind(session)
	n.observe(object{"session": second}).says("paused: sign_in")
	signIn(second, "bob", "Keep the sign-in for 8 hours")
	eventually(t, "the old session is handed over", func() bool { return strings.Contains(n.observe(object{"session": session}).text, second) })
	n.observe(object{"session": second}).says("Customer 2", `value="A note"`)
	n.observe(object{"session": rewind(second)}).says("Customer 2", `value="A note"`)
	g.want(0, "POST /customers")
}
