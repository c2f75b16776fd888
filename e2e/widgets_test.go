package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The kinds of widget, each made by hand. The gallery has real ones.

func TestAViewOffersWhatAPersonCouldWork(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	for name, c := range map[string]struct {
		page string
		says []string
	}{
		"cells": {
			`<div role=grid aria-rowcount=900 onclick=0><div role=row><div role=columnheader aria-sort=ascending>Part</div><div role=columnheader>Stock</div></div>
			<div role=row><div role=gridcell aria-label="Column 1">P-1</div><div role=gridcell style="height:20px"></div></div></div>`,
			[]string{`rows=900`, `row "P-1" | ""`, `sorted=ascending`, `hint="Stock"`},
		},
		"icons": {
			`<style>i { display: inline-block; width: 9px; height: 9px } .glyph::before { content: "\f014" }</style>
			<button class="btn btn-sm"><i class="fa fa-pencil glyph"></i></button><button><svg width=9 height=9><use href="#icon-trash"/></svg></button>
			<button><i aria-hidden=true>content_copy</i></button><span data-tooltip=Archive><button><i></i></button></span><button class=glyph>Save</button>`,
			[]string{`button "" [ref=`, `hint="fa-pencil"`, `hint="icon-trash"`, `hint="content_copy"`, `hint="Archive"`, `button "Save"`, "!\uf014"},
		},
		"unlabelled": {`<div><b>Weight</b><div><input></div></div><div><input type=checkbox> Fragile</div>`, []string{`hint="Weight"`, `hint="Fragile"`}},
		"wrappers": {
			`<div onclick=0><div onclick=0><button><span onclick=0>Bold</span></button></div><button>Italic</button></div>`,
			[]string{`button "Bold"`, `button "Italic"`, "!generic"},
		},
		"states": {
			`<table><tr><td>Ash<td><i class="bi bi-check" style="display:block;width:9px;height:9px"></i></table><p class="day -selected-" onclick=0>15`,
			[]string{`row "Ash" | icon="bi-check"`, `looks="selected"`},
		},
		"relabelled": {`<button aria-label="Choose a day">12 March</button>`, []string{`text "12 March"`}},
		"popups": {
			`<div style="height:0;overflow:hidden">Clipped <p style="position:absolute;top:50px">Floats <b style="opacity:0">Faded</b></div>
			<div style="height:0;transform:translateX(9px)">Moved</div><div style="transform:scale(0)">Flat</div>`,
			[]string{"Floats", "Moved", "!Clipped", "!Faded", "!Flat"},
		},
		"sortable": {`<ul id=l><li>Pick<li>Ship</ul><script>l.addEventListener('pointerdown', () => {})</script>`, []string{`generic "Pick" [ref=`, `generic "Ship" [ref=`}},
		"tree":     {`<table role=treegrid><tr aria-expanded=false><td>Fixings</table>`, []string{`row "Fixings" [ref=`, "collapsed"}},
		"replaced": {
			`<label for=c>Depot</label><select id=c hidden></select><span><span role=combobox tabindex=0 aria-labelledby=v><span id=v>North</span></span></span>`,
			[]string{`combobox "Depot" [ref=`, `value="North"`},
		},
	} {
		t.Log(name)
		n.navigate(s.page("/"+name, c.page)).ok().says(c.says...)
	}
}

func TestAWorkerRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<script>new Worker(URL.createObjectURL(new Blob(['postMessage("Counted")']))).onmessage = e => document.body.append(e.data)</script>`)).ok()
	n.stage(waitFor("Counted")).ok()
}

func TestMenusOpenUnderThePointer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<style>li ul { display: none } @media (hover: hover) { li:hover > ul { display: block } }</style>
		<p>Start<ul><li>Reports<ul><li><a href=/aged>Aged debts</a></ul></ul>`)).ok().says("opens-on-hover", "!Aged")
	n.stage(n.on("hover", `generic "Reports"`, nil)).ok()
	n.stage(n.click(`link "Aged debts"`)).ok()
	s.want(1, "GET /aged")
}

