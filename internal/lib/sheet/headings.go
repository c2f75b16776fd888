package sheet

import (
	"slices"
	"strings"
)

// An Outline is what a person chooses among, to say how a file is to be read.
type Outline struct {
	Headings []string
	// Sheets are a workbook's.
	Sheets []string
}

// Survey returns the headings of the row that has most of o.Columns or, if none has any, of the one that looks like a header.
// It is a guess, and only for offering choices: reading a file never uses it.
func Survey(data []byte, isWorkbook bool, o Options) (outline Outline, err error) {
	var samples [][]record
	if isWorkbook {
		err = withWorkbook(data, func(book *workbook) error {
			for _, tab := range book.tabs {
				if outline.Sheets = append(outline.Sheets, tab.name); o.Sheet == "" && tab.hidden || o.Sheet != "" && !strings.EqualFold(o.Sheet, tab.name) {
					continue
				}
				s, err := book.read(tab)
				if err != nil {
					return err
				}
				samples = append(samples, s.sample())
			}
			return nil
		})
	} else {
		samples, err = samplesOf(data, o)
	}
	best := -1
	for _, records := range samples {
		likely := headerIn(records, nil)
		for i, r := range records {
			matches := len(o.Columns) - len(r.lacks(o.Columns))
			if score := matches<<20 + len(r.headings()); score > best && (matches > 0 || i == likely) {
				best, outline.Headings = score, r.headings()
			}
		}
	}
	return outline, err
}

func samplesOf(data []byte, o Options) (samples [][]record, err error) {
	text, err := Text(data, o.Encoding)
	if err != nil {
		return nil, err
	}
	text, delimiters, err := possibleDelimiters(text, o.Delimiter)
	for _, delimiter := range delimiters {
		samples = append(samples, sample(text, delimiter))
	}
	return samples, err
}

// headings returns the cells that hold anything.
func (r record) headings() []string {
	all := make([]string, len(r.cells))
	for i, cell := range r.cells {
		all[i] = strings.TrimSpace(cell)
	}
	return slices.DeleteFunc(all, func(cell string) bool { return cell == "" })
}
