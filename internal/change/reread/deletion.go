package reread

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/story"
	"interlock/internal/fault"
)

// rowsLike returns the page's row for each of these, or nil unless each is there exactly once.
func rowsLike(page Page, wanted []change.Row) (rows []Row) {
	for _, w := range wanted {
		matches := slices.DeleteFunc(slices.Clone(page.Rows), func(r Row) bool { return r.List != w.List || !r.isSameAs(w) })
		if len(matches) == 0 && w.IDs != "" && len(w.Links) > 0 { // a row may show more under the pointer
			matches = slices.DeleteFunc(slices.Clone(page.Rows), func(r Row) bool { return r.List != w.List || r.IDs != w.IDs || !r.links(w.Links[0].URL) })
		}
		if len(matches) != 1 {
			return nil
		}
		rows = append(rows, matches[0])
	}
	return rows
}

// ownLink returns the first link of a row that no other row of its list has, or nothing.
func ownLink(page Page, row Row) change.Link {
	others := slices.DeleteFunc(inList(page, row.List), func(r Row) bool { return r.isSameAs(row.Row) })
	for _, l := range row.Links {
		if l.Opens() && !slices.ContainsFunc(others, func(r Row) bool { return r.links(l.URL) }) {
			return l
		}
	}
	return change.Link{}
}

func (r Row) links(address string) bool {
	return slices.ContainsFunc(r.Links, func(l change.Link) bool { return l.URL == address })
}

// deleted finds the records that the write is about in a list: the rows that it was made on or, where it was made on
// a record's own page, the row that leads there.
func (c *Check) deleted() (list Page, rows []Row) {
	for _, page := range c.before {
		if len(c.story.Rows) > 0 {
			rows = rowsLike(page, c.story.Rows)
		} else {
			rows = c.rowLeadingHere(page)
		}
		if rows != nil {
			return page, rows
		}
	}
	return Page{}, nil
}

// rowLeadingHere returns the one row of a page that links to the latest page before the write that any row links to.
func (c *Check) rowLeadingHere(list Page) []Row {
	for _, later := range c.before {
		if later.URL == list.URL {
			break
		}
		rows := slices.DeleteFunc(slices.Clone(list.Rows), func(r Row) bool { return len(r.Cells) < 2 && r.Heads == nil || !r.links(later.URL) })
		if len(rows) == 1 {
			return rows
		}
	}
	return nil
}

// maxOwnPages bounds the reading for a deletion of many records.
const maxOwnPages = 5

func (c *Check) readOwnPages(load Loader) {
	list, rows := c.deleted()
	for _, row := range rows[:min(len(rows), maxOwnPages)] {
		address := ownLink(list, row).URL
		if page, wasRead := c.earlier(address); wasRead {
			c.own[address] = page
		} else if address != "" {
			if page, ok := load(address); ok && page.isShown() {
				c.own[address] = page
			}
		}
	}
}

func (c *Check) judgeDeletion(f *findings, now Loader) {
	f.open = nil
	before, rows := c.deleted()
	if rows == nil {
		f.doubt("no page that led to the write lists the record")
		return
	}
	after, ok := now(before.URL)
	if !ok || !after.isShown() {
		f.doubt("the list could not be read again")
		return
	}
	for _, row := range inList(before, rows[0].List) {
		link := ownLink(before, row)
		stays := slices.ContainsFunc(after.Rows, func(r Row) bool {
			return r.isSameAs(row.Row) || link.URL != "" && r.List == row.List && r.links(link.URL)
		})
		isDeleted := slices.ContainsFunc(rows, func(r Row) bool { return r.isSameAs(row.Row) })
		switch name := fault.Clip(row.String(), 100); {
		case isDeleted && (stays || link.URL == "" && hasLookalike(row, before, after)):
			f.doubt("%q is still listed", name)
		case !isDeleted && !stays:
			f.doubt("%q has gone or changed too", name)
		case isDeleted:
			c.judgeOwnPage(f, name, link, before, before.Paged || after.Paged || len(inList(after, row.List)) >= len(inList(before, row.List)), now)
		}
	}
	if len(after.Blocks) < (len(before.Blocks)-cellsIn(rows))/2 {
		f.doubt("the list's page shows much less than it did")
	}
}

func cellsIn(rows []Row) (cells int) {
	for _, row := range rows {
		cells += len(row.Cells) + len(row.Links)
	}
	return cells
}

// hasLookalike reports whether a list has a new row that begins as this one did, as when a record is only marked.
func hasLookalike(row Row, before, after Page) bool {
	name, _, _ := strings.Cut(row.String(), " | ")
	return len(holding(inList(after, row.List), story.Value{Change: api.Change{After: name}})) >= len(holding(inList(before, row.List), story.Value{Change: api.Change{After: name}}))
}

// judgeOwnPage makes sure that a record which has left its list was not only closed, or pushed to the next page.
func (c *Check) judgeOwnPage(f *findings, name string, link change.Link, list Page, mayHaveMoved bool, now Loader) {
	was, wasRead := c.own[link.URL]
	if !wasRead {
		if mayHaveMoved || link.URL != "" {
			f.doubt("%q has left the list, but its own page could not be read", name)
		} else {
			f.found = append(f.found, fmt.Sprintf("%q is gone", name))
		}
		return
	}
	page, ok := now(link.URL)
	marks := marksOf(was, name)
	switch {
	case ok && slices.Contains([]int{http.StatusNotFound, http.StatusGone, http.StatusConflict}, page.Status),
		ok && page.isShown() && len(marks) > 0 && len(marksOf(page, name)) == 0,
		ok && page.isShown() && page.Landed != was.Landed && strings.HasSuffix(page.Landed, "/") && strings.HasPrefix(list.Landed, page.Landed): // a front page may name it among recent events
		f.found = append(f.found, fmt.Sprintf("%q is gone", name))
	default:
		f.doubt("%q has left the list, but its own page is not gone", name)
	}
}

// marksOf returns where a page shows the first telling cell of a record.
func marksOf(page Page, record string) (marks []string) {
	for cell := range strings.SplitSeq(record, " | ") {
		if name := (story.Value{Change: api.Change{After: strings.TrimSuffix(cell, "…")}}); isTelling(name) && number(cell) == "" {
			texts := slices.Clone(page.Blocks)
			for _, c := range page.Controls {
				texts = append(texts, c.Text)
			}
			return slices.DeleteFunc(texts, func(text string) bool { return !(Row{Row: change.Row{Cells: []string{text}}}).holds(name) })
		}
	}
	return nil
}