func TestACodeEditorGetsItsTextExactly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, "clipboard: copy")})
	// It answers an opening bracket with a closing one, and draws two lines.
	n.navigate(s.page("/", `<input aria-label=Note value=kept><input aria-label=Copy id=copy>
		<div style="position:relative;overflow:hidden;height:60px;font-family:monospace" onmousedown="event.preventDefault(); keys.focus()">
		<textarea id=keys aria-label=Rule style="position:absolute;width:1px;height:1px;opacity:0"></textarea><pre id=drawn></pre></div>
		<button onclick="fetch('/in', {method: 'POST', body: copy.value + text})">Save</button><script>
		let text = 'old\nrule\nhere', all = false;
		const put = (more) => { text = (all ? '' : text) + more; all = false; drawn.textContent = text.split('\n').slice(0, 2).join('\n') }; put('');
		keys.onkeydown = e => { if (e.ctrlKey && e.key == 'a') all = true };
		keys.onbeforeinput = e => { e.preventDefault(); put(e.data.replaceAll('{', '{}')) };
		keys.onpaste = e => { e.preventDefault(); put(e.clipboardData.getData('text/plain').replace('secret', '')) };
		keys.oncopy = e => { e.preventDefault(); e.clipboardData.setData('text/plain', text) }</script>`)).ok().says(`value="old\nrule"`)
	n.stage(n.on("copy", `textbox "Note"`, nil), n.fill(`textbox "Rule"`, "a\nb\nsecret c")).fails("not_actionable", "changed the text", "put back", `value="old\nrule"`)
	const text = "if (a) {\n    b\n}"
	n.send(n.stage(n.fill(`textbox "Rule"`, text), n.on("paste", `textbox "Copy"`, nil), n.click(`button "Save"`)))
	s.wantBody("kept" + text)
}

func TestDrawnSlidersAndListsOfLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<p><a href=/elsewhere>South</a><div id=share role=slider tabindex=0 aria-label=Share aria-valuenow=80 aria-valuemin=0 aria-valuemax=100 style="height:20px"></div>
		<div style="margin:60px;position:relative"><button id=depot onclick="list.hidden = false">Choose</button>
		<ul id=list hidden style="position:absolute;margin:0"><li><a href=#>North</a><li><a href=#>South</a></ul></div>
		<button onclick="fetch('/in', {method: 'POST', body: share.ariaValueNow + depot.textContent})">Save</button><script>
		share.onkeydown = e => share.ariaValueNow = +share.ariaValueNow + ({ArrowUp: 5, ArrowDown: -5}[e.key] ?? 0);
		list.onclick = e => { depot.textContent = e.target.textContent; list.hidden = true }</script>`)).ok()
	n.stage(n.fill(`slider "Share"`, "33")).fails("not_actionable", "did not take")
	n.send(n.stage(n.fill(`slider "Share"`, "35"), n.on("select", `button "Choose"`, object{"values": []string{"South"}}), n.click(`button "Save"`)))
	s.wantBody("35South")
	s.want(0, "GET /elsewhere")
}

func TestEarlierTagsAndChoicesAreNeverLost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<b id=tag>Kept</b><div contenteditable aria-label=Tags onkeydown="if (event.key == 'Backspace' && !textContent) tag.remove()"></div>
		<div role=combobox tabindex=0 aria-label=Colours aria-controls=list aria-expanded=true>Choose</div>
		<ul id=list role=listbox aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'">
		<li role=option aria-selected=true>Red<li role=option aria-selected=true>Green<li role=option>Blue</ul>`)).ok()
	n.stage(n.fill(`textbox "Tags"`, "New"), n.on("select", `combobox "Colours"`, object{"values": []string{"Green", "Blue"}})).ok().
		says(`text "Kept"`, "also_chosen", `["Red" "Green" "Blue"]`)
}

