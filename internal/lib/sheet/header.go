package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"interlock/internal/fault"
)

// sampled is how many rows are searched for the header.
const sampled = 50

type record struct {
	line  int
	cells []string
}

type header struct {
	record
	delimiter rune
	support   int // how many sampled rows, itself included, the delimiter splits into as many cells
}

func sample(text string, delimiter rune) (records []record) {
	reader := newReader(text, delimiter)
	reader.LazyQuotes = true
	for len(records) < sampled {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		if line, _ := reader.FieldPos(0); extent(cells) > 0 {
			records = append(records, record{line, cells})
		}
	}
	return records
}

// findHeader takes the delimiter that gives a header and the most rows like it.
func findHeader(text string, delimiters []rune, wanted []string) (header, error) {
	var found []header
	var all []record
	for _, delimiter := range delimiters {
		records := sample(text, delimiter)
		all = append(all, records...)
		if i := headerIn(records, wanted); i >= 0 {
			found = append(found, header{records[i], delimiter, support(records[i:])})
		}
	}
	slices.SortStableFunc(found, func(a, b header) int { return b.support - a.support })
	switch {
	case len(found) == 0:
		return header{}, noHeader(all, wanted)
	case len(found) > 1 && found[0].support > 0 && found[0].support == found[1].support:
		return header{}, invalid("the cells from line %d on could be divided by %q or by %q", min(found[0].line, found[1].line), found[0].delimiter, found[1].delimiter).
			Next("Name the delimiter with --delimiter.")
	}
	return found[0], nil
}

// headerIn returns the index of the header, or -1.
func headerIn(records []record, wanted []string) int {
	for i, r := range records {
		if len(wanted) > 0 && len(r.lacks(wanted)) == 0 || len(wanted) == 0 && r.heads(records[i+1:]) {
			return i
		}
	}
	return -1
}

func support(records []record) (count int) {
	for _, r := range records {
		if len(r.cells) > 1 && len(r.cells) == len(records[0].cells) {
			count++
		}
	}
	return count
}

// heads reports whether r looks like a header. A title is narrower than the rows below it, and data has numbers.
func (r record) heads(below []record) bool {
	if len(r.cells) == 1 && strings.ContainsAny(r.cells[0], ",;\t") { // a row that another delimiter divides
		return false
	}
	wider := 0
	for _, other := range below {
		if extent(other.cells) > extent(r.cells) {
			wider++
		}
	}
	return (wider == 0 || 2*wider < len(below)) && !slices.ContainsFunc(r.cells, func(cell string) bool { return notationsOf(strings.TrimSpace(cell)) != 0 })
}

func (r record) lacks(wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.ContainsFunc(r.cells, sameName(name)) })
}

func noHeader(records []record, wanted []string) error {
	if len(records) == 0 {
		return invalid("the file is empty").Next("Give it a header row that names the columns.")
	}
	if len(wanted) == 0 {
		return invalid("no row from line %d on looks like a header", records[0].line).Next("Give it a row that names every column, none by a number, among its first %d.", sampled)
	}
	nearest := slices.MinFunc(records, func(a, b record) int { return len(a.lacks(wanted)) - len(b.lacks(wanted)) })
	return invalid("the header lacks %q; the nearest is line %d, with %s", nearest.lacks(wanted), nearest.line, fault.Clip(fmt.Sprintf("%q", nearest.cells), 300)).
		Next("Among its first %d rows the file needs one that names the columns %q.", sampled, wanted)
}

// locate sets the columns to read, and returns where each is in a row.
func (t *Table) locate(h header, o Options) (positions []int, err error) {
	places := map[string][]int{}
	for i, cell := range h.cells {
		name := fold(cell)
		if places[name] = append(places[name], i); len(o.Columns) == 0 && name != "" {
			t.Columns = append(t.Columns, strings.TrimSpace(cell))
		}
	}
	t.Columns = append(t.Columns, o.Columns...)
	for _, column := range o.Optional {
		if _, has := t.Column(column); !has && places[fold(column)] != nil {
			t.Columns = append(t.Columns, column)
		}
	}
	t.Unused = slices.DeleteFunc(h.headings(), func(heading string) bool { return slices.ContainsFunc(t.Columns, sameName(heading)) })
	for _, column := range t.Columns {
		at := places[fold(column)]
		if len(at) > 1 {
			return nil, invalid("on line %d, columns %d and %d are both named %q", h.line, at[0]+1, at[1]+1, fault.Clip(column, 80)).Next("Rename or remove one of them.")
		}
		positions = append(positions, at[0])
	}
	return positions, nil
}

func sameName(name string) func(string) bool {
	name = fold(name)
	return func(other string) bool { return fold(other) == name }
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// SameName reports whether two names would mean one column.
func SameName(a, b string) bool { return sameName(a)(b) }
