package e2e

import "testing"

func TestActingByRealInput(t *testing.T) {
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
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<label>Fixed <input readonly value=1></label><label>Off <input disabled value=2></label>
		<label>Short <input maxlength=3></label><label>Stubborn <input value=3 oninput="this.value = 3"></label>
		<button style="position: fixed; top: 400px" onclick="fetch('/hit')">Under</button>
		<div id=banner style="position: fixed; inset: 300px 0 0; background: #ccc">We use cookies</div>`)).ok()
	n.stage(n.fill(`textbox "Fixed"`, "x")).fails("not_actionable", "read-only", `value="1"`)
	n.stage(n.fill(`textbox "Off"`, "x")).fails("not_actionable", "disabled", `value="2"`)
	n.stage(n.fill(`textbox "Short"`, "abcd")).fails("not_actionable", "at most 3")
	n.stage(n.fill(`textbox "Stubborn"`, "4")).fails("not_actionable", `holds "3"`)
	n.stage(n.click(`button "Under"`)).fails("not_actionable", "We use cookies", "#banner")
	s.want(0, "GET /hit")
}

func TestScrolling(t *testing.T) {
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<div aria-label=List style="height: 100px; overflow: auto"><p style="height: 1100px">Items</div>
		<p id=at style="height: 5000px">at 0<script>onscroll = () => at.textContent = 'at ' + scrollY</script>`)).ok()
	n.stage(n.on("scroll", `region "List"`, object{"dy": 5000})).ok().says("scrolled=100%", "at 0")
	n.stage(object{"kind": "scroll", "direction": "down"}).ok().says("at 576")
	n.stage(object{"kind": "scroll", "dy": -500}).ok().says("at 76")
}
