// Package sheet reads CSV as spreadsheets save it. It is pure. What could be
// read in two ways is refused, with the option that would settle it.
package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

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
	// Encoding is a name such as windows-1252. A byte order mark overrides it; the default is UTF-8.
	Encoding string
	// Decimal is "." or ",", or their names: point, comma.
	Decimal string
	// Delimiter is one character, or comma, semicolon or tab.
	Delimiter string
}

// A Row is one record.
type Row struct {
	// Line is where the row starts in the file, counted from 1.
	Line int
	// Cells are by the table's Columns, without the spaces around them.
	Cells map[string]string
}

// A Table is the rows below the header, less the empty ones.
type Table struct {
	Columns []string
	Rows    []Row

	decimal notation            // from the options
	seen    map[string]notation // by column: the notations that some cell can only be in
}

// Read reads a whole file. It stops at the first fault in its structure.
func Read(data []byte, o Options) (*Table, error) {
	decimal, err := parseDecimal(o.Decimal)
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
	t := &Table{decimal: decimal, seen: map[string]notation{}}
	var positions []int
	if t.Columns, positions, err = h.locate(o.Columns); err != nil {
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
		if len(t.Rows) == MaxRows || (len(t.Rows)+1)*len(positions) > MaxCells {
			return fault.New(fault.LimitReached, "line %d is past the limit of %d rows or %d cells", row.Line, MaxRows, MaxCells).Next("Split the file.")
		}
		for i, column := range t.Columns {
			row.Cells[column] = strings.TrimSpace(cells[positions[i]])
			t.seen[column] |= onlyNotation(row.Cells[column])
		}
		t.Rows = append(t.Rows, row)
	}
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
