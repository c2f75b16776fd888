package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pdf returns a page that shows text. Padding makes the file larger, and trailer is added to its last dictionary.
func pdf(text string, padding int, trailer string) string {
	stream := fmt.Sprintf("BT /F1 18 Tf 40 100 Td (%s) Tj ET%s", text, strings.Repeat(" ", padding))
	file, index := "%PDF-1.4\n", ""
	for i, object := range []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(stream), stream),
	} {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 5\n0000000000 65535 f \n%strailer\n<</Size 5/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", file, index, trailer, len(file))
}

func workbook(t *testing.T) string {
	book := excelize.NewFile()
	must(book.NewSheet("Notes"))
	for _, err := range []error{
		book.SetSheetRow("Sheet1", "A1", &[]any{"Part", "Count", "Due"}), book.SetSheetRow("Sheet1", "A3", &[]any{"Hinge", nil, 47935}),
		book.SetCellStyle("Sheet1", "C3", "C3", must(book.NewStyle(&excelize.Style{NumFmt: 14}))),
		book.SetCellStr("Notes", "A1", "unseen"), book.SetSheetVisible("Notes", false),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return must(book.WriteToBuffer()).String()
}

// repacked returns an archive with each part as edit leaves it, and an empty part for each of more.
func repacked(t *testing.T, archive string, edit func(name, content string) string, more ...*zip.FileHeader) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range must(zip.NewReader(strings.NewReader(archive), int64(len(archive)))).File {
		must(io.WriteString(must(w.Create(part.Name)), edit(part.Name, string(must(io.ReadAll(must(part.Open())))))))
	}
	for _, header := range more {
		must(w.CreateRaw(header))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFilesAreRead(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"csv":          {"\ufeffpart;count\nHinge;48\n", "part;count\nHinge;48\n"},
		"utf-16":       {"\xff\xfea\x00\xe4\x00", "aä"},
		"windows-1252": {"\x80 5", "(not UTF-8, so read as Windows-1252: letters beyond ASCII may be wrong)\n€ 5"},
		"empty":        {"", ""},
		"workbook":     {workbook(t), "sheet \"Sheet1\"\nrow 1: Part | Count | Due\nrow 3: Hinge |  | 2031-03-28\n(a hidden sheet is left out)\n"},
		"small pdf":    {pdf("Total due 4711", 0, ""), "page 1 of 1\nTotal due 4711\n"},
		"late pdf":     {"Notice: undefined index\n" + pdf("Total due 4711", 0, ""), "page 1 of 1\nTotal due 4711\n"},
		"old mac":      {"a,b\rc,d\r", "a,b\nc,d\n"},
		"large pdf":    {pdf("Total due 4711", smallPDF, ""), "page 1 of 1\nTotal due 4711\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := Read(t.Context(), []byte(c.file), false); err != nil || got != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestAFileIsReadUnsealed(t *testing.T) {
	if got, err := Read(t.Context(), []byte("a,b"), true); err != nil || got != "a,b" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	book, same := workbook(t), func(_, content string) string { return content }
	halfASheet := func(name, content string) string {
		if strings.HasSuffix(name, "sheet1.xml") {
			content, _, _ = strings.Cut(content, `<row r="3"`)
		}
		return content
	}
	lock := fmt.Sprintf("/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%[1]s)/U(%[1]s)>>", strings.Repeat("x", 32))
	for name, c := range map[string]struct{ file, cause string }{
		"picture":         {"\x89PNG\r\n\x1a\n\x00\x00", "not text"},
		"long text":       {strings.Repeat("a", maxText+1), "more than 8 MiB of text"},
		"half a workbook": {book[:len(book)/2], "damaged workbook"},
		"half a sheet":    {repacked(t, book, halfASheet), "damaged workbook"},
		"zip bomb":        {repacked(t, book, same, &zip.FileHeader{Name: "xl/big.xml", UncompressedSize64: 1 << 31}), "unpacks to more than"},
		"locked workbook": {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "encrypted Office file"},
		"damaged pdf":     {"%PDF-1.4\nnothing", "damaged PDF"},
		"locked pdf":      {pdf("Total", 0, lock), "encrypted PDF"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := Read(t.Context(), []byte(c.file), false); !fault.Is(err, fault.NotActionable) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %.80q, %v; want a refusal that says %q", got, err, c.cause)
			}
		})
	}
}

func TestPagesHaveEveryLineOnce(t *testing.T) {
	var whole, read strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&whole, "P-%d,Hinge\n", i)
	}
	for q := (surface.Query{}); ; {
		view := must(View(whole.String(), q, strings.Clone))
		if len(view.Text()) > surface.Budget {
			t.Fatalf("a page has %d bytes", len(view.Text()))
		}
		if q.Cursor = view.Cursor; q.Cursor == "" {
			read.WriteString(view.Text() + "\n")
			break
		}
		view.Lines = view.Lines[:len(view.Lines)-1]
		read.WriteString(view.Text() + "\n")
	}
	if read.String() != whole.String() {
		t.Errorf("the pages have %d bytes of %d", read.Len(), whole.Len())
	}
	if _, err := View("a", surface.Query{Cursor: "line-7"}, strings.Clone); !fault.Is(err, fault.InvalidAction) {
		t.Errorf("a cursor past the end gave %v", err)
	}
}

func TestFindSeesOnlyMaskedLines(t *testing.T) {
	for find, want := range map[string]string{"PIN": "pin ***", "471": "(nothing matches)"} {
		if got := must(View("name Birch\npin 4711", surface.Query{Find: find}, strings.NewReplacer("4711", "***").Replace)).Text(); got != want {
			t.Errorf("find %q gave %q, want %q", find, got, want)
		}
	}
}
