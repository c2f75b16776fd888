package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestALinkThatWritesIsHeld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<ul>
		<li><a href="/w/items/3/approve">Details</a>
		<li><a href="/w/k?n=1">Genehmigen</a>
		<li><a href="/w/k?n=2" role=button><svg class="icon-trash" width=16 height=16></svg></a>
		<li><button onclick="fetch('/w/k?n=3')">承認</button>
		<li><select aria-label="Actions" onchange="fetch('/w/k?n=4')"><option>Choose<option>Remove</select>
		<li><form action="/w/k"><input name=title aria-label=Title><button>Create</button></form>
		<li><form action="/found"><input name=q aria-label=Words><button>Submit</button></form></ul>`)
	n := allow(t, s.URL)
	n.navigate("/").ok()
	for _, action := range []object{
		n.click(`link "Details"`), n.click(`link "Genehmigen"`), n.click(`button ""`), n.click(`button "承認"`),
		n.on("select", `combobox "Actions"`, object{"values": []string{"Remove"}}),
	} {
		n.stage(action).held()
	}
	n.stage(n.fill(`textbox "Title"`, "A new thing"), n.on("press", `textbox "Title"`, object{"key": "Enter"})).held()
	n.stage(n.fill(`textbox "Words"`, "delete"), n.click(`button "Submit"`)).ok()
	s.want(1, "GET /found?q=delete")
	typed := n.navigate("/w/t?do=take&id=4")
	s.want(0, "GET /w/")
	n.send(typed)
	s.want(1, "GET /w/")
}

func TestWhatFollowsAQuestionIsHeld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/drawn", `<button onclick="d.showModal()">Go</button><dialog id=d><p>Una uhakika?</p><a href="/w/1">Ndiyo</a></dialog>`)
	s.page("/native", `<a href="/w/2" onclick="return confirm('Biztos?')">Go</a>`)
	s.page("/later", `<button onclick="setTimeout(() => { fetch('/w/3'); fetch('/poll?t=2'); new Image().src = '/icon?n=3' }, 2000)">Delete</button>
		<script>fetch('/poll?t=1')</script>`)
	n := allow(t, s.URL)
	n.navigate("/drawn")
	n.stage(n.click(`button "Go"`)).ok()
	n.stage(n.click(`link "Ndiyo"`)).held()
	n.navigate("/native")
	n.stage(n.click(`link "Go"`)).ok()
	n.stage(object{"kind": "dialog", "accept": true}).held()

	n.navigate("/later")
	n.stage(n.click(`button "Delete"`)).ok()
	eventually(t, "the deletion is held", func() bool { return n.observe(object{}).Effect != nil })
	eventually(t, "the icon and the poll pass", func() bool { return len(s.got("GET /icon")) == 1 && len(s.got("GET /poll")) == 2 })
	s.want(0, "GET /w/")
}

func TestALinkThatWasSeenToWriteIsHeldFromThenOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /list", func(w http.ResponseWriter, r *http.Request) {
		html(fmt.Sprintf(`<p>%d done <a href="/k/1">Eins</a> <a href="/k/2">Zwei</a> <a href="/home">Home</a>`, len(s.got("GET /k/"))))(w, r)
	})
	s.Handle("GET /k/", http.RedirectHandler("/list", http.StatusFound))
	s.Handle("GET /home", http.RedirectHandler("/list", http.StatusFound))
	n := allow(t, s.URL)
	n.navigate("/list")
	n.stage(n.click(`link "Home"`)).ok().says("!may have written")
	wantText(t, n.trail(n.stage(n.click(`link "Eins"`)).ok().says("may have written with no approval").Session), "security.unapproved_write")
	n.call("open_session", object{})
	n.navigate("/list")
	n.stage(n.click(`link "Zwei"`)).held()
	s.want(1, "GET /k/")
}

func TestAnAddressThatThePolicyNamesIsNotHeldForItsWords(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Handle("GET /enter", http.RedirectHandler("/app?do=willkommen", http.StatusFound))
	s.page("/app", "Welcome")
	n := start(t, setup{policy: policyFor(s.URL, 2, "start: /enter?do=begin")})
	n.call("open_session", object{}).says("Welcome")
	n.navigate("/enter?do=begin").held()
}
