package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestActingByRealInput(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action=/save>
		<label>Name <input name=name value=old></label><label>Notes <textarea name=notes></textarea></label>
		<label>Size <select name=size onchange="changes.value++"><option>S<option hidden>X<optgroup label=Big><option>M<option>L</optgroup></select></label>
		<label>Tags <select name=tag multiple><option selected>a<option>b<option>c</select></label>
		<label><input type=checkbox name=gift style="opacity: 0; position: absolute"> Gift</label>
		<input type=hidden id=changes name=changes value=0><input type=hidden id=faked name=faked value=0>
		<div style="height: 3000px"></div><button>Save</button></form>
		<script>for (const kind of ['input', 'click', 'keydown']) addEventListener(kind, e => { if (!e.isTrusted) faked.value++ })</script>`)).ok()
	n.send(n.stage(n.fill(`textbox "Name"`, "Zoë 日本"), object{"kind": "press", "key": "Backspace"}, object{"kind": "type", "text": "本 x"},
		n.fill(`textbox "Notes"`, "a\nb"), n.on("select", `combobox "Size"`, object{"values": []string{"L"}}),
		n.on("select", `listbox "Tags"`, object{"values": []string{"b", "c"}}), n.on("check", `checkbox "Gift"`, object{"checked": true}),
		n.click(`button "Save"`)))
	s.wantBody("name=Zo%C3%AB+%E6%97%A5%E6%9C%AC+x&notes=a%0D%0Ab&size=L&tag=b&tag=c&gift=on&changes=1&faked=0")

	n.navigate("/").ok()
	n.stage(n.fill(`textbox "Name"`, ""), object{"kind": "press", "key": "Enter"}, n.fill(`textbox "Notes"`, "never")).says(`"name" = ""`, "batch_stopped").held()
}

func TestWhatCannotBeActedOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<label>Fixed <input readonly value=1></label><label>Off <input disabled value=2></label>
		<label>Short <input maxlength=3></label><label>Stubborn <input value=3 oninput="this.value = 3"></label>
		<label>Sly <input oninput="setTimeout(() => this.value = '')"></label>
		<button style="position: fixed; top: 400px" onclick="fetch('/hit')">Under</button>
		<div id=banner style="position: fixed; inset: 300px 0 0; background: #ccc">We use cookies</div>`)).ok()
	n.stage(n.fill(`textbox "Fixed"`, "x")).fails("not_actionable", "read-only", `value="1"`)
	n.stage(n.fill(`textbox "Off"`, "x")).fails("not_actionable", "disabled", `value="2"`)
	n.stage(n.fill(`textbox "Short"`, "abcd")).fails("not_actionable", "at most 3")
	n.stage(n.fill(`textbox "Stubborn"`, "4")).fails("not_actionable", `holds "3"`)
	n.stage(n.fill(`textbox "Sly"`, "4")).fails("not_actionable", `holds ""`)
	n.stage(n.click(`button "Under"`)).fails("not_actionable", "We use cookies", "#banner")
	s.want(0, "GET /hit")
}

func TestARunOfFillsStopsAtTheFieldThatRefuses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<input aria-label=First><input aria-label=Endless maxlength=9223372036854775807>
		<input aria-label=Sly oninput="setTimeout(() => this.value = '')"><input aria-label=Last onfocus="fetch('/reached')">`)).ok()
	for i := range 5 { // the reading and the text race to the page
		text := fmt.Sprint("text ", i)
		n.stage(n.fill(`textbox "First"`, text), n.fill(`textbox "Endless"`, text), n.fill(`textbox "Sly"`, text), n.fill(`textbox "Last"`, text)).
			fails("not_actionable", "action 3 of 4", `holds ""`)
	}
	s.want(0, "GET /reached")
}

func TestScrolling(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<div aria-label=List style="height: 100px; overflow: auto"><p style="height: 1100px">Items</div>
		<p id=at style="height: 5000px">at 0<script>onscroll = () => at.textContent = 'at ' + scrollY</script>`)).ok()
	n.stage(n.on("scroll", `region "List"`, object{"dy": 5000})).ok().says("scrolled=100%", "at 0")
	n.stage(object{"kind": "scroll", "direction": "down"}).ok().says("at 576")
	n.stage(object{"kind": "scroll", "dy": -500}).ok().says("at 76")
}

