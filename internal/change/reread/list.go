package reread

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/story"
	"interlock/internal/policy/signs"
)

func (r Row) words() []string { return story.Words(strings.Join(r.Cells, " ¦ ")) }

// holds reports whether a row has a typed value: whole, or cut short.
func (r Row) holds(v story.Value) bool {
	if number(v.After) != "" {
		return slices.ContainsFunc(r.Cells, func(cell string) bool { return same(cell, v.After) })
	}
	_, found := cutWords(r.words(), v.After)
	return found || slices.ContainsFunc(r.Cells, func(cell string) bool { return isCutFrom(cell, v.After) })
}

// holding returns the places of the rows that have a value, and no row inside them that has it too.
func holding(rows []Row, v story.Value) (places []int) {
	for i, row := range rows {
		if !row.holds(v) {
			continue
		}
		if last := len(places) - 1; last >= 0 && !slices.ContainsFunc(rows[places[last]+1:i+1], func(r Row) bool { return r.Depth <= rows[places[last]].Depth }) {
			places = places[:last]
		}
		places = append(places, i)
	}
	return places
}

// isSameAs reports whether two rows, read at different times, are of one record.
func (r Row) isSameAs(other change.Row) bool {
	onlyOlder := func(a, b string) bool { return a == b || signs.IsRelativeTime(a) && signs.IsRelativeTime(b) }
	return r.IDs == other.IDs && (slices.Equal(r.words(), Row{Row: other}.words()) || slices.EqualFunc(r.Cells, other.Cells, onlyOlder))
}

// newlyHolding returns the rows of one list that have the value and did not before, from the list that has most.
func newlyHolding(before, after Page, v story.Value) (fresh []int) {
	byList := map[string][]int{}
	old := holding(before.Rows, v)
	for _, i := range holding(after.Rows, v) {
		row := after.Rows[i]
		if at := slices.IndexFunc(old, func(j int) bool { return before.Rows[j].List == row.List && before.Rows[j].isSameAs(row.Row) }); at >= 0 {
			old = slices.Delete(old, at, at+1)
		} else {
			byList[row.List] = append(byList[row.List], i)
		}
	}
	for _, j := range old { // an old row that has it may only have changed, as its age does
		delete(byList, before.Rows[j].List)
	}
	for _, list := range slices.Sorted(maps.Keys(byList)) {
		if rows := byList[list]; len(rows) > len(fresh) || len(rows) == len(fresh) && len(after.Rows[rows[0]].Cells) > len(after.Rows[fresh[0]].Cells) {
			fresh = rows
		}
	}
	return fresh
}

func inList(page Page, list string) []Row {
	return slices.DeleteFunc(slices.Clone(page.Rows), func(r Row) bool { return r.List != list })
}

// inList looks for the one row that has come to hold what was typed, and then for the other values in it and on its own page.
func (c *Check) inList(f *findings, i int, after Page, load Loader) {
	before := c.before[i]
	keys := slices.DeleteFunc(slices.Clone(f.open), func(v story.Value) bool { return !isTelling(v) || v.Path != "" })
	slices.SortStableFunc(keys, func(a, b story.Value) int { return len(number(a.After)) - len(number(b.After)) }) // a name says more than an amount
	for _, key := range keys {
		fresh := newlyHolding(before, after, key)
		if len(fresh) == 0 {
			continue
		}
		row := after.Rows[fresh[0]]
		had, has := inList(before, row.List), inList(after, row.List)
		switch grew := len(has) > len(had); {
		case len(fresh) > 1 && (grew || !c.story.Existing && after.Paged):
			f.open, f.contradictions = nil, append(f.contradictions, fmt.Sprintf("%d new records have that %s", len(fresh), key.Label))
		case len(fresh) > 1:
			f.doubt("%d records have come to have that %s", len(fresh), key.Label)
		case len(has) > len(had)+1: // it may not have loaded whole the first time
			f.doubt("the list has gained %d records, so it is not known which is this one", len(has)-len(had))
		case len(had) == 0 && row.Heads == nil && row.Links == nil: // it may be a banner
			continue
		case c.story.Existing && key.Before != "" && !c.isEdited(row, key, had, has):
			continue
		case !c.replaces(key) && (after.Paged || !grew) && isAtEdge(row, has, after.Paged):
			f.doubt("the new record is at the edge of a page of its list, so a second copy could be on another")
		default:
			c.inRecord(f, row, key, len(had) == 0 && row.Heads == nil, load)
		}
		return
	}
}