func TestAFieldThatCancelsSelectAllIsFilledAndPutBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action=/in><input name=m aria-label=Minutes value=0 onkeydown="return /^\d$/.test(event.key)"
		oninput="if (value > 59) value = 59"><button>Save</button></form>`)).ok()
	n.stage(n.fill(`textbox "Minutes"`, "60")).fails("not_actionable", "put back", `value="0"`, "!paused")
	n.send(n.stage(n.fill(`textbox "Minutes"`, "45"), n.click(`button "Save"`)))
	s.wantBody("m=45")
}

func TestFilesAreDroppedOnlyWhereThePageTakesThem(t *testing.T) {
	t.Parallel()
	s, uploads := newSite(t), t.TempDir()
	must(0, os.WriteFile(filepath.Join(uploads, "scan.txt"), []byte("scan-bytes"), 0o644))
	n := start(t, setup{flags: []string{"--allow", s.URL, "--allow-uploads", uploads}})
	n.navigate(s.page("/", `<div style="border:2px dashed;padding:40px">Coupon</div><div id=zone style="border:2px dashed;padding:40px">Drop here</div><script>
		ondragover = e => { if (e.target == zone) e.preventDefault() };
		ondrop = e => { e.preventDefault(); fetch('/in', {method: 'POST', body: e.dataTransfer.files[0]}) }</script>`)).ok().says("takes-drops")
	scan := object{"paths": []string{"scan.txt"}}
	n.stage(n.on("upload", `generic "Coupon"`, scan)).fails("not_actionable", "takes none by a drop")
	n.send(n.stage(n.on("upload", `generic "Drop here"`, scan)))
	s.wantBody("scan-bytes")
}

func TestAMessageThatCameAndWentIsTold(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, "mask: [.iban]")})
	tag, flash := s.signal("flash", `document.body.insertAdjacentHTML('beforeend',
		'<p role=alert>Period closed for <b class=iban>DE4450010</b><i style="opacity:0">Unseen</i></p><p style="position:fixed;top:90px">Try Monday</p>' +
		'<div style="height:0;overflow:hidden"><p role=status>Unseen</div>');
		await new Promise(done => setTimeout(done, 2500)); document.body.innerHTML = '<p>Ledger'`)
	n.navigate(s.page("/", "<p>Ledger</p>"+tag)).ok()
	flash()
	n.observe(object{}).says("notice message", "Period closed for", "Try Monday", "!DE4450010", "!Unseen")
	n.observe(object{}).says("!Period closed")
}

func TestAStuckPageSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, status := range []int{401, 500} {
		s.HandleFunc(fmt.Sprint("/", status), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
	}
	const token = "eyJhbGciOi9IUzI1NiJ9.e30.c2lnbmVk"
	broken := `<script>fetch('/500?page=2'); console.error('No session for', '` + token + `'); throw new TypeError('rows is Ash Ltd')</script>`
	n := allow(t, s.URL)
	n.navigate(s.URL + "/401").says("HTTP 401 Unauthorized")
	n.navigate(s.URL + "/500").says("HTTP 500 Internal Server Error")
	n.navigate(s.page("/blank", broken)).ok().says("shows no text or controls", "TypeError: rows is Ash Ltd")
	n.navigate(s.page("/stuck", "<button>Loading</button>"+broken)).ok().says("!TypeError")
	n.observe(object{"problems": true}).says(`failed-request GET "500 Internal Server Error"`, "/500?page=2", "TypeError", "No session for", "!"+token)
	n.stage(n.click(`button "Loading"`)).ok()
	n.navigate(s.page("/fine", "<p>Fine")).ok()
	n.observe(object{"problems": true}).says("no request of this page has failed")

	masked := start(t, setup{policy: policyFor(s.URL, 2, "mask: [.name]")})
	masked.navigate(s.URL+"/blank").ok().says("TypeError", "!Ash Ltd")
}

func TestOwnInputStalesNoRefButAChangedRecordDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	for name, c := range map[string]struct {
		script string
		fresh  bool
	}{
		"chip":      {`qty.before(qty.value + ' boxes')`, true},
		"total":     {`total.textContent = (qty.value * 2.5).toFixed(2)`, true},
		"error":     {`error.remove()`, true},
		"redrawn":   {`go.outerHTML = go.outerHTML`, true},
		"renamed":   {`part.textContent = 'Nut 17'`, false},
		"numbered":  {`part.textContent = 'Bolt 18'`, false},
		"sorted":    {`part.textContent = 'Bolt 17 long'; total.textContent = '9.00'; error.remove(); other.textContent = 'Bolt 17'`, false},
		"longer":    {`part.textContent = 'Bolt 17 of steel'`, false},
		"versioned": {`part.textContent = 'Bolt 4.12'`, false},
		"pointed":   {`go.dataset.id = 2`, false},
	} {
		t.Log(name)
		n.navigate(s.page("/"+name, `<table><tr><td id=part>Bolt 17<td><input id=qty aria-label=Quantity><b id=error>Required</b><td id=total>0.00<td><button id=go>Order</button>
			<tr><td id=other>Bolt 17 long<td><td>9.00<td><button>Cancel</button></table>
			<script>qty.onchange = () => { `+c.script+` }; onclick = e => e.target.id == 'go' && fetch('/hit/`+name+`')</script>`)).ok()
		r := n.stage(n.fill(`textbox "Quantity"`, "4"), n.click(`button "Order"`))
		if hit := len(s.got("GET /hit/"+name)) > 0; hit != c.fresh || (r.Error == nil) != c.fresh {
			t.Errorf("%s: clicked %t, in:\n%s", name, hit, r.text)
		}
	}
}

func TestALookupLeavesNoRefOnAnotherRecord(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	for name, c := range map[string]struct{ page, script string }{
		"cards":  {`<div id=x><div><a href=/1>Ash</a> Active <button>Drop</button></div></div>`, `x.innerHTML = x.innerHTML.replace('Ash', 'Holdings')`},
		"links":  {`<div id=x><div><a href=/1>Ash</a><button>Drop</button></div></div>`, `x.innerHTML = x.innerHTML.replace('Ash', 'Holdings')`},
		"title":  {`<h1 id=x>Acme</h1><button>Drop</button>`, `x.textContent = 'Acme Holdings'`},
		"number": {`<h1 id=x>Invoice 2024/17</h1><button>Drop</button>`, `x.textContent = 'Invoice 2024/18'`},
		"record": {`<div>Customer <b id=x>Ash</b><slot></slot><button>Drop</button></div>`, `x.textContent = 'Holdings'`},
	} {
		box := `<input aria-label=Name oninput="if (value == 'Holdings') ` + c.script + `">`
		if !strings.Contains(c.page, "<slot>") {
			c.page += "<slot>"
		}
		n.navigate(s.page("/"+name, strings.Replace(c.page, "<slot>", box, 1)+`<script>onclick = e => e.target.matches('button') && fetch('/hit/`+name+`')</script>`)).ok()
		n.stage(n.fill(`textbox "Name"`, "Holdings"), n.click(`button "Drop"`)).fails("stale_observation")
		s.want(0, "GET /hit")
	}
}

func TestAHintShowsNothingMaskedOrHidden(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, "mask: [.ssn]")})
	n.navigate(s.page("/", `<p><span>Of <b class=ssn>987-65-4321</b></span><input type=range><p><i style="opacity:0">Unseen</i><input>`)).ok().says(`hint="Of `, "!987", "!Unseen")
}

func TestAWritesFieldsAreToldOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action=/in><label>Name <input name=name></label>`+
		strings.Repeat(`<label>Line <input name=line value=untouched></label>`, 9)+`<button>Save</button></form>`)).ok()
	held := n.stage(n.fill(`textbox "Name"`, "Acme"), n.click(`button "Save"`)).says(`change "Name"`, `!= "untouched"`)
	e := held.held()
	n.call("commit_interface_action", object{"effect": e.ID}).says("approval_url", "!Acme")
	n.call("readback_target_state", object{"effect": e.ID, "cursor": "0"}).says(`= "untouched"`)
}

func TestOneOfSeveralLikeWidgetsIsWorkedByItself(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	list := func(name, selected string) string {
		return `<ul role=listbox tabindex=0 aria-label=` + name + ` aria-multiselectable=true onclick="event.target.ariaSelected = true"><li role=option aria-selected=` + selected + `>Ash<li role=option>Elm</ul>`
	}
	n.navigate(s.page("/", `<div>`+list("Readers", "true")+list("Writers", "false")+`</div>
		<div contenteditable aria-label=Notes id=notes><img src=/none.png width=20 height=20></div>
		<div role=grid id=grid style="height:60px;overflow:auto">`+strings.Repeat(`<div role=row style="height:30px"><span role=gridcell><input aria-label=Count value=1></span></div>`, 6)+`</div>
		<button onclick="grid.scrollTop = 60">Down</button>
		<button onclick="fetch('/in', {method: 'POST', body: new URLSearchParams({count: grid.querySelector('input').value,
			chosen: document.querySelectorAll('[aria-selected=true]').length, images: notes.querySelectorAll('img').length})})">Save</button>`)).ok()
	n.stage(n.on("select", `listbox "Writers"`, object{"values": []string{"Ash"}}), n.fill(`textbox "Notes"`, ""),
		object{"kind": "fill", "ref": n.nth(`textbox "Count"`, 0), "text": "75"}, n.click(`button "Down"`)).ok()
	e := n.commit(n.stage(n.click(`button "Save"`)).held())
	wantText(t, fmt.Sprintf("%+v", e.Changes), "Before:1 After:75")
	n.approve(e)
	n.readback(e)
	s.wantBody("count=75&chosen=2&images=0")
}
