package sheet

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"interlock/internal/fault"
)

var order = Options{Columns: []string{"order_ref", "qty"}}

func utf16(text string, bom unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, bom).NewEncoder().String(text)
	return encoded
}

// show prints rows as "line:cell|cell".
func show(t *Table) string {
	var rows []string
	for _, row := range t.Rows {
		var cells []string
		for _, column := range t.Columns {
			cells = append(cells, row.Cells[column])
		}
		rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(cells, "|")))
	}
	return strings.Join(t.Columns, "|") + " " + strings.Join(rows, " ")
}

var readable = map[string]struct {
	file    string
	options Options
	want    string
}{
	"plain":                    {"order_ref,qty\nA,1\nB,2", order, "order_ref|qty 2:A|1 3:B|2"},
	"BOM and CRLF":             {"\ufeff\"order_ref\",qty\r\nÄ,1\r\n", order, "order_ref|qty 2:Ä|1"},
	"CR alone":                 {"order_ref,qty\rA,1\rB,2\r", order, "order_ref|qty 2:A|1 3:B|2"},
	"UTF-16 with tabs":         {utf16("order_ref\tx\tqty\r\nÖ\t\t1\r\n", unicode.UseBOM), order, "order_ref|qty 2:Ö|1"},
	"named encoding":           {"name\nM\xfcller \x80\n", Options{Encoding: "windows-1252"}, "name 2:Müller €"},
	"BOM beats the option":     {"\ufeffname\nMüller\n", Options{Encoding: "windows-1252"}, "name 2:Müller"},
	"semicolons":               {"order_ref;qty\nA, B;1,5\n", order, "order_ref|qty 2:A, B|1,5"},
	"sep line":                 {"sep=|\r\norder_ref|qty\r\nA|1\r\n", order, "order_ref|qty 3:A|1"},
	"titles and empty rows":    {"The \"March\" orders, all;\n;\n\norder_ref;qty\n;\nA;1\n\n ; ;;\nB;2\n", order, "order_ref|qty 6:A|1 9:B|2"},
	"header spelling":          {"Note,QTY ,Note, Order\u00a0Ref\nx,1,y, A\n", order, "order_ref|qty 2:A|1"},
	"quoted newline":           {"order_ref,qty\n\"A\r\n\"\"b\"\"\",1\nB,2\n", order, "order_ref|qty 2:A\n\"b\"|1 4:B|2"},
	"header alone":             {"order_ref,qty\n", order, "order_ref|qty "},
	"one wanted of several":    {"qty;x\n1,5;a\n", Options{Columns: []string{"qty"}}, "qty 2:1,5"},
	"any columns":              {"Orders;;\nBy;Anna;\nRef;Unit price;Note\nA;1,5;\nB;2,5;x\n", Options{}, "Ref|Unit price|Note 4:A|1,5| 5:B|2,5|x"},
	"any columns, bare title":  {"Orders, March\nref;name\nA;Smith, J\nB;Li\n", Options{}, "ref|name 3:A|Smith, J 4:B|Li"},
	"any columns, one unnamed": {",ref\n0,A\n", Options{}, "ref 2:A"},
	"named delimiter":          {"a;b,c\nx;y,z\n", Options{Delimiter: "semicolon"}, "a|b,c 2:x|y,z"},
}