func (c *Check) replaces(key story.Value) bool { return c.story.Existing && key.Before != "" }

// isEdited reports whether a row is the record that was edited: it has taken the place of one that had the old value, and has the record's name.
func (c *Check) isEdited(row Row, key story.Value, had, has []Row) bool {
	old := story.Value{Change: api.Change{After: key.Before}}
	name := story.Value{Change: api.Change{After: c.story.Name}}
	return len(has) == len(had) && len(holding(has, old)) <= len(holding(had, old)) && len(holding(had, old)) > 0 &&
		(c.story.Name == "" || same(c.story.Name, key.Before) || row.holds(name) || c.renames()) &&
		(len(holding(has, old)) < len(holding(had, old)) || row.holds(old))
}

func (c *Check) renames() bool {
	return slices.ContainsFunc(c.story.Values, func(v story.Value) bool { return same(v.Before, c.story.Name) })
}

// isAtEdge reports whether a row's twin, which would sort beside it, could be out of sight.
func isAtEdge(row Row, list []Row, paged bool) bool {
	return list[len(list)-1].isSameAs(row.Row) || paged && len(list) == 1
}

// inRecord looks for the open values in a row, and on the pages that it links to. With distrust, the row alone proves nothing.
func (c *Check) inRecord(f *findings, row Row, key story.Value, distrust bool, load Loader) {
	differing := map[string]string{}
	f.record = recordOf(row, key)
	if !distrust {
		words := row.words()
		slices.SortStableFunc(f.open, func(a, b story.Value) int { return len(b.After) - len(a.After) }) // so that none is found inside another
		f.settle(func(v story.Value) (found bool) {
			if column := row.column(v); column >= 0 {
				cell := row.Cells[column]
				isLink := slices.ContainsFunc(row.Links, func(l change.Link) bool { return same(l.Text, v.After) && strings.Contains(cell, l.Text) })
				if same(cell, v.After) || (isLink || standsApart(cell, v.After)) && isTelling(v) && number(v.After) == "" || v.Type == api.BoxChange && boxOf(cell) == v.After {
					words, _ = cutWords(words, cell)
					return true
				}
				if _, within := cutWords(story.Words(cell), v.After); cell != "" && (!within || number(v.After) != "") && !isCutFrom(cell, v.After) && (v.Type != api.BoxChange || boxOf(cell) != "") {
					differing[v.Label] = cell
				}
				return false
			}
			isCell := slices.IndexFunc(row.Cells, func(cell string) bool { return same(cell, v.After) })
			if isCell >= 0 && (isTelling(v) || v.Type == api.ChoiceChange && number(v.After) == "") {
				words, found = cutWords(words, row.Cells[isCell])
			} else if isTelling(v) && number(v.After) == "" && keepsSigns(strings.Join(row.Cells, " "), v.After) {
				words, found = cutWords(words, v.After)
			}
			return found
		})
	}
	for _, link := range ownLinks(row, key) {
		if len(f.open) == 0 {
			break
		}
		if own, ok := load(link); ok && own.isShown() {
			onOwnPage(f, own, key)
		}
	}
	for _, v := range slices.Clone(f.open) {
		if cell, differs := differing[v.Label]; differs {
			f.contradict(v, cell)
		}
	}
	if len(f.open) > 0 { // whatever another page shows may be of another record
		f.doubt("the record shows, but not all of its values do")
	}
}

