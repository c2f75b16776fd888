package console

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// addTotals adds decimals exactly, so that 0.1 and 0.2 make 0.3.
func (t *table) addTotals() {
	counted := slices.DeleteFunc(slices.Clone(t.Rows), func(r *tableRow) bool { return r.Out })
	t.Counted = len(counted)
	for i := range t.Columns {
		sum, places, found := new(big.Rat), 0, false
		for _, row := range counted {
			if c := row.Cells[i+1]; c.Number != nil {
				value, _ := new(big.Rat).SetString(c.Text)
				_, decimals, _ := strings.Cut(c.Text, ".")
				sum, places, found = sum.Add(sum, value), max(places, len(decimals)), true
			}
		}
		if found {
			t.Columns[i].Total = sum.FloatString(places)
		}
	}
}

func (t *table) sortRows() {
	key, descending := strings.CutPrefix(t.Sort, "-")
	at := slices.IndexFunc(t.Columns, func(c tableColumn) bool { return "p."+c.Name == key }) + 1
	slices.SortStableFunc(t.Rows, func(a, b *tableRow) (order int) {
		switch x, y := a.Cells[at], b.Cells[at]; {
		case key == "outcome":
			order = cmp.Or(cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)), cmp.Compare(a.Badge.Label, b.Badge.Label))
		case at == 0 && key != "id":
			order = cmp.Compare(a.Line, b.Line)
		case x.Number != nil && y.Number != nil:
			order = cmp.Compare(*x.Number, *y.Number)
		default:
			order = t.collator.CompareString(x.Text, y.Text)
		}
		if descending {
			return -order
		}
		return order
	})
}
