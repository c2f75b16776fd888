//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
)

// A coverage counts how much of what a plain Chromium shows of some pages an agent can read and reach. It needs no expected values.
type coverage struct {
	name                string
	pages               int
	texts, textsFound   int
	controls, reachable int
}

// painted is for the oracle: whether a point of the viewport shows an element, and the texts that are drawn there.
const painted = `globalThis.isPainted = (element, box) => {
	  const hit = box.width > 2 && box.height > 2 && element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
	  return Boolean(hit) && (hit.contains(element) && hit != document.body || element.contains(hit)) && element.checkVisibility({opacityProperty: true, visibilityProperty: true}) };
	(function textsOf(root) {
	  return [...root.querySelectorAll('*')].flatMap(element => [...element.childNodes].filter(node => {
	    const range = new Range(); range.selectNode(node);
	    return node instanceof Text && node.data.trim() && [...range.getClientRects()].some(box => isPainted(element, box));
	  }).map(node => node.data).concat(element.shadowRoot ? textsOf(element.shadowRoot) : []));
	})(document)`

// isVisibleControl leaves out the parts of a date input and the options of a select, which are worked through those, and cells that only hold a control.
const isVisibleControl = `function () {
	const isPart = this.getRootNode().host?.localName == 'input' || this.localName == 'option' || this.role == 'gridcell' && this.querySelector('a, button, input');
	return isPainted(this, this.getBoundingClientRect()) && !this.disabled && !isPart }`

var (
	controlRoles = strings.Fields("button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab menuitem treeitem gridcell")
	refLine      = regexp.MustCompile(`^\s*(\w+)( ".*")? \[ref=(\w+)\]`)
)

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }), "")
}

// awaitStill returns once the oracle's page has not changed for a moment.
func (o *oracle) awaitStill(t *testing.T) {
	seen, since := "", time.Now()
	eventually(t, "the oracle's page is still", func() bool {
		if now := o.evaluate(`document.readyState + performance.getEntries().length + document.querySelectorAll('*').length`); now != seen {
			seen, since = now, time.Now()
		}
		return time.Since(since) > 1500*time.Millisecond
	})
}

type paintedControl struct{ role, name string }

// paintedControls takes the controls from Chromium's accessibility tree, and keeps those that are drawn.
func (o *oracle) paintedControls() (controls []paintedControl) {
	type value struct{ Value any }
	var tree struct {
		Nodes []struct {
			Ignored          bool
			Role, Name       value
			BackendDOMNodeID int
		}
	}
	o.call("Accessibility.getFullAXTree", object{}, "", &tree)
	for _, node := range tree.Nodes {
		if role := fmt.Sprint(node.Role.Value); !node.Ignored && slices.Contains(controlRoles, role) {
			var resolved struct{ Object struct{ ObjectID string } }
			var drawn struct{ Result value }
			o.call("DOM.resolveNode", object{"backendNodeId": node.BackendDOMNodeID}, "", &resolved)
			o.call("Runtime.callFunctionOn", object{"objectId": resolved.Object.ObjectID, "functionDeclaration": isVisibleControl}, "", &drawn)
			if name, _ := node.Name.Value.(string); drawn.Result.Value == true {
				controls = append(controls, paintedControl{role, name})
			}
		}
	}
	return controls
}

