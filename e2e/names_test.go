//go:build apps

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// controls counts each role and name. Chromium's own names for some roles are put in ARIA's terms.
func (o *oracle) controls() map[string]int {
	var tree struct {
		Nodes []struct {
			Ignored    bool
			Role, Name struct{ Value string }
		}
	}
	o.call("Accessibility.getFullAXTree", object{}, "", &tree)
	aria := map[string]string{"Date": "textbox", "DateTime": "textbox", "InputTime": "textbox", "DisclosureTriangle": "button"}
	counts := map[string]int{}
	for _, node := range tree.Nodes {
		if !node.Ignored {
			counts[cmp.Or(aria[node.Role.Value], node.Role.Value)+" "+strings.Join(strings.Fields(node.Name.Value), " ")]++
		}
	}
	return counts
}

var controlLine = regexp.MustCompile(`(?m)^ *(button|link|textbox|searchbox|combobox|listbox|checkbox|radio|spinbutton|slider|tab|menuitem|switch) (".*") \[ref=`)

func TestAppNamesAgreeWithChromium(t *testing.T) {
	agreed, total := 0, 0
	for name, c := range map[string]struct{ login, user, pages string }{
		"dokuwiki": {"/doku.php?do=login", "u", "/doku.php?id=start /doku.php?do=edit /doku.php?do=admin /doku.php?do=profile /doku.php?do=media /doku.php?do=admin&page=usermanager /doku.php?do=admin&page=acl"},
		"redmine":  {"/login", "username", "/projects/demo /projects/demo/issues /projects/demo/issues/new /projects/demo/settings /projects/new /my/account /users/new /settings /admin /roles/3/edit"},
	} {
		a := startApp(t, name)
		n := start(t, setup{policy: a.policy, env: []string{"WIKI_PASSWORD=" + appPassword, "REDMINE_PASSWORD=" + appPassword}})
		o := newOracle(t)
		o.open(a.url + c.login)
		o.call("Runtime.evaluate", object{"expression": fmt.Sprintf(`const pw = document.querySelector('[type=password]'); pw.value = %q;
			pw.form.elements[%q].value = 'admin'; pw.form.submit()`, appPassword, c.user)}, "Page.loadEventFired", nil)
		for page := range strings.FieldsSeq(c.pages) {
			n.navigate(a.url + page)
			r := n.observe(object{})
			view := r.View
			for r.Cursor != "" {
				r = n.observe(object{"cursor": r.Cursor})
				view += "\n" + r.View
			}
			o.open(a.url + page)
			theirs := o.controls()
			for _, line := range controlLine.FindAllStringSubmatch(view, -1) {
				var ours string
				_ = json.Unmarshal([]byte(line[2]), &ours)
				ours = line[1] + " " + ours
				if total++; theirs[ours] > 0 {
					agreed++
					theirs[ours]--
				} else {
					t.Logf("%s%s: Chromium has no %s", name, page, ours)
				}
			}
		}
	}
	if t.Logf("%d of %d controls agree", agreed, total); total < 500 || agreed*100 < total*98 {
		t.Error("that is under 98%")
	}
}
