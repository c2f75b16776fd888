package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"image/jpeg"
	"iter"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/session"
	"interlock/internal/surface"
)

// mouse uses the person's own mouse, over a point of the session's screen.
func (p *person) mouse(kind string, x, y float64, more api.Action) *person {
	p.t.Helper()
	screen := surface.Action{Action: api.Action{Kind: "hover"}, Step: &surface.Locator{Role: "button", Name: "The screen; a click here clicks there"}}
	box := must(p.browser.Plan(p.t.Context(), screen)).Element.Box
	scale := float64(box[2]) / surface.Width
	more.Kind, more.X, more.Y = kind, new(float64(box[0])+x*scale), new(float64(box[1])+y*scale)
	must(0, p.browser.Give(p.t.Context(), surface.Action{Action: more}))
	return p
}

const playground = `<style>body > * { position: fixed; width: 200px; height: 100px; margin: 0; border: 1px solid; box-sizing: border-box }</style>
	<script>const saw = (what) => { new Image().src = '/saw/' + what }</script>
	<div style="left: 0; top: 0" onmouseenter="saw('hover')" ondblclick="saw('double')" oncontextmenu="saw('right')">Target</div>
	<div style="left: 300px; top: 0; overflow: auto" onscroll="saw('scroll'); this.onscroll = null"><p style="height: 900px">Long</p></div>
	<input style="left: 600px; top: 0" type=range value=0 onchange="saw('slid-' + this.value)">
	<div style="left: 0; top: 200px" draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
	<div style="left: 300px; top: 200px" ondragover="event.preventDefault()" ondrop="saw('dropped-' + event.dataTransfer.getData('text'))">Lane</div>
	<select style="left: 600px; top: 200px" onchange="saw('chose-' + this.value)"><option>Low<option disabled>Gone<optgroup label=Urgent><option>High<option>Highest</select>
	<button style="left: 0; top: 400px" onclick="if (confirm('Ship it?')) fetch('/orders', {method: 'POST', body: 'ship=1'})">Go</button>
	<a style="left: 300px; top: 400px" href="/items/7">Delete</a>`

func TestTakingOverSendsTheMouseToThePage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", playground)
	n := allow(t, s.URL)
	id := n.navigate("/").ok().Session
	n.stage(object{"kind": "ask_person", "text": "Which lane?"}).fails("needs_person")
	p := n.signedIn().open(n.sessionPage(id)).click("button", "Take over").awaits("live.").sees("Which lane?")
	saw := func(what string) {
		t.Helper()
		eventually(t, "the page saw "+what, func() bool { return len(s.got("GET /saw/"+what)) > 0 })
	}
	none := api.Action{}

	p.mouse(surface.MouseMove, 100, 50, none)
	saw("hover")
	p.mouse("click", 100, 50, none).mouse("click", 100, 50, api.Action{Count: 2}).mouse("click", 100, 50, api.Action{Button: "right"})
	saw("double")
	saw("right")
	p.mouse(surface.Wheel, 400, 50, api.Action{DY: 120})
	saw("scroll")
	p.mouse(surface.MouseDown, 608, 50, none).mouse(surface.MouseMove, 700, 50, none).mouse(surface.MouseMove, 900, 50, none).mouse(surface.MouseUp, 900, 50, none)
	saw("slid-100")
	p.mouse(surface.MouseDown, 100, 250, none).mouse(surface.MouseMove, 200, 250, none).mouse(surface.MouseMove, 400, 250, none).mouse(surface.MouseUp, 400, 250, none)
	saw("dropped-card")
	p.mouse("click", 700, 250, none).awaits("Highest").picture("take-over-menu").click("option", "High")
	saw("chose-High")
	s.want(1, "GET /saw/chose-")

	p.mouse("click", 100, 450, none).awaits("Ship it?").picture("take-over-dialog").click("button", "OK").awaits("Held writes")
	// A move between the press and the release must not make the gate forget what was pressed.
	p.mouse(surface.MouseDown, 400, 450, none).mouse(surface.MouseMove, 402, 450, none).mouse(surface.MouseUp, 402, 450, none)
	eventually(t, "the link is held", func() bool {
		held := n.effects(api.Staged)
		return len(held) == 1 && strings.Contains(held[0].Summary, "/items/7")
	})
	p.picture("take-over-held")
	s.want(0, "POST")
	s.want(0, "GET /items")
	wantText(t, n.trail(id), `"kind":"mouse_move"`, `"kind":"wheel"`, `"kind":"select"`, "!Highest\"]")
}

