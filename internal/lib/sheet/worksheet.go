package sheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxSpan bounds the cells, empty ones too, up to the last of each row.
const maxSpan = 10 * MaxCells

type workbook struct {
	file       *excelize.File
	tabs       []tab
	dateSystem int
	// uncalculated is set by programs that write formulas but cannot work them out.
	uncalculated bool
	formats      map[int]numberFormat // by style
	cells, span  int                  // read so far, of all sheets
	text         int                  // bytes of shared strings used so far
}

type tab struct {
	name, part string
	hidden     bool
}

type worksheet struct {
	name   string
	rows   []sheetRow // less the empty ones
	merges []merge
}

type sheetRow struct {
	number, width int
	hidden        bool
	cells         map[int]cell // by column, from 0
}

// A merge has rows from 1 and columns from 0.
type merge struct {
	name                     string
	top, bottom, left, right int
}

type xmlRow struct {
	Number int       `xml:"r,attr"`
	Hidden bool      `xml:"hidden,attr"`
	Cells  []xmlCell `xml:"c"`
}

type xmlCell struct {
	Name    string    `xml:"r,attr"`
	Style   int       `xml:"s,attr"`
	Type    string    `xml:"t,attr"`
	Value   *string   `xml:"v"`
	Formula *struct{} `xml:"f"`
	Inline  *struct{} `xml:"is"`

	column int
}

func newWorkbook(file *excelize.File) (*workbook, error) {
	if len(file.GetSheetList()) == 0 {
		return nil, invalid("the file has no sheets, so it is damaged or is not an .xlsx workbook").Next("Save it as .xlsx.")
	}
	b := &workbook{file: file, dateSystem: 1900, formats: map[int]numberFormat{}}
	if properties := file.WorkBook.WorkbookPr; properties != nil && properties.Date1904 {
		b.dateSystem = 1904
	}
	if calc := file.WorkBook.CalcPr; calc != nil && calc.FullCalcOnLoad != nil {
		b.uncalculated = *calc.FullCalcOnLoad
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	if err := xml.Unmarshal(b.part("xl/_rels/workbook.xml.rels"), &links); err != nil {
		return nil, damaged(fmt.Errorf("its list of sheets: %w", err))
	}
	parts := map[string]string{}
	for _, link := range links.Relationship {
		if parts[link.ID] = path.Join("xl", link.Target); path.IsAbs(link.Target) {
			parts[link.ID] = link.Target[1:]
		}
	}
	for _, s := range file.WorkBook.Sheets.Sheet {
		b.tabs = append(b.tabs, tab{name: s.Name, part: parts[s.ID], hidden: s.State != "" && s.State != "visible"})
	}
	return b, nil
}

func (b *workbook) part(name string) []byte {
	value, _ := b.file.Pkg.Load(name)
	data, _ := value.([]byte)
	return data
}

// read takes the cells' text from the library, and their kinds from scan.
func (b *workbook) read(t tab) (*worksheet, error) {
	s := &worksheet{name: t.name}
	rows, err := b.scan(b.part(t.part), s)
	if err != nil || len(rows) == 0 {
		return s, err
	}
	if err := b.checkSharedStrings(t.name, rows); err != nil {
		return nil, err
	}
	plain, err := b.file.Rows(t.name)
	formatted, formattedErr := b.file.Rows(t.name)
	if err = cmp.Or(err, formattedErr); err != nil {
		return nil, damaged(err)
	}
	for number := 1; len(rows) > 0; number++ {
		if !plain.Next() || !formatted.Next() {
			return nil, damaged(fmt.Sprintf("row %d cannot be read", number))
		}
		raw, err := plain.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := formatted.Columns()
		if err = cmp.Or(err, shownErr); err != nil {
			return nil, damaged(err)
		}
		if rows[0].Number != number {
			continue
		}
		row := sheetRow{number: number, hidden: rows[0].Hidden, cells: map[int]cell{}}
		for _, x := range rows[0].Cells {
			if c := b.cellOf(x, textAt(raw, x.column), textAt(shown, x.column)); c != (cell{}) {
				row.cells[x.column], row.width = c, x.column+1
			}
		}
		if rows = rows[1:]; row.width > 0 {
			s.rows = append(s.rows, row)
		}
	}
	return s, nil
}

func textAt(cells []string, i int) string {
	if i >= len(cells) {
		return ""
	}
	return strings.TrimSpace(lineEnds.Replace(cells[i]))
}

// scan returns the rows that hold anything, and notes the merges. The library's row reader cannot do this: it
// tells no cell's kind, and takes broken XML for the end of the sheet. Its other reader has no bound on memory.
func (b *workbook) scan(part []byte, s *worksheet) (rows []xmlRow, err error) {
	if len(part) == 0 {
		return nil, damaged(fmt.Sprintf("the sheet %q is missing", s.name))
	}
	decoder := xml.NewDecoder(bytes.NewReader(part))
	for previous := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, damaged(err)
		}
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "row":
			var row xmlRow
			if err := decoder.DecodeElement(&row, &start); err != nil {
				return nil, damaged(err)
			}
			if row.Number = cmp.Or(row.Number, previous+1); row.Number <= previous || row.Number > excelize.TotalRows {
				return nil, damaged(fmt.Sprintf("row %d follows row %d", row.Number, previous))
			}
			if err := b.place(&row); err != nil {
				return nil, err
			}
			if previous = row.Number; len(row.Cells) > 0 {
				rows = append(rows, row)
			}
		case "mergeCell":
			m, err := mergeOf(decoder, start)
			if err != nil {
				return nil, damaged(err)
			}
			s.merges = append(s.merges, m)
		}
	}
}

