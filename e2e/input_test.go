package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func typeText(text string) object { return object{"kind": "type", "text": text} }

func pressKey(key string) object { return object{"kind": "press", "key": key} }

// amountForm has one field, with these attributes.
func amountForm(attributes string) string {
	return `<form method=post action=/save><input id=f name=f aria-label=Amount ` + attributes + `><button>Save</button></form>`
}

func TestEveryCharacterIsAKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	page := s.page("/", `<textarea id=f aria-label=Text></textarea><button onclick="fetch('/save', {method: 'POST', body: keys.join('') + '|' + ups + '|' + f.value})">Save</button>
		<script>let keys = [], ups = 0; f.onkeydown = e => keys.push(e.key == '.' ? e.keyCode : e.key); f.onkeyup = () => ups++</script>`)
	n.navigate(page).ok()
	n.send(n.stage(n.fill(`textbox "Text"`, "A.é日ش😀"), typeText("ж\n\t!"), n.click(`button "Save"`)))
	s.wantBody("A190é日ش😀ж!|8|A.é日ش😀ж\n\t!")

	long := strings.Repeat("A line of a long letter.\n", 400) + "Z"
	n.navigate(page).ok()
	n.send(n.stage(n.fill(`textbox "Text"`, long), n.click(`button "Save"`)))
	s.wantBody("Z|1|" + long)
}

func TestAChangedValueIsNeverSent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const drop = `this.value = this.value.replace('.', '')`
	for name, attributes := range map[string]string{
		"input":       `oninput="` + drop + `"`,
		"change":      `onchange="` + drop + `"`,
		"blur":        `onblur="` + drop + `"`,
		"timer":       `oninput="setTimeout(() => ` + drop + `, 10)"`,
		"after-blur":  `onblur="setTimeout(() => ` + drop + `, 10)"`,
		"refused-key": `onkeydown="return event.key != '.'"`,
	} {
		n.navigate(s.page("/"+name, amountForm(`value=7 `+attributes))).ok()
		n.stage(n.fill(`textbox "Amount"`, "1234.50")).fails("not_actionable", `holds "123450"`, "recovered", `value="7"`)
	}
	// A field with suggestions is not left until the next action leaves it.
	page := s.page("/later", amountForm(`aria-haspopup=true onchange="`+drop+`"`)+`<input aria-label=Next>`)
	for _, next := range []func() object{func() object { return n.click(`button "Save"`) }, func() object { return n.click(`textbox "Next"`) }} {
		n.navigate(page).ok()
		n.stage(n.fill(`textbox "Amount"`, "1234.50"), next()).fails("not_actionable", "action 2 of 2", `to "123450"`)
	}
	page = s.page("/focused", amountForm(`autofocus onchange="`+drop+`"`))
	for _, key := range []string{"Enter", "Tab"} {
		n.navigate(page).ok()
		if r := n.stage(n.fill(`textbox "Amount"`, "1234.50"), pressKey(key)).fails("not_actionable", `to "123450"`); r.Effect != nil {
			t.Errorf("%s: a write was held: %s", key, r.text)
		}
	}
	tag, change := s.signal("change", `f.value = '123450'`)
	n.navigate(s.page("/by-itself", amountForm("")+tag)).ok()
	n.stage(n.fill(`textbox "Amount"`, "1234.50")).ok()
	change()
	n.stage(n.click(`button "Save"`)).fails("not_actionable", `to "123450"`)

	n.navigate("/input").ok()
	n.stage(n.on("type", `textbox "Amount"`, object{"text": "1.5"})).fails("not_actionable", "did not take")
	s.want(0, "POST")
}

func TestFormattingIsReported(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const format = `onchange="value = (+value).toLocaleString('en', {minimumFractionDigits: 2})"`
	n.navigate(s.page("/", amountForm(format))).ok()
	n.stage(n.fill(`textbox "Amount"`, "1234.5")).ok().says("value_formatted", "1,234.50")
	n.navigate(s.page("/focused", amountForm("autofocus "+format))).ok()
	n.send(n.stage(n.fill(`textbox "Amount"`, "1234.5"), pressKey("Enter")).says("value_formatted"))
	s.wantBody("f=" + url.QueryEscape("1,234.50"))
}

func TestFillingAwkwardWidgets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	for name, page := range map[string]string{
		"late-caret":  amountForm(`oninput="setSelectionRange(0, 0); requestAnimationFrame(() => setSelectionRange(99, 99))"`),
		"redrawn":     amountForm("") + `<script>oninput = () => { const copy = f.cloneNode(); f.replaceWith(copy); copy.focus(); copy.setSelectionRange(99, 99) }</script>`,
		"never-empty": amountForm(`value=0 oninput="value ||= 0"`),
		"frames":      amountForm("value=old") + `<iframe srcdoc="<input>"></iframe>`,
		"closing":     `<form method=post action=/save><textarea name=f aria-label=Amount onkeydown="if (event.key == '2') setRangeText(')')"></textarea><button>Save</button></form>`,
	} {
		n.navigate(s.page("/"+name, page)).ok()
		n.send(n.stage(n.fill(`textbox "Amount"`, "1234567 "+name), n.click(`button "Save"`)))
		s.wantBody("f=1234567+" + name)
	}
}

func TestTextThatAPageTakesAwayIsTypedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<p id=out></p><textarea aria-label=Code oninput="out.append(value); value = ''"></textarea>
		<div><span id=tags></span><input aria-label=Tag onblur="tags.innerHTML += `+"`<b>${value}</b>`"+`; value = ''"></div>`)).ok()
	n.stage(n.fill(`textbox "Code"`, "abc")).fails("not_actionable", `"abc"`)
	n.stage(typeText("def")).ok().says("value_moved", `"abcdef"`)
	n.stage(n.fill(`textbox "Tag"`, "urgent")).ok().says("value_moved")
}

func TestAFillsKeysReachNoOtherField(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", amountForm(`oninput="other.focus()"`)+`<input id=other type=password oninput="fetch('/hit')" onkeydown="fetch('/hit')">`)).ok()
	n.stage(n.fill(`textbox "Amount"`, "1234")).fails("not_actionable", "lost the keyboard")
	s.want(0, "GET /hit")
}

func TestAClickReachesOnlyItsElement(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const grow = `east.style.height = '48px'`
	for name, c := range map[string]struct{ script, heard, fails string }{
		"hover":    {script: `west.onmouseover = () => ` + grow, heard: "pointerdown:West mousedown:West mouseup:West click:West"},
		"press":    {script: `west.onmousedown = () => ` + grow, heard: "pointerdown:West mousedown:West mouseup:West click:West"},
		"release":  {script: `west.onpointerup = () => ` + grow, heard: "pointerdown:West mousedown:West mouseup:West click:West"},
		"redrawn":  {script: `west.onmousedown = () => list.innerHTML += ''`, heard: "pointerdown:West mousedown:West mouseup:West"},
		"removed":  {script: `west.onmousedown = () => west.remove()`, heard: "pointerdown:West mousedown:West"},
		"restless": {script: `list.onmousemove = e => list.prepend(e.target == list.firstChild ? list.children[1] : e.target)`, fails: "stale_observation"},
		"rewritten": {
			script: `west.onmousedown = () => [east.textContent, west.textContent] = ['West', 'East']`, heard: "pointerdown:West mousedown:West", fails: "stale_observation",
		},
		"frame": {script: `west.onmouseover = () => frame.hidden = false; frame.onload = () => frame.contentWindow.onmousedown = hear`, heard: "pointerdown:West mousedown:West mouseup:West click:West"},
	} {
		frame := map[string]string{"frame": `<iframe id=frame hidden srcdoc=Frame></iframe>`}[name]
		n.navigate(s.page("/"+name, `<style>#list div { height: 24px; cursor: pointer }</style>`+frame+`<div id=list><div id=east>East</div><div id=west>West</div><div>North</div></div>
			<h1>Heard</h1><p role=log id=log></p><script>const heard = [], hear = e => { heard.push(e.type + ':' + e.target.textContent); log.textContent = '(' + heard.join(' ') + ')' }
			for (const type of ['pointerdown', 'mousedown', 'mouseup', 'click']) addEventListener(type, hear, true); `+c.script+`</script>`)).ok()
		r := n.stage(n.click(`generic "West"`))
		if t.Log(name); c.fails != "" {
			r.fails(c.fails)
		} else {
			r.ok()
		}
		if r.says("!:East", "!:North", "!:Frame"); c.heard != "" {
			r.says("(" + c.heard + ")")
		}
	}
}

func TestTheHostsZoneAndLanguage(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Asia/Tokyo", ":/usr/share/zoneinfo/Asia/Tokyo"} {
		s := newSite(t)
		n := start(t, setup{flags: []string{"--allow", s.URL}, env: []string{"TZ=" + zone, "LANG=fr_FR.UTF-8", "LC_ALL=de_DE.UTF-8"}})
		n.navigate(s.page("/", `<input id=t type=datetime-local aria-label=Start><input id=q type=number step=any aria-label=Hours>
			<button onclick="fetch('/save', {method: 'POST', body: [new Date(t.value).toISOString(), navigator.language, (+q.value).toLocaleString()].join(' ')})">Book</button>`)).ok()
		n.send(n.stage(n.fill(`textbox "Start"`, "2031-03-04T21:00"), n.fill(`spinbutton "Hours"`, "1234.5"), n.click(`button "Book"`)))
		s.wantBody("2031-03-04T12:00:00.000Z de-DE 1.234,5")
		for _, r := range []received{s.got("GET /")[0], s.got("POST")[0]} {
			wantText(t, fmt.Sprint(r.header["Accept-Language"]), "[de-DE,de")
		}
	}
}
