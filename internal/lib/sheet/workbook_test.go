package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// A book is a workbook written out as XML, so that it can be what no library would write.
type book struct {
	sheets     []string // what each worksheet holds; one that starts with "hidden" is so
	properties string
	format     string // of style 1: a code, or a built-in one's number
}

func (b book) bytes(t *testing.T) []byte {
	t.Helper()
	const (
		main = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		rel  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	)
	id, custom := "164", `<numFmts><numFmt numFmtId="164" formatCode="`+html.EscapeString(b.format)+`"/></numFmts>`
	if builtIn, is := strings.CutPrefix(b.format, "id "); is {
		id, custom = builtIn, ""
	}
	parts := map[string]string{
		"_rels/.rels":          `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="` + rel + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/styles.xml":        `<styleSheet` + main + `>` + custom + `<cellXfs><xf numFmtId="0"/><xf numFmtId="` + id + `"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst` + main + `><si><r><t>00</t></r><r><t>7</t></r></si></sst>`,
	}
	var tabs, links string
	for i, content := range b.sheets {
		state := "visible"
		if rest, is := strings.CutPrefix(content, "hidden"); is {
			state, content = "hidden", rest
		}
		tabs += fmt.Sprintf(`<sheet name="S%d" sheetId="%[1]d" r:id="r%[1]d" state="%s"/>`, i+1, state)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i+1, rel)
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = `<worksheet` + main + `>` + content + `</worksheet>`
	}
	parts["xl/workbook.xml"] = `<workbook` + main + ` xmlns:r="` + rel + `">` + b.properties + `<sheets>` + tabs + `</sheets></workbook>`
	parts["xl/_rels/workbook.xml.rels"] = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + links + `</Relationships>`
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func inline(text string) string { return `<c t="inlineStr"><is><t>` + text + `</t></is></c>` }

// grid makes rows of text from lines such as "a,b". One that starts with "~" is hidden.
func grid(lines ...string) string {
	text := "<sheetData>"
	for i, line := range lines {
		line, hidden := strings.CutPrefix(line, "~")
		text += fmt.Sprintf(`<row r="%d" hidden="%t">`, i+1, hidden)
		for cell := range strings.SplitSeq(line, ",") {
			text += inline(cell)
		}
		text += "</row>"
	}
	return text + "</sheetData>"
}

func merged(ref string) string { return `<mergeCells><mergeCell ref="` + ref + `"/></mergeCells>` }