func TestFilesThatRead(t *testing.T) {
	for name, c := range readable {
		if table, err := Read([]byte(c.file), c.options); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := show(table); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func wantFault(t *testing.T, name string, err error, parts ...string) {
	t.Helper()
	f := fault.From(err)
	if f == nil || f.Code == fault.Internal || f.Hint == "" {
		t.Errorf("%s: want a fault with a hint, got %v", name, err)
		return
	}
	for _, part := range parts {
		if !strings.Contains(f.Message+" "+f.Hint, part) {
			t.Errorf("%s: want %q in %q, %q", name, part, f.Message, f.Hint)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		file    string
		options Options
		says    []string
	}{
		"empty":             {"\ufeff\n \n", order, []string{"empty"}},
		"not UTF-8":         {"order_ref,qty\nM\xfcller,1\n", order, []string{"line 2", "--encoding windows-1252"}},
		"not UTF-8 but BOM": {"\ufefforder_ref,qty\nM\xfcller,1\n", order, []string{"line 2"}},
		"UTF-16, no BOM":    {utf16("order_ref,qty\n", unicode.IgnoreBOM), order, []string{"utf-16le"}},
		"workbook":          {"PK\x03\x04\x14\x00\x06\x00", order, []string{"workbook"}},
		"missing column":    {"Title\norder ref;amount\nA;1\n", order, []string{`lacks ["qty"]`, "line 2", "amount"}},
		"duplicate column":  {"order_ref,qty,Order Ref\nA,1,B\n", order, []string{"line 1", "columns 1 and 3"}},
		"long row":          {"Title\norder_ref,qty,note\nA,1,\nB,1,5,\n", order, []string{"line 4 has 4 cells"}},
		"short row":         {"order_ref,qty\n\"A\nB\",1\nC\n", order, []string{"line 4 has 1 cells"}},
		"open quote":        {"Title\norder_ref,qty\n\"A,1\nB,2\n", order, []string{"line 3", "quote"}},
		"stray quote":       {"order_ref,qty\n5\" nail,1\n", order, []string{"line 2", "quote"}},
		"two delimiters":    {"a;b,c\nx;y,z\n", Options{}, []string{"--delimiter"}},
		"no header":         {"A,1\nB,2\n", Options{}, []string{"looks like a header"}},
		"bad encoding":      {"a\n", Options{Encoding: "klingon"}, []string{"klingon"}},
		"bad delimiter":     {"a\n", Options{Delimiter: `"`}, []string{"--delimiter"}},
		"bad decimal":       {"a\n", Options{Decimal: "x"}, []string{"--decimal"}},
		"too large":         {strings.Repeat("a", MaxSize+1), order, []string{"32 MiB"}},
		"too many rows":     {strings.Repeat("a\n", MaxRows+2), Options{}, []string{"line 200002"}},
	} {
		_, err := Read([]byte(c.file), c.options)
		wantFault(t, name, err, c.says...)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		cell, others, decimal string
		want                  float64
		refusal               string
	}{
		{cell: "12", want: 12},
		{cell: "−1,5", want: -1.5},
		{cell: "0.125", want: 0.125},
		{cell: "1234,567", want: 1234.567},
		{cell: "1.234,5", want: 1234.5},
		{cell: "1,234,567", want: 1234567},
		{cell: "1\u00a0234,567", want: 1234.567},
		{cell: "1\u202f234", want: 1234},
		{cell: "1'234.50", want: 1234.5},
		{cell: "1.234", others: "2,5", want: 1234},
		{cell: "1.234", others: "2.5", want: 1.234},
		{cell: "1,234", others: "1,000,000", want: 1234},
		{cell: "1,234", decimal: ",", want: 1.234},
		{cell: "1,234", others: "2,5", decimal: "point", want: 1234},
		{cell: "1.234", others: "7\n2.500", refusal: "--decimal"},
		{cell: "1,234", refusal: "ambiguous"},
		{cell: "1,234", others: "2,5\n2.5", refusal: "ambiguous"},
		{cell: "1.5", decimal: "comma", refusal: "decimal mark"},
		{cell: "", refusal: "not a number"},
		{cell: "1,23,4", refusal: "not a number"},
		{cell: "12 34", refusal: "not a number"},
		{cell: "1.2E+15", refusal: "exponent"},
		{cell: "NaN", refusal: "not a number"},
		{cell: "9007199254740993", refusal: "too large"},
	} {
		// The other column's decimal comma settles nothing.
		file := "other;n\n0,5;" + strings.ReplaceAll(c.cell+"\n"+c.others, "\n", "\n0,5;")
		table, err := Read([]byte(file), Options{Columns: []string{"n", "other"}, Decimal: c.decimal})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := table.Number("n", c.cell); c.refusal != "" {
			wantFault(t, c.cell, err, c.refusal)
		} else if err != nil || got != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add([]byte(c.file), strings.Join(c.options.Columns, " "))
	}
	f.Fuzz(func(t *testing.T, data []byte, columns string) {
		table, err := Read(data, Options{Columns: strings.Fields(columns)})
		if err != nil {
			wantFault(t, "refusal", err)
			return
		}
		previous := 1
		for _, row := range table.Rows {
			if row.Line <= previous {
				t.Errorf("line %d follows line %d", row.Line, previous)
			}
			previous = row.Line
			for _, column := range table.Columns {
				cell, present := row.Cells[column]
				if n, _ := table.Number(column, cell); !present || math.IsNaN(n) || math.IsInf(n, 0) {
					t.Errorf("line %d, column %q: %q reads as %v", row.Line, column, cell, n)
				}
			}
		}
	})
}
