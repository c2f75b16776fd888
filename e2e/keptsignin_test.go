package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"interlock/internal/storage/store/storetest"
)

func TestSignInsAreKeptByOriginAndEndWithAnIncident(t *testing.T) {
	t.Parallel()
	place, sites := storetest.Place{Dir: t.TempDir()}, []*site{newSite(t), newSite(t)}
	var nodes []*node
	for i, s := range sites {
		name := fmt.Sprint("sid", i)
		s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
			_, err := r.Cookie(name)
			http.SetCookie(w, &http.Cookie{Name: name, Value: "a-session-cookie", HttpOnly: true})
			html(fmt.Sprint("known: ", err == nil))(w, r)
		})
		n := start(t, setup{place: place, flags: []string{"--allow", s.URL}})
		session := n.call("open_session", object{}).says("known: false").Session
		n.signedIn().open(n.sessionPage(session)).click("button", "Take over").
			choose("Keep this sign-in", "Keep the sign-in for 8 hours").click("button", "Hand back").sees("Running").
			click("button", "Declare an incident").sees("No webhook is set")
		nodes = append(nodes, n)
	}
	first := nodes[0].call("open_session", object{}).says("known: true").Session
	second := nodes[0].call("open_session", object{}).says("known: true").Session
	nodes[1].call("open_session", object{}).says("known: true")
	start(t, setup{place: place, policy: policyFor(sites[0].URL, 2, "")}).call("open_session", object{}).says("known: false", "take_over: {sign_in: true}")

	nodes[0].wantStatus(200, "approver", "POST /v1/sessions/"+first+"/incident", nil)
	nodes[0].awaitEnd(second)
}