func TestValuesInWorkbooks(t *testing.T) {
	number := func(v string) string { return `<c s="1"><v>` + v + `</v></c>` }
	for _, c := range []struct{ cell, format, properties, as, want string }{
		{cell: `<c t="s"><v>0</v></c>`, as: "text", want: "007"},
		{cell: number("7"), format: "00000", as: "text", want: "00007"},
		{cell: number("7"), format: `"PO-"000`, as: "text", want: "PO-007"},
		{cell: number("7.5"), format: "000", as: "text", want: "7.5"},
		{cell: number("1234.5"), format: "#,##0.00", as: "text", want: "1234.5"},
		{cell: number("1.23456789012345E+14"), format: "id 0", as: "text", want: "123456789012345"},
		{cell: number("1234567890123450"), format: "id 0", as: "text", want: "!15 digits"},
		{cell: number("0.30000000000000004"), format: "id 0", as: "number", want: "0.3"},
		{cell: number("1.234"), format: `[Red][$€-407]#,##0.00 "each day"`, as: "number", want: "1.234"},
		{cell: inline("1.234"), as: "number", want: "!--decimal"},
		{cell: number("0.15"), format: "id 9", as: "number", want: "!percentage"},
		{cell: `<c s="9"><v>1</v></c>`, as: "number", want: "!format that is missing"},
		{cell: `<c t="b"><v>1</v></c>`, as: "text", want: "TRUE"},

		{cell: number("47935"), format: "id 14", as: "date", want: "2031-03-28"},
		{cell: number("47935"), format: "id 14", as: "text", want: "2031-03-28"},
		{cell: number("47935"), format: "id 14", as: "date-time-local", want: "2031-03-28T00:00"},
		{cell: number("47935"), format: "id 14", as: "number", want: "!is a date"},
		{cell: number("47935"), format: "id 0", as: "date", want: "2031-03-28"},
		{cell: number("46473"), format: "dd/mm/yy", properties: `<workbookPr date1904="1"/>`, as: "date", want: "2031-03-28"},
		{cell: number("47935.6875"), format: "id 22", as: "date-time-local", want: "2031-03-28T16:30"},
		{cell: number("47935.6875"), format: "id 14", as: "date", want: "!would be lost"},
		{cell: number("60"), format: "id 14", as: "date", want: "!agree on"},
		{cell: number("0.35416666666666669"), format: "h:mm AM/PM", as: "time", want: "08:30"},
		{cell: number("1.5"), format: "[h]:mm", as: "time", want: "!not a time"},
		{cell: inline("28/04/2031") + "</row><row>" + number("47911"), format: "id 14", as: "date", want: "!exchanged day and month"},

		{cell: `<c><f>2*3</f><v>6</v></c>`, as: "number", want: "6"},
		{cell: `<c t="str"><f>""</f><v></v></c>` + inline("x"), as: "text", want: ""},
		{cell: `<c><f>2*3</f><v/></c>`, as: "text", want: "!never calculated"},
		{cell: `<c t="str"><f>2*3</f></c>`, as: "text", want: "!never calculated"},
		{cell: `<c><f>2*3</f><v>0</v></c>`, properties: `<calcPr fullCalcOnLoad="1"/>`, as: "number", want: "!never calculated"},
		{cell: `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, as: "text", want: "!#DIV/0!"},
	} {
		b := book{[]string{"<sheetData><row>" + inline("v") + "</row><row>" + c.cell + "</row></sheetData>"}, c.properties, c.format}
		if table, err := ReadWorkbook(b.bytes(t), Options{Columns: []string{"v"}}); err != nil || len(table.Rows) == 0 {
			t.Errorf("%s: %v", c.cell, err)
		} else {
			wantValue(t, c.cell+" "+c.format, table, c.as, c.want)
		}
	}
}

func TestLayoutsOfWorkbooks(t *testing.T) {
	one, two := grid("a,b", "1,2"), grid("a,b", "3,4")
	for name, c := range map[string]struct {
		sheets  []string
		options Options
		want    string
	}{
		"titles and empty rows": {sheets: []string{grid("Orders", "", "B,x,A", "2,,1", ",", "4,y") + merged("A1:C1")}, want: "a|b 4:1|2 6:|4"},
		"notes come first":      {sheets: []string{grid("Read me"), one}, want: "a|b 2:1|2"},
		"a hidden twin":         {sheets: []string{"hidden" + one, two}, want: "a|b 2:3|4"},
		"a hidden one, named":   {sheets: []string{"hidden" + one, two}, options: Options{Sheet: "s1"}, want: "a|b 2:1|2"},
		"only a hidden one":     {sheets: []string{"hidden" + one, grid("x")}, want: "!S1 (hidden)"},
		"twins":                 {sheets: []string{one, two}, want: "!--sheet"},
		"no such sheet":         {sheets: []string{one}, options: Options{Sheet: "x"}, want: `!one of ["S1"]`},
		"a hidden row":          {sheets: []string{grid("a,b", "~1,2", "3,4")}, want: "!--hidden-rows"},
		"skipped":               {sheets: []string{grid("a,b", "~1,2", "3,4")}, options: Options{HiddenRows: "skip"}, want: "a|b 3:3|4"},
		"included":              {sheets: []string{grid("a,b", "~1,2")}, options: Options{HiddenRows: "include"}, want: "a|b 2:1|2"},
		"a merged heading":      {sheets: []string{grid("a,b,", "1,2,3") + merged("B1:C1")}, want: "!B1:C1"},
		"another date system":   {sheets: []string{one}, options: Options{DateSystem: 1904}, want: "!from 1900"},
		"cut short":             {sheets: []string{strings.TrimSuffix(one, "</row></sheetData>")}, want: "!damaged"},
		"rows out of order":     {sheets: []string{strings.Replace(one, `r="2"`, `r="1"`, 1)}, want: "!damaged"},
		"a lost string":         {sheets: []string{strings.Replace(one, inline("2"), `<c t="s"><v>5</v></c>`, 1)}, want: "!missing"},
		"a zip bomb":            {sheets: []string{one + strings.Repeat(" ", 2*smallPart)}, want: "!unpacks to more"},
	} {
		c.options.Columns = []string{"a", "b"}
		table, err := ReadWorkbook(book{sheets: c.sheets}.bytes(t), c.options)
		if part, refused := strings.CutPrefix(c.want, "!"); refused {
			wantFault(t, name, err, part)
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := show(table); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAMergedCellIsNotReadAsEmpty(t *testing.T) {
	table, err := ReadWorkbook(book{sheets: []string{grid("a,v", "1,x", "2,") + merged("B2:B1048576")}}.bytes(t), Options{Columns: []string{"a", "v"}})
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, "its first cell", table, "text", "x")
	_, err = table.Rows[1].Text("v")
	wantFault(t, "the one below", err, "B2:B1048576", "Unmerge")
}

func TestFilesThatAreNoWorkbooks(t *testing.T) {
	var locked bytes.Buffer
	if err := excelize.NewFile().Write(&locked, excelize.Options{Password: "secret"}); err != nil {
		t.Fatal(err)
	}
	wide := "<sheetData>"
	for row := range 2 * maxSpan / excelize.MaxColumns {
		wide += fmt.Sprintf(`<row><c r="XFD%d"><v>1</v></c></row>`, row+1)
	}
	whole := book{sheets: []string{grid("a")}}.bytes(t)
	for says, data := range map[string][]byte{
		"encrypted": locked.Bytes(),
		"--csv":     []byte("a,b\n"),
		"damaged":   whole[:len(whole)/2],
		"no sheets": book{}.bytes(t),
		"32 MiB":    make([]byte, MaxSize+1),
		"too wide":  book{sheets: []string{wide + "</sheetData>"}}.bytes(t),
	} {
		_, err := ReadWorkbook(data, order)
		wantFault(t, says, err, says)
	}
}