// add opens one page in both browsers, and compares them.
func (c *coverage) add(t *testing.T, n *node, o *oracle, address string) {
	o.open("about:blank")
	o.call("Emulation.setDeviceMetricsOverride", object{"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false}, "", nil)
	n.navigate(address).ok()
	o.open(address)
	o.awaitStill(t)
	var texts []string
	must(0, json.Unmarshal([]byte(o.evaluate("JSON.stringify(eval("+strconv.Quote(painted)+"))")), &texts))
	controls := o.paintedControls()
	r := n.observe(object{})
	view := r.View
	for pages := 0; r.Cursor != "" && pages < 5; pages++ {
		r = n.observe(object{"cursor": r.Cursor})
		view += "\n" + r.View
	}
	c.pages++
	read := lettersOf(strings.ReplaceAll(view, `\n`, " "))
	for _, text := range texts {
		if lettersOf(text) == "" {
			continue
		}
		if c.texts++; strings.Contains(read, lettersOf(text)) {
			c.textsFound++
		} else {
			t.Logf("not in the view of %s: %.80q", address, text)
		}
	}
	lines := strings.Split(view, "\n")
	for _, control := range controls {
		c.controls++
		ref := takeRef(lines, control)
		if ref == "" {
			t.Logf("no ref on %s: %s %.80q", address, control.role, control.name)
		} else if r := n.stage(object{"kind": "scroll", "ref": ref}); r.Error != nil { // which aims at it as a click does, and changes nothing
			t.Logf("out of reach on %s: %s", address, r.Error.Message)
		} else {
			c.reachable++
		}
	}
}

// takeRef finds the line of a control, best by its whole name, and blanks it so that it counts once.
func takeRef(lines []string, control paintedControl) string {
	for _, fits := range []func(role, name string) bool{
		func(role, name string) bool { return role == control.role && name == lettersOf(control.name) },
		func(_, name string) bool { return name != "" && name == lettersOf(control.name) },
		func(role, name string) bool {
			return role == control.role && (strings.Contains(name, lettersOf(control.name)) || name != "" && strings.HasPrefix(lettersOf(control.name), name))
		},
	} {
		for i, line := range lines {
			if found := refLine.FindStringSubmatch(line); found != nil && fits(found[1], lettersOf(found[2])) {
				lines[i] = ""
				return found[3]
			}
		}
	}
	return ""
}

func coverageTable(rows ...coverage) string {
	text := "| Pages of | Pages | Painted texts in the view | Visible controls with a ref that reaches them |\n| --- | --- | --- | --- |\n"
	share := func(part, whole int) string {
		return fmt.Sprintf("%d of %d, %.1f%%", part, whole, 100*float64(part)/float64(whole))
	}
	for _, c := range rows {
		text += fmt.Sprintf("| %s | %d | %s | %s |\n", c.name, c.pages, share(c.textsFound, c.texts), share(c.reachable, c.controls))
	}
	return text
}

// coveredPages are lists, records and forms of each real app.
var coveredPages = map[string][]string{
	"django":     {"/admin/", groups, groups + "1/change/"},
	"dokuwiki":   {"/doku.php?id=start", "/doku.php?id=start&do=media", "/doku.php?id=start&do=admin"},
	"etherpad":   {"/", "/p/agenda"},
	"nodered":    {"/"},
	"phpmyadmin": {customers, "/index.php?route=/table/structure&db=shop&table=customers", "/index.php?route=/table/sql&db=shop&table=customers"},
	"redmine":    {issues, issues + "/new", "/projects/demo/issues/calendar"},
	"tryton":     {"/#demo/model/party.party"},
	"wordpress":  {"/wp-admin/", posts, "/wp-admin/options-general.php"},
	"zabbix":     {hosts, "/zabbix.php?action=problem.view", "/zabbix.php?action=user.list"},
}

// enterApp repeats the start of the admin's round in the oracle, up to the password's Enter.
func (o *oracle) enterApp(t *testing.T, origin string, round []url.Values) {
	o.call("Emulation.setDeviceMetricsOverride", object{"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false}, "", nil)
	o.open(origin)
	for _, input := range round[:slices.IndexFunc(round, func(v url.Values) bool { return v.Get("text") == appPassword })+2] {
		switch o.awaitStill(t); {
		case input.Has("address"):
			o.open(origin + input.Get("address"))
		case input.Has("key"):
			o.keys(input.Get("key"))
		case input.Has("text"):
			o.keys(strings.Split(input.Get("text"), "")...)
		default:
			for _, kind := range []string{"mousePressed", "mouseReleased"} {
				o.call("Input.dispatchMouseEvent", object{"type": kind, "x": must(strconv.Atoi(input.Get("at.x"))), "y": must(strconv.Atoi(input.Get("at.y"))), "button": "left", "clickCount": 1}, "", nil)
			}
		}
	}
	o.awaitStill(t)
}

func TestCoverageOfRealApps(t *testing.T) {
	var rows []coverage
	for _, tasks := range matrixApps {
		t.Run(tasks.name, func(t *testing.T) {
			tr, o, c := beginTrial(t, tasks), newOracle(t), coverage{name: tasks.name}
			o.enterApp(t, tr.relay.URL, tasks.round)
			for _, page := range coveredPages[tasks.name] {
				tr.reopen()
				c.add(t, tr.node, o, tr.relay.URL+page)
			}
			if rows = append(rows, c); c.textsFound*10 < c.texts*9 || c.reachable*10 < c.controls*9 || c.controls == 0 {
				t.Errorf("less than nine in ten are covered: %+v", c)
			}
		})
	}
	fmt.Print(coverageTable(rows...))
}
