//go:build apps

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"interlock/api"
)

func wantCell(t *testing.T, workbook, cell, want string) {
	t.Helper()
	if got := must(must(excelize.OpenFile(workbook)).GetCellValue("Sheet1", cell)); got != want {
		t.Errorf("%s is %q, want %q", cell, got, want)
	}
}

func TestDailyCalc(t *testing.T) {
	installKit(t, "daily")
	f := newFolder(t)
	saveCustomers(t, f.path("book.xlsx"), 2500)
	n := opened(t, f.example(t, "calc"))
	n.stage(waitFor("Birch Freight")).ok()
	n.observe(object{}).says(`cell "A2"`, `value="2500"`)
	n.stage(n.click(`cell "B2"`), types("9300"), presses("Enter"), presses("ArrowDown"), types("=SUM(B2:B3)"), presses("Enter"), waitFor("13400")).ok()
	n.stage(presses("Control+s"), waitFor("Use Excel")).ok()
	n.stage(object{"kind": "click", "ref": regexp.MustCompile(`button "Use Excel.*" \[ref=(\w+)`).FindStringSubmatch(n.views)[1]}).ok()
	eventually(t, "it is saved", func() bool { return strings.Contains(n.observe(object{}).View, "changed book.xlsx") })
	e := n.commit(n.stage(propose).held())
	n.signedIn().open(e.ApprovalURL).sees("Patch 1 file", "- Sheet1!B2: 2500", "+ Sheet1!B2: 9300", "+ Sheet1!B4: =SUM(B2:B3) → 13400", ".~lock.book.xlsx#").picture("patch-calc")
	wantCell(t, f.path("book.xlsx"), "B2", "2500")
	downloaded := n.patchFile(e, "f1")
	n.approve(e)
	n.readback(e).is(api.Verified)
	f.has(t, "book.xlsx", downloaded, ".~lock.book.xlsx#", noFile)
	wantCell(t, f.path("book.xlsx"), "B2", "9300")
}

func TestDailyGnumericIsReadByOCR(t *testing.T) {
	installKit(t, "daily")
	f := newFolder(t)
	saveCustomers(t, f.path("book.xlsx"), 2500)
	n := opened(t, setup{policy: surfacePolicy("desktop", 2, "root: %s\nstart: sheet\napps: {sheet: {command: [gnumeric, --no-splash, book.xlsx]}}", f)})
	n.stage(waitFor("2500")).ok()
	n.observe(object{}).says("read from its pixels", `generic "Customer"`, `generic "Limit"`, `generic "4100"`, `menu "File"`)
	n.stage(n.click(`generic "2500"`), types("9300"), presses("Enter"), presses("Control+s")).ok().says(`generic "9300"`, `generic "4100"`)
	eventually(t, "it is saved", func() bool { return strings.Contains(n.observe(object{}).View, "changed book.xlsx") })
	n.send(n.stage(propose)).is(api.Verified)
	wantCell(t, f.path("book.xlsx"), "B2", "9300")
}

func TestDailyDialogMenu(t *testing.T) {
	installKit(t, "daily")
	f := newFolder(t)
	f.run(t, `sqlite3 shop.db "CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT); INSERT INTO orders VALUES (1, 'open'), (2, 'open')"`)
	const script = `id=$(dialog --stdout --backtitle "Back office" --menu "Close which order?" 14 40 5 1 Desks 2 Lamps); sqlite3 shop.db "UPDATE orders SET state = 'closed' WHERE id = $id"; echo finished; read`
	n := opened(t, setup{policy: surfacePolicy("terminal", 2, "root: %s\nstart: menu\napps: {menu: {command: [bash, -c, %q], commands: [dialog, sqlite3]}, nano: {command: [nano]}}", f, script)})
	n.stage(waitFor("Lamps")).says(`highlighted on blue: row 11, "1  Desks"`, `"<  OK  >"`)
	held := n.stage(presses("ArrowDown"), presses("Enter")).says(`highlighted on blue: row 12, "2  Lamps"`, `!"1  Desks"`, `!"Back office"`)
	n.send(held)
	e := n.commit(n.stage(waitFor("finished"), propose).held())
	n.signedIn().open(e.ApprovalURL).sees(`- orders: id=2, state=\"open\"`, `+ orders: id=2, state=\"closed\"`)
	n.approve(e)
	n.readback(e).is(api.Verified)
	wantText(t, f.run(t, "sqlite3 shop.db 'SELECT * FROM orders'"), "1|open\n2|closed")
	n.stage(launch("nano"), waitFor("Help")).says(`highlighted: row 1, "GNU nano`, "!row 29")
}

// LibreOffice writes the files, so they are as users have them.
func TestDailyDocumentsAreCompared(t *testing.T) {
	installKit(t, "daily")
	f := newFolder(t, "check.sh", "true", "letter.txt", "Dear Birch,\nWe owe you 100.\n", "next/letter.txt", "Dear Birch,\nWe owe you  900.\n",
		"book.csv", "a,a,a\n\n,,,5\n", "next/book.csv", "a,a,b\n\n,,,=2*4\n")
	f.run(t, `for dir in . next; do for job in "docx letter.txt" "odt letter.txt" "ods book.csv"; do
		(cd $dir; soffice -env:UserInstallation=file://`+t.TempDir()+` --headless --convert-to $job); done; done`)
	n := opened(t, f.workspace(3, ""))
	n.script("cp next/letter.docx next/letter.odt next/book.ods .").says("exit status 0")
	e := n.commit(n.stage(propose).held())
	n.signedIn().open(e.ApprovalURL).sees("letter.docx, changed: its paragraphs", "letter.odt, changed: its paragraphs", "- We owe you 100.", "+ We owe you 900.", "!Not shown", "!are the same",
		"- book!C1: a", "+ book!C1: b", "- book!D3: 5", "+ book!D3: =2*4 → 8")
}
