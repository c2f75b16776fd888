package readback

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"interlock/internal/policy"
)

// exports returns a folder of files, with a secret beside it.
func exports(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "exports")
	err := os.Mkdir(dir, 0o700)
	for name, text := range map[string]string{
		"orders.csv": "\ufeffExport;\r\nOrder Ref;qty\r\nA;1,5\r\n007;2\r\n", "latin.csv": "name\nM\xfcller\n", "empty.csv": "", "header.csv": "ref,qty\n",
		"A.json": `{"data": {"rows": [{"id": 9007199254740993, "qty": 3}, {"id": 2, "qty": 4}, {"id": 3}]}}`, "empty.json": "", "cut.json": `[{"id": 1}`,
		"page.txt": "one\r\n\ntwo\n", "empty.txt": "", "long.txt": strings.Repeat("x\n", maxRows+1), "../secret.txt": "secret",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err := errors.Join(err, syscall.Mkfifo(dir+"/fifo.txt", 0o600), os.Symlink("../secret.txt", dir+"/link.txt")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFileRecords(t *testing.T) {
	dir, params := exports(t), policy.Params{"ref": "A", "qty": 3.0}
	for source, want := range map[string]string{
		`orders.csv", where: {order_ref: "{ref}"}`:            `[{"Order Ref": "A", "order_ref": "A", "qty": "1,5"}]`,
		`orders.csv", where: {Order Ref: 007}`:                `[{"Order Ref": "007", "qty": "2"}]`,
		`header.csv", where: {ref: "{ref}"}`:                  `[]`,
		`latin.csv", encoding: windows-1252`:                  `[{"name": "Müller"}]`,
		`{ref}.json", rows: data.rows, where: {qty: "{qty}"}`: `[{"id": 9007199254740993, "qty": 3}]`,
		`page.txt"`:                  `[{"text": "one"}, {"text": ""}, {"text": "two"}]`,
		`page.txt", whole: true`:     `[{"text": "one\n\ntwo\n"}]`,
		`empty.txt", whole: true`:    `[]`,
		`{ref}.txt", missing: empty`: `[]`,
	} {
		wantRows(t, `file: {path: "`+dir+"/"+source+"}", params, want)
	}
	for source, says := range map[string]string{
		`absent.csv"`: "missing: empty", `unmounted/{ref}.txt", missing: empty`: "no such file",
		`empty.csv", missing: empty`: "is empty", `empty.json", missing: empty`: "JSON", `cut.json"`: "JSON",
		`latin.csv"`: "file.encoding windows-1252", `header.csv", where: {reference: x}`: "no column",
		`A.json", rows: data.list`: "where rows points", `A.json", rows: data.rows, where: {quantity: x}`: "no record has",
		`fifo.txt"`: "plain file", `long.txt"`: "more than 10000",
	} {
		wantRefusal(t, `file: {path: "`+dir+"/"+source+"}", params, says)
	}
}

func TestAParameterCannotLeaveTheFolder(t *testing.T) {
	source := `file: {path: "` + exports(t) + `/{ref}.txt", missing: empty}`
	for ref, says := range map[string]string{"../secret": "file's name", "a/b": "file's name", "..": "file's name", "": "file's name", "link": "escapes"} {
		wantRefusal(t, source, policy.Params{"ref": ref}, says)
	}
}

func TestAFileQueryNamesItsRecords(t *testing.T) {
	q, err := queryFor(t, `file: {path: "/exports/{qty}.csv", where: {ref: "{ref}"}}`, policy.Params{"ref": "A", "qty": 3.0})
	if err != nil || q.String() != `file "/exports/3.csv" where {"ref":"A"}` {
		t.Errorf("got %v, %v", q, err)
	}
}