func TestPickers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	values := [][3]string{
		{"date", "2031-03-08", "textbox"},
		{"time", "00:05", "textbox"},
		{"month", "2031-01", "textbox"},
		{"week", "2031-W09", "textbox"},
		{"datetime-local", "2031-12-28T16:30", "textbox"},
		{"range", "73", "slider"},
		{"color", "#ff8807", "textbox"},
	}
	page := `<form method=post action=/save><input type=date name=cleared aria-label=cleared value=2020-01-01>`
	for _, v := range values {
		page += `<input type=` + v[0] + ` name=` + v[0] + ` aria-label=` + v[0] + `>`
	}
	n.navigate(s.page("/", page+`<button>Save</button></form>`)).ok()
	n.stage(n.fill(`textbox "date"`, "03/08/2031")).fails("invalid_action", "2031-03-28")
	n.stage(n.fill(`textbox "time"`, "10:10:10")).fails("not_actionable")
	actions, want := []object{n.fill(`textbox "cleared"`, "")}, "cleared="
	for _, v := range values {
		actions, want = append(actions, n.fill(v[2]+` "`+v[0]+`"`, v[1])), want+"&"+v[0]+"="+url.QueryEscape(v[1])
	}
	n.send(n.stage(append(actions, n.click(`button "Save"`))...))
	s.wantBody(want)
}

