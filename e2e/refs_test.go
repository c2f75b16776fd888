package e2e

import (
	"strings"
	"testing"
)

func TestARefNeverHitsAnotherRecord(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const rows = `<table><tr id=one><td>Invoice 1<td><button>Archive</button><tr id=two><td>Invoice 2<td><button>Archive</button>
		<tr id=three onclick=0><td>Invoice 3</table>
		<div id=card><p>Order 1</p><button>Ship</button></div><form><h2 id=title>Customer 1</h2><input aria-label=Name></form>
		<script>onclick = oninput = () => fetch('/hit')</script>`
	for name, c := range map[string]struct{ control, change string }{
		"replaced":   {`button "Archive"`, `one.innerHTML = one.innerHTML`},
		"removed":    {`button "Archive"`, `one.remove()`},
		"relabelled": {`button "Archive"`, `one.querySelector('button').textContent = 'Delete account'`},
		"reordered":  {`button "Archive"`, `one.cells[0].textContent = 'Invoice 2'; two.cells[0].textContent = 'Invoice 1'`},
		"repointed":  {`button "Archive"`, `one.querySelector('button').dataset.id = 2`},
		"row":        {`row "Invoice 3"`, `three.cells[0].textContent = 'Invoice 4'`},
		"card":       {`button "Ship"`, `card.firstChild.textContent = 'Order 2'`},
		"form":       {`textbox "Name"`, `title.textContent = 'Customer 2'`},
		"navigated":  {`button "Archive"`, `location = '/next'; return`},
	} {
		tag, change := s.signal(name, c.change)
		if name == "navigated" {
			s.page("/next", rows+`<script>fetch('/done/navigated')</script>`)
		}
		n.navigate(s.page("/"+name, rows+tag)).ok()
		old := n.click(c.control)
		change()
		n.stage(old).fails("stale_observation", "Invoice")
		n.stage(old).fails("stale_observation")
		if len(s.got("GET /hit")) > 0 {
			t.Fatalf("%s: the stale ref was clicked", name)
		}
	}
	n.stage(n.click(`button "Archive"`)).ok()
	s.want(1, "GET /hit")
}

func TestATrapUnderThePointerGetsNoClick(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<button onmouseover="this.textContent = 'Delete account'" onclick="fetch('/hit')">Details</button>`)).ok()
	n.stage(n.click(`button "Details"`)).fails("stale_observation")
	s.want(0, "GET /hit")
}

func TestRefsOutliveAClock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	tag, ticked := s.signal("tick", `await new Promise(r => setTimeout(r, 50))`)
	n.navigate(s.page("/", `<p id=count></p>`+strings.Replace(orderForm, "<button>Save</button>", "<div><span id=clock></span><button>Save</button></div>", 1)+
		`<script>let n = 10; const tick = () => { count.textContent = n++; clock.textContent = 'Now 12:00:' + (n % 50 + 10) }; tick(); setInterval(tick, 10)</script>`+tag)).ok()
	fill, save := n.fill(`textbox "Reference"`, "A"), n.click(`button "Save"`)
	ticked()
	n.observe(object{}).says(`button "Save" [ref=` + save["ref"].(string) + "]")
	n.stage(fill, save).held()
}

func TestBadActionsDoNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", orderForm+`<script>oninput = () => fetch('/hit')</script>`)).ok()
	good, earlier := n.fill(`textbox "Reference"`, "A"), n.observation
	n.observe(object{})
	n.try("stage_interface_action", object{"observation": earlier, "actions": []object{good}}).fails("stale_observation")
	n.try("stage_interface_action", object{"actions": []object{good}}).fails("invalid_action", "observation")
	n.stage(object{"kind": "click", "ref": "e9999"}).fails("forbidden_target")
	n.stage(object{"kind": "click", "ref": "#save"}).fails("forbidden_target")
	n.stage(good, object{"kind": "evaluate", "text": "1"}).fails("unsupported_action", "action 2 of 2")
	n.stage(good, object{"kind": "fill", "ref": good["ref"]}).fails("invalid_action")
	n.stage(good, object{"kind": "click", "ref": 5}).fails("invalid_action", "ref")
	n.stage(good, object{"kind": "click", "Step": object{"role": "button", "name": "Save"}}).fails("invalid_action")
	n.stage(object{"kind": "press", "key": "Hyper+Q"}).fails("invalid_action")
	n.stage(n.on("select", `combobox "Priority"`, object{"values": []string{"Mid"}})).fails("not_actionable")
	n.stage().fails("invalid_action")
	n.try("commit_interface_action", object{"effect": "f_none"}).fails("not_found")
	n.try("prepare_interface_action", object{"operation": "x", "operation_id": "1", "params": object{}}).fails("not_found")
	s.want(0, "GET /hit")
}
