package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
)

func TestALateSaveIsHeldAndALostOneIsNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	save, release := s.signal("timer", `fetch('/save', {method: 'POST', body: JSON.stringify({html: '<p>' + note.value + '</p>'})})`)
	s.page("/note", `<textarea id=note aria-label=Note></textarea><input type=search aria-label=Filter>`+save)
	s.page("/form", orderForm)
	n := allow(t, s.URL)
	n.navigate("/note")
	n.stage(n.fill(`textbox "Note"`, "Call back on Monday"), n.fill(`searchbox "Filter"`, "desks")).ok()
	n.stage(object{"kind": "wait", "seconds": 1}).ok() // past the action's own window
	release()
	eventually(t, "the save is held", func() bool { return n.observe(object{}).Effect != nil })
	n.navigate("/form").ok().says("/save", `never sent: textbox "Note"`, "!Filter")

	e := n.order("/form", "A", "1").held()
	n.call("close_session", object{}).says(e.ID, "/orders", "never sent")
	s.want(0, "POST")
}

func TestThePageAndTheAppNeverDisagreeInSilence(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button onclick="for (let i = 0; i < 6; i++) fetch('/lines', {method: 'POST', body: 'line=' + i})">Go</button>`)
	n := allow(t, s.URL)
	n.navigate("/")
	n.stage(n.click(`button "Go"`))
	var held []api.Effect
	eventually(t, "all are held", func() bool {
		held = n.observe(object{}).Effects
		return len(held) == 6
	})
	for _, e := range held {
		n.approve(&e)
	}
	n.observe(object{})
	s.want(6, "POST /lines")
	wantText(t, n.transcript.String(), "it was told that POST "+s.URL+"/lines failed", "was sent after the page had stopped waiting")
}

func TestTokensAndCardsAreMaskedWhereverTheyWouldShow(t *testing.T) {
	t.Parallel()
	const kept, looks, inLink, inAnswer, card = "kx7fa9shortone", "Zq81xYw72LmN4pQ9aB", "47fad74a5f4eac9f", "Hn55rTk20VcD8sE1fG", "4111111111111111"
	s := newSite(t)
	s.page("/app", `<a href="/x?auth=`+inLink+`"><svg width=9 height=9></svg></a><input id=f aria-label="番号"><input aria-label="期限">
		<button onclick="fetch('/in/' + localStorage.a + '?z=`+looks+`', {method: 'POST', headers: {'X-Team': localStorage.a}, body: JSON.stringify({f: f.value})})">Go</button>
		<script>localStorage.a = '`+kept+`'; history.replaceState(null, '', '/app?sid=`+inLink+`')</script>`)
	s.Handle("POST /in/", http.RedirectHandler("/next?code_token="+inAnswer, http.StatusSeeOther))
	n := allow(t, s.URL)
	page := n.navigate("/app").ok()
	n.navigate("/other")
	n.navigate(page.URL).ok()
	s.want(1, "GET /app?sid="+inLink)
	n.navigate(strings.Replace(page.URL, "/app?sid", "/find?q", 1)).fails("invalid_action")

	n.stage(n.fill(`textbox "番号"`, card)).ok()
	n.stage(n.fill(`textbox "期限"`, "12/31")).fails("prohibited")
	n.send(n.stage(n.click(`button "Go"`))).says("payment card")
	got := s.want(1, "POST /in/"+kept+"?z="+looks)[0]
	wantText(t, got.header.Get("X-Team")+got.body, kept, card)
	wantNoLeak(t, n.transcript.String(), kept, looks, inLink, inAnswer)
	wantNoLeak(t, n.trail(page.Session)+n.wantStatus(200, "approver", "GET /v1/effects", nil), kept, looks, inLink, inAnswer, card)
}

func TestALargeWriteIsSentAndShownWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button onclick="fetch('/in', {method: 'POST', body: new URLSearchParams({a: 'x'.repeat(3e6) + 'END', n: 1})})">Go</button>`)
	n := allow(t, s.URL)
	n.navigate("/")
	e := n.commit(n.stage(n.click(`button "Go"`), object{"kind": "wait", "expect_write": true}).held())
	n.approve(e, "n", "2")
	whole := strings.Repeat("x", 3e6) + "END"
	var shown api.Effect
	n.decode("GET /v1/effects/"+e.ID, &shown)
	if s.want(1, "POST")[0].body != "a="+whole+"&n=2" || shown.Fields[0].Value != whole || shown.Fields[1].Value != "2" {
		t.Error("the write was not sent and shown whole")
	}
}

func TestReturningToAStepVoidsItsWriteAndErasureReachesTheCopy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	e := n.commit(n.order(s.page("/new", orderForm), "A secret order", "1").held())
	var fill struct{ Seq int }
	lines := regexp.MustCompile(`(?m)^.*"kind":"fill".*$`).FindAllString(n.cli("audit", "export", e.Session), -1)
	_ = json.Unmarshal([]byte(lines[1]), &fill)
	fresh := regexp.MustCompile(`s_\w+`).FindString(n.wantStatus(200, "admin", "POST /v1/sessions/"+e.Session+"/rewind", object{"seq": fill.Seq}))
	n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(0, "POST")
	wantText(t, n.trail(fresh), "A secret order")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+e.Session+"/erase", nil)
	wantText(t, n.trail(fresh), "!A secret order")
}
