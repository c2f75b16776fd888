package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/api"
)

func (o *oracle) signIn(t *testing.T, n *node, who string) {
	t.Helper()
	o.call("Network.clearBrowserCookies", object{}, "", nil)
	o.open(n.url + "/console/")
	o.evaluate(fmt.Sprintf(`document.querySelector("[name=key]").value = %q; document.querySelector("[name=key]").form.requestSubmit()`, n.key(who)))
	o.shows(t, "Sign out")
}

// drop drops a file on the page.
func (o *oracle) drop(name, text string) {
	o.evaluate(fmt.Sprintf(`{ const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([%s], %q));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true})) }`, must(json.Marshal(text)), name))
}

func (o *oracle) set(selector, value string) {
	o.evaluate(fmt.Sprintf(`document.querySelector(%q).value = %q`, selector, value))
}

func (o *oracle) click(selector string) {
	o.evaluate(fmt.Sprintf(`document.querySelector(%q).click()`, selector))
}

const uploadPage = "/console/operations/app/order/run"

func TestARunFromAFileThatIsDroppedInTheConsole(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.refusing()
	n, o := serve(t, s.setup("person")), newOracle(t)
	o.signIn(t, n, n.newKey("clerk", "approver"))
	o.open(n.url + uploadPage)
	o.drop("<i>may.csv", "Reference;How many\nA;1,000\nB;2\nC;500\nD;4\n")
	o.shows(t, "Choose the column for quantity. Tick the column")
	o.set(`[name="column.quantity"]`, "=How many")
	o.click(`[name=id][value=Reference]`)
	o.press(t, "Check the rows")
	o.shows(t, "See “Decimal mark”, below.")
	o.set(".needed select", "comma")
	o.press(t, "Check the rows")
	o.shows(t, "4 rows, read like this")
	o.set("[name=prefix]", "may-")
	o.press(t, "Ask for approval of 4 rows")
	o.shows(t, "Nothing was started")
	o.press(t, "Ask for approval of 4 rows")
	o.shows(t, "You started this run, so someone else must approve it.")
	table := n.tables(1)[0]
	n.wantStatus(403, "clerk", "POST /v1/effects/"+table.ID+"/approve", approval(&table))
	s.want(0, "")

	o.signIn(t, n, "approver")
	o.open(n.url + "/console/effects/" + table.ID)
	o.shows(t, "<i>may.csv")
	o.shows(t, "507")
	o.click(`[aria-label="Leave out may-B"]`)
	o.shows(t, "3 rows; 1 left out.")
	o.shows(t, "505")
	o.press(t, "Approve & Submit")
	for _, text := range []string{"2 done · 1 failed · 1 left out", "The app said: Too many for one order", "size(added): expected 1, found 0", "Run the rest again"} {
		o.shows(t, text)
	}
	o.holds(t, `document.querySelector(".state .bad")?.innerText == "1 row failed"`)
	if sent := s.sent(); !slices.Equal(sent, []string{"A", "C", "D"}) {
		t.Errorf("the shop got %q", sent)
	}
	wantText(t, s.got("POST")[0].body, "ref=A&qty=1&")
	wantText(t, o.evaluate(`fetch(document.querySelector("a[download]").href).then(r => r.text())`),
		"line,operation_id,operation,state,sent_now,", "\n2,may-A,order,verified,true,f_", "\n3,may-B,order,left_out,false,", "\n4,may-C,order,escalated,true,")

	// What was left out has no approval, and is asked for again.
	o.press(t, "Run the rest again")
	if rows := n.tables(1)[0].Rows; len(rows) != 1 || rows[0].ID != "may-B" {
		t.Errorf("it asked for %v", rows)
	}
	s.want(3, "POST")
}

