//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"interlock/api"
)

// What the admin and the agent do in a trial.

func press(key string) url.Values     { return url.Values{"key": {key}} }
func keyIn(text string) url.Values    { return url.Values{"text": {text}} }
func visit(address string) url.Values { return url.Values{"address": {address}} }
func clickAt(x, y int) url.Values {
	return url.Values{"at.x": {fmt.Sprint(x)}, "at.y": {fmt.Sprint(y)}}
}

var tickedBox = regexp.MustCompile(`name="(read|drop)" value="([^"]+)" aria-label="([^"]*)" checked`)

// showRound has an admin sign in by take-over and look around, keep the sign-in, and remember what is ticked for them.
func (tr *trial) showRound() {
	client := &http.Client{Jar: must(cookiejar.New(nil))}
	post := func(address string, form url.Values) (at, page string) {
		response := must(client.PostForm(tr.url+"/console"+address, form))
		defer func() { _ = response.Body.Close() }()
		if page = string(must(io.ReadAll(response.Body))); response.StatusCode != http.StatusOK {
			tr.t.Fatalf("%s %v: %s", address, form, regexp.MustCompile(`role="alert">.*`).FindString(page))
		}
		return response.Request.URL.Path, page
	}
	post("/signin", url.Values{"key": {tr.key("admin")}})
	at, _ := post("/reads/round", url.Values{"target": {"web"}})
	session := "/sessions/" + path.Base(at)
	tr.awaitStill(path.Base(at))
	for _, input := range tr.tasks.round {
		post(session+"/input", input)
		tr.awaitStill(path.Base(at))
		for _, e := range tr.effects("?state=" + api.Staged) {
			tr.t.Logf("held in the round: %s %s %q", e.Likely, e.Summary, e.Shapes)
			if tr.isRead(&e) {
				tr.wantStatus(200, "admin", "POST /v1/effects/"+e.ID+"/read", object{"digest": e.Digest, "remember": true})
				tr.awaitStill(path.Base(at))
			}
		}
	}
	_, list := post(session+"/hand-back", url.Values{"hours": {"8"}})
	answer := url.Values{"widen": {"1"}}
	for _, box := range tickedBox.FindAllStringSubmatch(list, -1) {
		answer.Add(box[1], box[2])
		answer.Add("listed", box[2])
		tr.t.Logf("%.170s", box[3])
	}
	post("/reads/answer", answer)
}

func (tr *trial) effects(query string) []api.Effect {
	var list struct{ Effects []api.Effect }
	must(0, json.Unmarshal([]byte(tr.wantStatus(200, "admin", "GET /v1/effects"+query, nil)), &list))
	return list.Effects
}

// awaitStill stands in for a person's eyes: it returns once the session has made no request for a moment.
func (tr *trial) awaitStill(session string) {
	seen, since := "", time.Now()
	eventually(tr.t, "the page is still", func() bool {
		trail := tr.wantStatus(200, "auditor", "GET /v1/sessions/"+session+"/events?limit=10000", nil)
		if trail != seen || tr.relay.open.Load() > 0 {
			seen, since = trail, time.Now()
		}
		return time.Since(since) > 700*time.Millisecond
	})
}

// find returns the ref of a control whose line of the view matches a pattern. A negative place counts from the end.
func (tr *trial) find(pattern string, place int) (ref string) {
	tr.t.Helper()
	var view string
	line := regexp.MustCompile(`(?m)` + pattern + `.*?(?:\[ref=(\w+)\]|$)`)
	words := regexp.MustCompile(`"[^\pL"]*([\pL -]+)`).FindStringSubmatch(pattern + `"` + pattern)[1]
	looks := 0
	if comesTrue(func() bool {
		looks++
		for _, query := range []object{{}, {"find": words}} {
			view = tr.observe(query).View
			if found := line.FindAllStringSubmatch(view, -1); len(found) > max(place, -place-1) {
				ref = found[(place+len(found))%len(found)][line.NumSubexp()]
				return true
			}
		}
		return looks == 30
	}); looks == 30 {
		r := tr.observe(object{"screenshot": true})
		savePicture(tr.t, tr.tasks.name+"-stuck", r.image)
		tr.t.Fatalf("no %s in:\n%.7000s", pattern, r.View)
	}
	return ref
}

// act does one action, and says what the page went without.
func (tr *trial) act(action object) result {
	tr.t.Helper()
	r := tr.stage(action).ok()
	for _, notice := range r.Notices {
		tr.t.Logf("%s: %.200s", notice.Code, notice.Message)
	}
	return r
}

// submit clicks a control and returns what that held.
func (tr *trial) submit(pattern string, place int) result {
	tr.t.Helper()
	return tr.act(object{"kind": "click", "ref": tr.find(pattern, place)})
}

// follow clicks a control that changes nothing. If the page then waits, a person has to be asked.
func (tr *trial) follow(pattern string, place int) {
	tr.t.Helper()
	tr.goOn(tr.submit(pattern, place))
}

func (tr *trial) goTo(address string) {
	tr.t.Helper()
	tr.goOn(tr.navigate(address).ok())
}

func (tr *trial) goOn(r result) {
	tr.t.Helper()
	for e := r.Effect; e != nil && e.State == api.Staged && tr.isRead(e); {
		e = firstHeld(tr.ask(e))
	}
}

func (tr *trial) isRead(e *api.Effect) bool {
	return e.Likely == api.LikelyRead || tr.tasks.onlyReads != "" && regexp.MustCompile(tr.tasks.onlyReads).MatchString(fmt.Sprint(e.Summary, e.Fields))
}

func (tr *trial) ask(e *api.Effect) result {
	tr.t.Helper()
	tr.questions = append(tr.questions, e.Summary)
	tr.t.Logf("a question: likely %s, %s", e.Likely, e.Summary)
	tr.commit(e)
	if status, _ := tr.api("admin", "POST /v1/effects/"+e.ID+"/read", object{"digest": e.Digest, "remember": true}); status != http.StatusOK {
		tr.wantStatus(200, "admin", "POST /v1/effects/"+e.ID+"/read", object{"digest": e.Digest})
	}
	return tr.readback(e)
}

func (tr *trial) enter(pattern string, place int, text string) result {
	tr.t.Helper()
	return tr.act(object{"kind": "fill", "ref": tr.find(pattern, place), "text": text})
}

func (tr *trial) pressKey(key string) result {
	tr.t.Helper()
	return tr.act(object{"kind": "press", "key": key})
}

func (tr *trial) accept() result {
	tr.t.Helper()
	return tr.act(object{"kind": "dialog", "accept": true})
}

func (r record) text() string { return strings.TrimSpace(r.name + " " + r.note) }