func TestAComboboxWhoseListComesLate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action=/save><input role=combobox id=box aria-label=City><input type=hidden id=city name=city>
		<div role=listbox id=list></div><button>Save</button></form><script>
		box.oninput = () => setTimeout(() => list.innerHTML = '<div role=option id=1>Oulunsalo</div><div role=option id=2>Oulu</div>', 300);
		list.onclick = e => { city.value = e.target.id; list.innerHTML = '' }</script>`)).ok()
	n.send(n.stage(n.on("select", `combobox "City"`, object{"values": []string{"Oulu"}}), n.click(`button "Save"`)))
	s.wantBody("city=2")
}

func TestACustomSelectsChoiceIsReadBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const button, input = `<div role=combobox id=box aria-label=Colour>Dark red</div>`, `<input role=combobox id=box aria-label=Colour>`
	for name, c := range map[string]struct {
		box, onChoice string
		takes         bool
	}{
		"shown in the box":          {button, `box.textContent = option.textContent; list.hidden = true`, true},
		"shown beside the box":      {input, `box.value = ''; chip.textContent = option.textContent; list.hidden = true`, true},
		"shown late":                {button, `fetch('/hit').then(() => box.textContent = 'Colour: Red')`, true},
		"marked in the list":        {button, `option.ariaSelected = true`, true},
		"ignored":                   {button, ``, false},
		"ignored, but closed":       {button, `list.hidden = true`, false},
		"only what was typed":       {input, ``, false},
		"another option was chosen": {button, `box.textContent = 'Blue'; list.hidden = true`, false},
	} {
		t.Log(name)
		n.navigate(s.page("/"+url.PathEscape(name), `<div><span id=chip></span>`+c.box+`<div role=listbox id=list hidden><p role=option>Red<p role=option>Blue</div></div>
			<script>box.onclick = () => list.hidden = false; list.onclick = ({target: option}) => { `+c.onChoice+` }</script>`)).ok()
		if r := n.stage(n.on("select", `combobox "Colour"`, object{"values": []string{"Red"}})); c.takes {
			r.ok()
		} else {
			r.fails("not_actionable", "did not take")
		}
	}
}

func TestABatchMayFillAFieldTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", orderForm+`<script>onclick = () => fetch('/hit')</script>`)).ok()
	n.stage(n.fill(`textbox "Reference"`, "first"), n.fill(`textbox "Quantity"`, "2"), n.fill(`textbox "Reference"`, "last")).ok().says(`value="last"`, `value="2"`, "!first")
	s.want(0, "GET /hit")
}

func TestMouseGestures(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	tag, shift := s.signal("shift", `pad.style.left = '610px'`)
	n.navigate(s.page("/", `<p role=log id=log></p><button ondblclick="say('double')" oncontextmenu="say('right'); return false" onclick="event.shiftKey && say('shift')">Target</button>
		<p draggable=true style="width: 80px" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
		<p id=bin style="height: 80px" ondragover="return false" ondrop="say('dropped ' + event.dataTransfer.getData('text'))">Bin</p>
		<canvas id=pad style="position: absolute; left: 600px; top: 300px" onmousedown="say('down ' + event.offsetX)" onmouseup="say('up ' + event.offsetX)"></canvas>
		<button style="position: absolute; top: 3000px">Far</button><script>const say = what => log.append(what + '; '); onkeydown = e => e.key == 'K' && say(e.ctrlKey + ' ' + e.code)</script>`+tag)).ok()
	n.stage(n.on("click", `button "Target"`, object{"count": 2}), n.on("click", `button "Target"`, object{"button": "right"}),
		n.on("click", `button "Target"`, object{"modifiers": []string{"Shift"}}), object{"kind": "press", "key": "Control+Shift+k"},
		n.on("drag", `generic "Card"`, object{"to": n.ref(`generic "Bin"`)})).ok().says("double; right; shift; true KeyK; dropped card;")

	n.stage(n.on("drag", `generic "Card"`, object{"to": n.ref(`button "Far"`)})).fails("not_actionable", "not in view together")

	point := object{"kind": "click", "x": 650, "y": 320}
	n.stage(point).fails("stale_observation", "screenshot")
	if plain, numbered := n.observe(object{"screenshot": true}), n.observe(object{"numbered": true}); len(numbered.image) <= len(plain.image) {
		t.Error("no refs were drawn")
	}
	n.stage(point, object{"kind": "drag", "x": 610, "y": 320, "to_x": 700, "to_y": 330}).ok().says("down 50; up 50; down 10; up 100;")
	n.observe(object{"screenshot": true})
	shift()
	n.stage(point).fails("stale_observation", "!down 40")
}

func TestSettling(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	s.HandleFunc("/poll", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-time.After(200 * time.Millisecond) // the server is what is slow
		_, _ = io.WriteString(w, "arrived")
	})
	s.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: streamed\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	n.navigate(s.page("/", `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">*<p id=frames><p role=status id=out>
		</p><p id=toast style="opacity: 0; transition: opacity .2s">Faded in</p>
		<button onclick="fetch('/slow').then(r => r.text()).then(text => { out.append(text); toast.style.opacity = 1 })">Load</button><a href=/next>Next</a>
		<script>fetch('/poll'); new EventSource('/events').onmessage = e => out.append(e.data);
		(function draw(t) { frames.textContent = t; document.body.dataset.t = t; requestAnimationFrame(draw) })()</script>`)).ok().says("streamed")
	n.stage(n.click(`button "Load"`)).ok().says("arrived", "Faded in")
	n.stage(object{"kind": "wait", "text": "never", "seconds": 0.1}).fails("not_found")
	n.stage(n.click(`link "Next"`)).ok().says("Thank you")
	n.stage(object{"kind": "back"}).ok().says(`button "Load"`)
}

func TestAFillsLateReactionIsInItsView(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<p role=status id=out style="position: fixed; top: 0; right: 0"></p>
		<input aria-label=Frame oninput="requestAnimationFrame(() => out.textContent = 'heard ' + value)">
		<input aria-label=Timer oninput="setTimeout(() => setTimeout(() => out.textContent = 'heard ' + value, 1), 1)">
		<div style="height: 40px; overflow: auto" onscroll="out.textContent = scrollTop > 50 ? 'went down' : 'went up'">
		<input aria-label=Top><p style="height: 200px"></p><input aria-label=Far><input aria-label=Near></div>`)).ok()
	for i := range 8 { // a frame may come in time by luck
		text := fmt.Sprint("frame ", i)
		n.stage(n.fill(`textbox "Frame"`, text)).says("heard " + text)
		text = fmt.Sprint("timer ", i)
		n.stage(n.fill(`textbox "Timer"`, text)).says("heard " + text)
		n.stage(n.fill(`textbox "Far"`, text), n.fill(`textbox "Near"`, text)).says("went down")
		n.stage(n.fill(`textbox "Top"`, text)).says("went up")
	}
}

func TestAPagesNamesDoNotMisleadTheObserver(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<h1 id=interlock>Trip</h1><form id=trip title=Trip role=iframe method=post action=/save style="cursor: pointer; overflow: auto; height: 200px">
		<label>Children <input name=children></label><button><constructor>Save</constructor></button><div id=rest style="height: 300px"></div></form>Note<input>
		<script>let html = ''
		for (const name in trip) if (name != 'children') html += '<input disabled hidden name=' + name + '><input disabled hidden name=$' + name + '>'
		for (const name in document) html += '<embed hidden name=' + name + '>'
		rest.innerHTML = html</script>`)).ok()
	n.observe(object{"find": "Children"}).says(`textbox "Children"`)
	n.observe(object{"screenshot": true}).says(`button "Save"`, `text "Note"`)
	n.send(n.stage(n.fill(`textbox "Children"`, "2"), n.click(`button "Save"`)))
	s.wantBody("children=2")
}
