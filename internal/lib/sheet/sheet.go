// Package sheet reads CSV and workbooks as people keep them. It is pure. What could be
// read in two ways is refused, with the option that would settle it.
package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
)

// A file is read whole, so these bound its memory.
const (
	MaxSize  = 32 << 20  // bytes
	MaxRows  = 200_000   // below the header
	MaxCells = 2_000_000 // in the wanted columns
)

// Options say what to read. An empty string means that the file must show it.
type Options struct {
	// Columns must all be in the header, whatever their case, spaces, dashes and underscores.
	// If there are none, every named column of the first row that looks like a header is taken.
	Columns []string
	// Optional are columns to read too, if the header has them.
	Optional []string
	// Encoding is a name such as windows-1252. A byte order mark overrides it; the default is UTF-8.
	Encoding string
	// Decimal is "." or ",", or their names: point, comma.
	Decimal string
	// Delimiter is one character, or comma, semicolon or tab.
	Delimiter string
	// DateOrder is dmy, mdy or ymd.
	DateOrder string
	// DateSystem is 1900 or 1904: the year from which a number counts days. A workbook has its own.
	DateSystem int
	// Century is 1900 or 2000, and is added to a year of two digits.
	Century int
	// TimeZone is a name such as Europe/Berlin, for times that need a zone and have none.
	TimeZone string
	// Sheet names the one to read of a workbook.
	Sheet string
	// HiddenRows is skip or include.
	HiddenRows string
}

// A Row is one record.
type Row struct {
	// Line is where the row starts in the file, counted from 1.
	Line int
	// Cells are by the table's Columns, without the spaces around them.
	Cells map[string]string

	stored map[string]*stored // by column, for a workbook's cells that are not text
}

// A Table is the rows below the header, less the empty ones.
type Table struct {
	Columns []string
	Rows    []Row
	// Unused are the headings of the columns that were not read.
	Unused []string

	decimal             notation
	order               dateOrder
	dateSystem, century int
	zone                *time.Location
	seen                map[string]*evidence // by column, once it is needed
}

func newTable(o Options) (t *Table, err error) {
	t = &Table{dateSystem: o.DateSystem, century: o.Century, seen: map[string]*evidence{}}
	t.order = map[string]dateOrder{"dmy": dmy, "mdy": mdy, "ymd": ymd}[strings.ToLower(o.DateOrder)]
	if o.TimeZone != "" {
		t.zone, err = time.LoadLocation(o.TimeZone)
	}
	switch {
	case err != nil:
		return nil, invalid("%q is not a time zone", fault.Clip(o.TimeZone, 40)).Next("Give --time-zone a name such as Europe/Berlin or UTC.")
	case t.order == 0 && o.DateOrder != "":
		return nil, invalid("%q is not an order of day, month and year", fault.Clip(o.DateOrder, 20)).Next("Give --date-order dmy, mdy or ymd.")
	case !slices.Contains([]int{0, 1900, 1904}, o.DateSystem):
		return nil, invalid("%d is not a date system", o.DateSystem).Next("Give --date-system 1900 or 1904.")
	case !slices.Contains([]int{0, 1900, 2000}, o.Century):
		return nil, invalid("%d cannot be the century", o.Century).Next("Give --century 2000 or 1900.")
	case !slices.Contains([]string{"", "skip", "include"}, o.HiddenRows):
		return nil, invalid("%q is not what to do with hidden rows", fault.Clip(o.HiddenRows, 20)).Next("Give --hidden-rows skip or include.")
	}
	t.decimal, err = parseDecimal(o.Decimal)
	return t, err
}

// Read reads a whole CSV file. It stops at the first fault in its structure.
func Read(data []byte, o Options) (*Table, error) {
	t, err := newTable(o)
	if err != nil {
		return nil, err
	}
	text, err := Text(data, o.Encoding)
	if err != nil {
		return nil, err
	}
	text, delimiters, err := possibleDelimiters(text, o.Delimiter)
	if err != nil {
		return nil, err
	}
	h, err := findHeader(text, delimiters, o.Columns)
	if err != nil {
		return nil, err
	}
	positions, err := t.locate(h, o)
	if err != nil {
		return nil, err
	}
	if err := t.readRows(text, h, positions); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) readRows(text string, h header, positions []int) error {
	above := h.line - 1
	for range above { // titles need not be well-formed
		_, text, _ = strings.Cut(text, "\n")
	}
	reader := newReader(text, h.delimiter)
	for isHeader := true; ; isHeader = false {
		cells, err := reader.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return invalid("line %d has a quote that is not closed, or is in the middle of a cell", above+broken.StartLine).
				Next(`Put quotes around the whole cell and double those within it, as in "5"" nail".`)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if isHeader || extent(cells) == 0 {
			continue
		}
		line, _ := reader.FieldPos(0)
		row := Row{Line: above + line, Cells: make(map[string]string, len(positions))}
		if len(cells) != len(h.cells) {
			return invalid("line %d has %d cells, but the header on line %d has %d", row.Line, len(cells), h.line, len(h.cells)).
				Next("Give it a cell for each column, and put quotes around any that holds %q. If that is not the delimiter, name it with --delimiter.", h.delimiter)
		}
		for i, column := range t.Columns {
			row.Cells[column] = strings.TrimSpace(cells[positions[i]])
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
}

func (t *Table) add(row Row) error {
	if len(t.Rows) == MaxRows || (len(t.Rows)+1)*len(t.Columns) > MaxCells {
		return fault.New(fault.LimitReached, "line %d is past the limit of %d rows or %d cells", row.Line, MaxRows, MaxCells).Next("Split the file.")
	}
	t.Rows = append(t.Rows, row)
	return nil
}

// Column returns the one of Columns that name means, allowing for case, spaces, dashes and underscores.
func (t *Table) Column(name string) (string, bool) {
	if i := slices.IndexFunc(t.Columns, sameName(name)); i >= 0 {
		return t.Columns[i], true
	}
	return "", false
}

func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

// extent is the number of cells up to the last that holds anything.
func extent(cells []string) int {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidInput, format, args...)
}