// frames yields a session's frames as the console's script gets them, and at their end why they stopped.
func (v visitor) frames(t *testing.T, page string) iter.Seq2[session.Frame, string] {
	return func(yield func(session.Frame, string) bool) {
		for tag, more := "", true; more; {
			response := must(v.Get(page + "/frames?after=" + tag))
			t.Cleanup(func() { _ = response.Body.Close() })
			lines := bufio.NewScanner(response.Body)
			lines.Buffer(nil, 8<<20)
			more = false
			for event := ""; lines.Scan(); {
				var f session.Frame
				switch name, value, _ := strings.Cut(lines.Text(), ": "); {
				case name == "event":
					event, more = value, value == "more"
				case name == "data" && event == "stop":
					yield(f, value)
				case name == "data" && event == "frame":
					must(0, json.Unmarshal([]byte(value), &f))
					if tag = f.Tag; !yield(f, "") {
						return
					}
				}
			}
		}
	}
}

func showsRed(shot []byte) bool {
	picture := must(jpeg.Decode(bytes.NewReader(shot)))
	for y := 0; y < surface.Height; y += 4 {
		for x := 0; x < surface.Width; x += 4 {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 0xc000 && g < 0x4000 {
				return true
			}
		}
	}
	return false
}

func TestTheStreamMasksWhatMovesAndEndsWithTheSignIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<p class=secret style="position: fixed; width: 20px; height: 20px; background: red"></p><p id=clock></p><script>
		let frame = 0;
		const secret = document.querySelector('.secret'), step = () => {
			clock.textContent = ++frame;
			secret.style.translate = frame * 25 % 1250 + 'px ' + (50 + Math.floor(frame / 50) * 25 % 600) + 'px';
			requestAnimationFrame(step);
		};
		step()</script>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, `mask: [.secret]`)})
	other := n.beside(setup{})
	page := other.sessionPage(n.navigate("/").ok().Session)
	n.newKey("watcher", "auditor")
	watcher := newVisitor()
	watcher.wants(t, 200, other.url+"/console/signin", "key="+n.key("watcher"))

	const enough = 32 // just into the second request, which has most of its frames still to send
	pictures, stopped := 0, ""
	var revoked time.Time
	for f, why := range watcher.frames(t, page) {
		if stopped = why; f.Image == nil {
			continue
		}
		if pictures++; showsRed(f.Image) {
			savePicture(t, "unmasked", f.Image)
			t.Fatalf("frame %d shows what is masked", pictures)
		}
		if pictures == enough {
			n.cli("key", "revoke", "watcher")
			revoked = time.Now()
		} else if pictures > enough && f.Taken.After(revoked) {
			t.Fatal("a frame was taken and sent after the key was revoked")
		}
	}
	if pictures < enough {
		t.Errorf("%d pictures came", pictures)
	}
	if stopped != "" { // or the next request was refused
		wantText(t, stopped, "unauthenticated")
	}
}

func TestAMaskedDropDownShowsNothingWhenItIsOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<style>option { background: red }</style><select class=secret style="position: fixed; left: 0; top: 0"><option>Alpha<option>Beta<option>Gamma</select>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, `mask: [.secret]`)})
	page, admin := n.sessionPage(n.navigate("/").ok().Session), newVisitor()
	admin.wants(t, 200, n.url+"/console/signin", "key="+n.key("admin"))
	admin.wants(t, 200, page+"/take-over", "")
	admin.wants(t, 200, page+"/input", "at.x=10", "at.y=10")
	opened := false
	for f, stopped := range admin.frames(t, page) {
		if stopped != "" || f.Image != nil && showsRed(f.Image) || f.Menu != nil && f.Menu.Options[1].Label == "Beta" {
			t.Fatalf("the frame shows what is masked, or the stream stopped: %v %s", f.Menu, stopped)
		}
		if opened = f.Menu != nil; f.Image == nil { // nothing changes, so no picture is sent
			break
		}
	}
	if !opened {
		t.Error("the menu did not open")
	}
}

func TestNoOneLosesTheControlsUnannounced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{policy: policyFor(s.URL, 2, "")})
	task := "Order two desks " + strings.Repeat("and then some more ", 20) + "by Friday"
	page := n.sessionPage(n.as("agent").open(object{"task": task}).session)
	first := n.signedInAs("admin").open(page).sees("some…", "!by Friday").click("button", "Take over").awaits("live.")
	second := n.signedInAs("approver").open(page).sees("has the controls", `!button "Resume"`).picture("taken-by-another")

	stale := newVisitor()
	stale.wants(t, 200, n.url+"/console/signin", "key="+n.key("approver"))
	for _, command := range []string{"/take-over", "/resume"} {
		wantText(t, stale.wants(t, 409, page+command, ""), "has the controls")
	}
	second.click("button", "Interrupt them").click("button", "Take the controls from them").sees("You have the controls")
	first.awaits("has taken them")

	second.click("button", "Hand back").awaits("Running")
	must(0, n.cmd.Process.Kill())
	second.awaits("Not connected").sees("!Running").picture("session-unreachable")
}