func TestOnlyAnAdminStartsARunThatNoOneApproves(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n, o := serve(t, s.setup("none")), newOracle(t)
	for who, refusal := range map[string]string{"auditor": "needs the approver role", "approver": "only an admin can start", n.newKey("other", "approver", "--target", "crm"): "does not cover"} {
		o.signIn(t, n, who)
		o.open(n.url + uploadPage)
		o.shows(t, refusal)
	}
	o.signIn(t, n, "admin")
	o.open(n.url + uploadPage)
	o.drop("broken.xlsx", "PK\x03\x04 and no more")
	o.shows(t, "the workbook is damaged")
	o.drop("rows.csv", orderRows(2))
	o.shows(t, "Tick the column")
	o.click(`[name=id][value=reference]`)
	o.press(t, "Check the rows")
	o.shows(t, "they are sent at once")
	s.want(0, "")
	o.press(t, "Send 2 rows")
	o.shows(t, "All done")
	s.want(2, "POST")
}

func TestARunThatIsRejectedMidwaySaysWhatWasSentAndCanGoOn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	reached, release := s.holdForm(2)
	n, o := serve(t, s.setup("person")), newOracle(t)
	results := filepath.Join(t.TempDir(), "results.csv")
	r := n.runCSV(orderRows(3), "--results", results)
	table := n.tables(1)[0]
	o.signIn(t, n, "approver")
	o.open(n.url + "/console/effects/" + table.ID)
	o.press(t, "Approve & Submit")
	o.shows(t, "Approved ahead by")
	o.shows(t, "1 done")
	reached()
	o.press(t, "Withdraw the approval")
	o.shows(t, "Rejected, with 1 of 3 sent")
	release()
	r.ends(1, "rejected it", "this run sent 1 of 3")
	s.want(1, "POST")
	if got, want := o.evaluate(`fetch(document.querySelector("a[download]").href).then(r => r.text())`), string(must(os.ReadFile(results))); withoutLinks(got) != withoutLinks(want) {
		t.Errorf("the page gave\n%s\nand the command\n%s", got, want)
	}

	o.press(t, "Allow the rest, and ask again")
	o.shows(t, "2 × order")
	o.press(t, "Approve & Submit")
	o.shows(t, "All done")
	s.want(3, "POST")
}

// withoutLinks drops each process's own address.
func withoutLinks(text string) string {
	return regexp.MustCompile(`http://127.0.0.1:\d+`).ReplaceAllString(text, "")
}

func TestARunsPageShowsThatItsNodeHasDied(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n, o := serveOnlyConsole(t, s.setup("person")), newOracle(t)
	o.signIn(t, n, "approver")
	r := n.runCSV(orderRows(3))
	o.open(n.url + "/console/effects/" + n.tables(1)[0].ID)
	r.kill()
	o.press(t, "Approve & Submit")
	o.shows(t, "No Interlock is sending these rows")
}

func TestALargeTableIsSortedFilteredAndThinnedByKeyboard(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n, o := serveOnlyConsole(t, s.setup("person")), newOracle(t)
	r := n.runCSV(orderRows(1000))
	r.id()
	r.kill()
	table := n.tables(1)[0]
	o.signIn(t, n, "approver")
	o.open(n.url + "/console/effects/" + table.ID)
	o.shows(t, "500500")
	press := func(selector, key string) {
		o.evaluate(fmt.Sprintf(`document.querySelector(%q).focus()`, selector))
		o.keys(key)
	}
	press("#leave-1", " ")
	o.shows(t, "999 rows; 1 left out.")
	press(`[name=by][value="p.quantity"]`, "Enter")
	o.holds(t, `document.activeElement.value == "-p.quantity"`)
	o.keys("Enter")
	o.holds(t, `document.querySelector("tbody th").innerText == "row 999"`)
	press("#next-rows", "Enter")
	o.holds(t, `document.querySelector("tbody th").innerText == "row 899"`)
	o.keys(append(strings.Split("/ROW 99", ""), "Enter")...)
	o.shows(t, "11 of 1,000 rows match.")
	press("#all-out", "Enter")
	o.shows(t, "988 rows, whatever the filter shows; 12 left out.")
	o.keys("a", "Enter")
	o.shows(t, "Waiting to be sent")
	approved := n.effects(api.Authorized)[0].Rows
	if len(approved) != 988 || slices.ContainsFunc(approved, func(row api.Row) bool { return row.ID == "row 1" || strings.HasPrefix(row.ID, "row 99") }) {
		t.Errorf("%d rows are approved, or the wrong ones", len(approved))
	}
	s.want(0, "")
}