// place gives each cell its column, drops the empty ones, and counts the rest against the limits.
func (b *workbook) place(row *xmlRow) (err error) {
	var filled []xmlCell
	previous, width := 0, 0
	for _, c := range row.Cells {
		column, number := previous+1, row.Number
		if c.Name != "" {
			column, number, err = excelize.CellNameToCoordinates(c.Name)
		}
		if err != nil || column <= previous || column > excelize.MaxColumns || number != row.Number {
			return damaged(fmt.Sprintf("the cell %q is out of place in row %d", c.Name, row.Number))
		}
		if previous, c.column = column, column-1; c.Value != nil || c.Formula != nil || c.Inline != nil {
			filled, width = append(filled, c), column
		}
	}
	row.Cells, b.cells, b.span = filled, b.cells+len(filled), b.span+width
	if b.cells > MaxCells || b.span > maxSpan {
		return tooLarge(fmt.Sprintf("has more than %d cells, or is too wide", MaxCells))
	}
	return nil
}

func mergeOf(decoder *xml.Decoder, start xml.StartElement) (merge, error) {
	var element struct {
		Ref string `xml:"ref,attr"`
	}
	if err := decoder.DecodeElement(&element, &start); err != nil {
		return merge{}, err
	}
	from, to, _ := strings.Cut(element.Ref, ":")
	left, top, err := excelize.CellNameToCoordinates(from)
	right, bottom, endErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	return merge{element.Ref, top, bottom, left - 1, right - 1}, cmp.Or(err, endErr)
}

// checkSharedStrings refuses a cell whose text is lost, which the library would read as empty.
func (b *workbook) checkSharedStrings(name string, rows []xmlRow) error {
	reader, err := b.file.Rows(name)
	if err == nil {
		_, err = reader.Columns() // before the first row, this only loads the strings
	}
	if err != nil {
		return damaged(err)
	}
	shared := b.file.SharedStrings.SI
	for _, row := range rows {
		for _, c := range row.Cells {
			if c.Type != "s" || c.Value == nil || *c.Value == "" {
				continue
			}
			i, err := strconv.Atoi(strings.TrimSpace(*c.Value))
			if err != nil || i < 0 || i >= len(shared) {
				return damaged(fmt.Sprintf("the text of a cell in row %d is missing", row.Number))
			}
			if b.text += len(shared[i].String()); b.text > maxUnpacked {
				return tooLarge(fmt.Sprintf("has more than %d MiB of text", maxUnpacked>>20))
			}
		}
	}
	return nil
}
