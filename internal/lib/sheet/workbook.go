package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"interlock/internal/fault"
)

const (
	// maxUnpacked bounds a workbook's parts, and also the text of its cells, which can repeat one shared string.
	maxUnpacked = 128 << 20
	// Real workbooks unpack to about ten times their size. Below smallPart, the ratio is of no matter.
	maxRatio  = 100
	smallPart = 4 << 20
)

// ReadWorkbook reads the sheet of an .xlsx file that has the wanted columns. A row's Line is its number.
func ReadWorkbook(data []byte, o Options) (t *Table, err error) {
	if t, err = newTable(o); err != nil {
		return nil, err
	}
	err = withWorkbook(data, func(book *workbook) error {
		if t.dateSystem != 0 && t.dateSystem != book.dateSystem {
			return invalid("the workbook counts its dates from %d", book.dateSystem).Next("Leave out --date-system.")
		}
		t.dateSystem = book.dateSystem
		found, h, err := book.choose(o)
		if err != nil {
			return err
		}
		return t.readSheet(found, h, o)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

func withWorkbook(data []byte, use func(*workbook) error) (err error) {
	if err := checkArchive(data); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the indexes in a file
			err = damaged(cause)
		}
	}()
	// With equal limits, nothing is unpacked to a temporary file.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = file.Close() }()
	book, err := newWorkbook(file)
	if err != nil {
		return err
	}
	return use(book)
}

func damaged(cause any) error {
	return invalid("the workbook is damaged: %s", fault.Clip(fmt.Sprint(cause), 200)).Next("Open it in a spreadsheet program, and save it again as .xlsx.")
}

func tooLarge(what string) error {
	return fault.New(fault.LimitReached, "the workbook %s", what).Next("Copy the rows that you need into a new workbook, or split it.")
}

// checkArchive unpacks nothing. It can trust the declared sizes, since archive/zip fails a part that outgrows its own.
func checkArchive(data []byte) error {
	switch {
	case len(data) > MaxSize:
		return tooLarge(fmt.Sprintf("is larger than %d MiB", MaxSize>>20))
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return invalid("the workbook is encrypted, or in the old .xls format").Next("Save it as .xlsx, with no password.")
	case !bytes.HasPrefix(data, []byte("PK")):
		return invalid("the file is not an .xlsx workbook").Next("Save it as one. If it is CSV, give it with --csv.")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	room := uint64(min(maxUnpacked, max(smallPart, maxRatio*len(data))))
	for _, part := range archive.File {
		switch {
		case part.Flags&1 != 0:
			return invalid("the workbook is encrypted").Next("Save it as .xlsx, with no password.")
		case part.UncompressedSize64 > room:
			return tooLarge(fmt.Sprintf("unpacks to more than %d MiB, or %d times its size", maxUnpacked>>20, maxRatio))
		}
		room -= part.UncompressedSize64
	}
	return nil
}

// choose returns the named sheet, or else the only visible one that has the header.
func (b *workbook) choose(o Options) (chosen *worksheet, h header, err error) {
	var names []string
	var seen []record
	tried := false
	for _, tab := range b.tabs {
		if names = append(names, tab.name); tab.hidden {
			names[len(names)-1] += " (hidden)"
		}
		if o.Sheet == "" && tab.hidden || o.Sheet != "" && !strings.EqualFold(o.Sheet, tab.name) {
			continue
		}
		s, err := b.read(tab)
		if err != nil {
			return nil, h, err
		}
		records := s.sample()
		seen, tried = append(seen, records...), true
		i := headerIn(records, o.Columns)
		if i < 0 {
			continue
		}
		if chosen != nil {
			return nil, h, invalid("the sheets %q and %q both have the columns", chosen.name, s.name).Next("Name one with --sheet.")
		}
		chosen, h = s, header{record: records[i]}
	}
	list := fault.Clip(fmt.Sprintf("%q", names), 300)
	switch {
	case chosen != nil:
		return chosen, h, nil
	case !tried && o.Sheet != "":
		return nil, h, invalid("the workbook has no sheet %q", fault.Clip(o.Sheet, 40)).Next("Give --sheet one of %s.", list)
	case len(names) > 1:
		f := fault.From(noHeader(seen, o.Columns))
		return nil, h, f.Next("%s The sheets are %s; a hidden one is read only if --sheet names it.", f.Hint, list)
	}
	return nil, h, noHeader(seen, o.Columns)
}

func (t *Table) readSheet(s *worksheet, h header, o Options) error {
	positions, err := t.locate(h, o)
	if err != nil {
		return err
	}
	if err := s.markMerged(h.line, positions); err != nil {
		return err
	}
	for _, r := range s.rows {
		switch {
		case r.number <= h.line, r.hidden && o.HiddenRows == "skip":
			continue
		case r.hidden && o.HiddenRows == "":
			return invalid("row %d of the sheet %q is hidden, or filtered out", r.number, s.name).Next("Say what to do with such rows: --hidden-rows skip or --hidden-rows include.")
		}
		row := Row{Line: r.number, Cells: make(map[string]string, len(positions))}
		for i, column := range t.Columns {
			c := r.cells[positions[i]]
			if row.Cells[column] = c.text; c.stored != nil {
				if row.stored == nil {
					row.stored = map[string]*stored{}
				}
				row.stored[column] = c.stored
			}
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *worksheet) sample() (records []record) {
	for _, r := range s.rows[:min(sampled, len(s.rows))] {
		cells := make([]string, r.width)
		for i, c := range r.cells {
			cells[i] = c.text
		}
		records = append(records, record{r.number, cells})
	}
	return records
}

// markMerged refuses the cells that a merge covers. Its value may be meant for each of them, or once for all.
func (s *worksheet) markMerged(headerRow int, positions []int) error {
	marked := 0
	for _, m := range s.merges {
		for _, column := range positions {
			if column < m.left || column > m.right {
				continue
			}
			if m.top == headerRow && m.left < m.right {
				return invalid("the heading in %s is merged over several columns", m.name).Next("Unmerge it, and give each column its own.")
			}
			covered := &stored{problem: "is part of the merged cells " + m.name, mend: "Unmerge them, and give each cell its own value."}
			first, _ := slices.BinarySearchFunc(s.rows, m.top, func(r sheetRow, number int) int { return r.number - number })
			for _, r := range s.rows[first:] {
				if r.number > m.bottom {
					break
				}
				if marked++; marked > MaxCells {
					return tooLarge("has too many merged cells")
				}
				if r.number != m.top || column != m.left {
					r.cells[column] = cell{stored: covered}
				}
			}
		}
	}
	return nil
}
