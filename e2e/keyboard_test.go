package e2e

import (
	"bytes"
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/surface"
)

// keys types on the person's own keyboard, without waiting for the console. ⟨Tab⟩ is that key, and text with a line end is pasted.
func (p *person) keys(inputs ...string) *person {
	p.t.Helper()
	for _, text := range inputs {
		a := api.Action{Kind: "type", Text: &text}
		if key, named := strings.CutPrefix(text, "⟨"); named {
			a = api.Action{Kind: "press", Key: strings.TrimSuffix(key, "⟩")}
		}
		if err := p.browser.Give(p.t.Context(), surface.Action{Action: a}); err != nil {
			p.t.Fatal(err)
		}
	}
	return p
}

const nameAndPassword = `<form method=post action=/session><input name=user aria-label=Name style="position: fixed; inset: 300px 400px; width: 480px; height: 120px; font-size: 60px">
	<input type=password name=pass aria-label=Password><button>Sign in</button></form>`

// signInSite takes one name and password. Its name field is under the middle of the picture, and a refusal echoes it.
func signInSite(t *testing.T, password string) *site {
	s := newSite(t)
	s.page("/", nameAndPassword)
	s.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("user") != "Zoë.日本" || r.PostFormValue("pass") != password {
			http.Redirect(w, r, "/refused?user="+r.PostFormValue("user"), http.StatusSeeOther)
			return
		}
		html(`Welcome, Zoë.日本. All is correct.<form method=post action=/notes><textarea autofocus name=note aria-label=Note></textarea><button>Save</button></form>`)(w, r)
	})
	s.page("/refused", `<p id=why></p>`+nameAndPassword+`<script>why.textContent = 'No user ' + new URLSearchParams(location.search).get('user')</script>`)
	return s
}

func takenOver(t *testing.T, s *site) (n *node, p *person, session string) {
	n = allow(t, s.URL)
	session = n.navigate("/").ok().Session
	p = n.signedIn().open(n.sessionPage(session)).click("button", "Take over").awaits("live.")
	return n, p.click("button", "The screen; a click here clicks there"), session
}

func TestTakingOverSendsTheKeyboardToThePage(t *testing.T) {
	t.Parallel()
	const password = "correct+Horse 9!"
	s := signInSite(t, password)
	n, p, session := takenOver(t, s)
	p.keys("slip-of-mine", "⟨Control+a⟩", "Zoë.日本x", "⟨Backspace⟩", "⟨Tab⟩", password[:7], password[7:], "⟨Enter⟩", "one\ntwo", "⟨ArrowLeft⟩", "-").picture("take-over-typing")
	p.click("button", "Hand back").awaits("Running")
	if form := s.want(1, "POST /session")[0].form(); form.Get("user") != "Zoë.日本" || form.Get("pass") != password {
		t.Errorf("the server got %v", form)
	}
	n.observe(object{}).says("Welcome, Zoë.日本. All is correct.", `value="one\ntw-o"`)
	wantNoLeak(t, n.transcript.String()+n.trail(session), password, "slip-of-mine")
}

func TestAPasswordInTheWrongFieldStaysPrivate(t *testing.T) {
	t.Parallel()
	const slip = "Tr0ub4dor-3"
	darkness := func(r result) (dark int) {
		picture := must(jpeg.Decode(bytes.NewReader(r.image)))
		for x := 410; x < 870; x++ {
			if red, _, _, _ := picture.At(x, 310).RGBA(); red < 0xe000 {
				dark++
			}
		}
		return dark
	}
	t.Run("left there", func(t *testing.T) {
		n, p, session := takenOver(t, signInSite(t, "other"))
		p.keys(slip).click("button", "Hand back").awaits("Running")
		if darkness(n.observe(object{"screenshot": true}).says("REDACTED")) < 400 {
			t.Error("the field is not covered in the screenshot")
		}
		n.stage(n.click(`button "Sign in"`))
		wantNoLeak(t, n.transcript.String()+n.trail(session), slip)
	})
	t.Run("sent and echoed", func(t *testing.T) {
		s := signInSite(t, "other")
		n, p, session := takenOver(t, s)
		p.keys(slip, "⟨Tab⟩", "a name", "⟨Enter⟩").click("button", "Hand back").awaits("Running")
		s.want(1, "GET /refused?user="+slip)
		n.observe(object{}).says("No user REDACTED")
		wantNoLeak(t, n.transcript.String()+n.trail(session), slip)
	})
	t.Run("held", func(t *testing.T) {
		s := newSite(t)
		s.page("/", strings.Replace(nameAndPassword, "Sign in", "Go", 1)) // or the press would pass as a step of signing in
		n, p, session := takenOver(t, s)
		p.keys(slip, "⟨Enter⟩").awaits("Held writes")
		wantNoLeak(t, n.wantStatus(200, "auditor", "GET /v1/effects/"+n.effects(api.Staged)[0].ID, nil)+n.trail(session), slip)
	})
	t.Run("shared", func(t *testing.T) {
		n, p, _ := takenOver(t, signInSite(t, "other"))
		p.keys("robot-7").click("checkbox", "Let the agent see what I typed beside a password field").click("button", "Hand back").awaits("Running")
		if darkness(n.observe(object{"screenshot": true}).says(`value="robot-7"`)) > 0 {
			t.Error("the field is covered in the screenshot")
		}
	})
}

func TestDidItWorkShowsOnlyALivePictureOfThatWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/new", orderForm)
	n := allow(t, s.URL)
	first := n.send(n.order("/new", "A", "1")).Effect
	p := n.signedIn().open(first.ApprovalURL).awaits("screen, live.").picture("did-it-work")
	screen := func(e *api.Effect) string { return n.sessionPage(e.Session) + "/screen?live&effect=" + e.ID }
	second := n.send(n.order("/new", "B", "2")).Effect
	p.awaits("There is no newer picture").open(screen(first)).sees("gone on to another write")
	p.open(n.sessionPage(first.Session) + "/timeline").sees("After").picture("timeline-times")
	n.call("close_session", object{})
	p.open(second.ApprovalURL).sees("Did it work?", "!The session's screen")
}
