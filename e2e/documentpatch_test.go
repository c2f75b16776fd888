package e2e

import (
	"database/sql"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"testing"

	"github.com/xuri/excelize/v2"

	"interlock/api"
)

// patchFile downloads a file of a patch as the console's link does.
func (n *node) patchFile(e *api.Effect, field string) string {
	client := &http.Client{Jar: must(cookiejar.New(nil))}
	_ = must(client.Get(n.cli("console"))).Body.Close()
	response := must(client.Get(n.url + "/console/effects/" + e.ID + "/files/" + field))
	defer func() { _ = response.Body.Close() }()
	return string(must(io.ReadAll(response.Body)))
}

func saveCustomers(t *testing.T, path string, limit int) {
	book := excelize.NewFile()
	for i, row := range [][]any{{"Customer", "Limit"}, {"Birch Freight", limit}, {"Alder Works", 4100}} {
		_ = book.SetSheetRow("Sheet1", must(excelize.CoordinatesToCellName(1, i+1)), &row)
	}
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
}

func TestTheApproverSeesCellsAndRowsAndGetsTheFile(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "check.sh", "true", "next/broken.xlsx", "PK\x03\x04\x00")
	saveCustomers(t, f.path("book.xlsx"), 2500)
	saveCustomers(t, f.path("next/book.xlsx"), 9300)
	// Its last change is still in its log.
	db := must(sql.Open("sqlite", f.path("next/shop.db")))
	defer func() { _ = db.Close() }()
	must(db.Exec(`PRAGMA journal_mode=WAL; CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT); INSERT INTO orders VALUES (1, 'desk'); PRAGMA wal_checkpoint(TRUNCATE)`))
	write(t, f.path("shop.db"), string(must(os.ReadFile(f.path("next/shop.db")))))
	must(db.Exec(`UPDATE orders SET item = '<b>lamp'`))

	n := opened(t, f.workspace(3, ""))
	n.script("cp next/book.xlsx next/broken.xlsx next/shop.db-wal .").says("exit status 0")
	e := n.commit(n.stage(propose).held())
	n.signedIn().open(e.ApprovalURL).sees("book.xlsx, changed: its cells", "- Sheet1!B2: 2500", "+ Sheet1!B2: 9300", "Download the new book.xlsx",
		`- orders: id=1, item=\"desk\"`, `+ orders: id=1, item=\"<b>lamp\"`, "Not shown, since the file cannot be read").picture("patch-documents")
	next := string(must(os.ReadFile(f.path("next/book.xlsx"))))
	if n.patchFile(e, "f1") != next {
		t.Error("the download is not the new workbook")
	}
	wantText(t, n.patchFile(e, "f9"), "no such file")
	n.approve(e)
	n.readback(e).is(api.Verified)
	f.has(t, "book.xlsx", next)
	wantText(t, n.transcript.String(), "!lamp")
}