func boxOf(cell string) string {
	switch strings.ToLower(cell) {
	case "yes", "true", "on", "✓", "✔":
		return api.Ticked
	case "no", "false", "off", "✗", "✘":
		return api.Unticked
	}
	return ""
}

// ownLinks returns the likeliest addresses of a row's own page: the link that names it, and one that opens it.
func ownLinks(row Row, key story.Value) (addresses []string) {
	const most = 2
	links := slices.DeleteFunc(slices.Clone(row.Links), func(l change.Link) bool { return !l.Opens() })
	isName := func(l change.Link) int {
		if (Row{Row: change.Row{Cells: []string{l.Text}}}).holds(key) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(links, func(a, b change.Link) int { return isName(a) - isName(b) })
	for _, l := range links {
		if len(addresses) < most && !slices.Contains(addresses, l.URL) {
			addresses = append(addresses, l.URL)
		}
	}
	return addresses
}

// onOwnPage looks for the open values on a page, if that is the page of the record with this key.
func onOwnPage(f *findings, page Page, key story.Value) {
	control, hasControl := controlFor(page, key)
	isForm := hasControl && same(story.Shown(control), key.After)
	if !isForm && countBlocks(page, key) == 0 || !isForm && isListed(page, key) {
		return
	}
	for _, v := range slices.Clone(f.open) {
		control, hasControl := controlFor(page, v)
		shown := story.Shown(control)
		switch {
		case isForm && hasControl && same(shown, v.After), (!isForm || !hasControl) && countBlocks(page, v) > 0:
			f.settle(func(open story.Value) bool { return isValue(open, v) })
		case isForm && hasControl && shown != "":
			f.contradict(v, shown)
		}
	}
}

// isListed reports whether a value shows as a record under column headings, so that the page is a list.
func isListed(page Page, key story.Value) bool {
	return slices.ContainsFunc(holding(page.Rows, key), func(i int) bool { return page.Rows[i].Heads != nil })
}

// column returns the place of the cell whose heading is the value's label, or -1.
func (r Row) column(v story.Value) int {
	if len(r.Heads) < len(r.Cells) {
		return -1
	}
	return slices.IndexFunc(r.Heads[:len(r.Cells)], func(head string) bool { return sameLabel(head, v.Label) })
}

// inNamedRow looks at the columns of the only row that has the edited record's name.
func (c *Check) inNamedRow(f *findings, i int, after Page, _ Loader) {
	named := func(page Page) []Row {
		return slices.DeleteFunc(slices.Clone(page.Rows), func(r Row) bool {
			return r.Heads == nil || !slices.ContainsFunc(r.Cells, func(cell string) bool { return same(cell, c.story.Name) })
		})
	}
	was, is := named(c.before[i]), named(after)
	if c.story.Name == "" || len(was) != 1 || len(is) != 1 || was[0].List != is[0].List {
		return
	}
	for _, v := range slices.Clone(f.open) {
		switch old, column := was[0].column(v), is[0].column(v); {
		case old < 0 || column < 0 || v.Type == api.BoxChange || !same(was[0].Cells[old], v.Before) && v.Before != "":
		case becomes(was[0].Cells[old], is[0].Cells[column], v.After):
			f.settle(func(open story.Value) bool { return isValue(open, v) })
		case identical(was[0].Cells[old], is[0].Cells[column]):
			f.stale = append(f.stale, v)
		}
	}
}

// recordOf returns a row's first cells by their headings, and its own page.
func recordOf(row Row, key story.Value) map[string]string {
	const most = 8
	record := map[string]string{}
	for i := 0; i < min(len(row.Heads), len(row.Cells)) && len(record) < most; i++ {
		if row.Heads[i] != "" && row.Cells[i] != "" {
			record[row.Heads[i]] = row.Cells[i]
		}
	}
	if own := ownLinks(row, key); own != nil {
		record["url"] = own[0]
	}
	return record
}
