package readback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// maxPages bounds one read, with maxRows and its timeout.
const maxPages = 100

// A reply is one page of an answer.
type reply struct {
	rows Rows
	// isList is false if the rows are one object, or none.
	isList bool
	value  any
	header http.Header
}

// pageSigns are what a reply says of the pages after it.
type pageSigns struct {
	link       string // the next page's address
	more, last bool
	// Each of these is zero if it is not given.
	total, pages, size int
}

var nextLink = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel="?(?:[^",]* )?next\b`)

// signsOf reads the headers, and the objects on the way to the rows.
func signsOf(r reply, rowsPath string) (s pageSigns) {
	for name := range r.header {
		if strings.HasPrefix(name, "X-") || strings.Contains(name, "Total") {
			s.note(name, r.header.Get(name))
		}
	}
	if found := nextLink.FindStringSubmatch(strings.Join(r.header.Values("Link"), ",")); found != nil {
		s.link, s.more = found[1], true
	}
	value := r.value
	for key := range strings.FieldsFuncSeq(rowsPath, isDot) {
		object, _ := value.(map[string]any)
		if object["id"] == nil { // a record's total is not a count
			s.noteAll(object)
		}
		value = object[key]
	}
	return s
}

func (s *pageSigns) noteAll(object map[string]any) {
	for name, value := range object {
		if inner, ok := value.(map[string]any); ok && slices.Contains(signs.PageEnvelopes, letters(name)) {
			s.noteAll(inner)
		} else if list, ok := value.([]any); ok && strings.HasPrefix(letters(name), "link") {
			for _, item := range list {
				if link, _ := item.(map[string]any); link["rel"] == "next" || link["relation"] == "next" {
					s.note("next", link)
				}
			}
		} else {
			s.note(name, value)
		}
	}
}

func (s *pageSigns) note(name string, value any) {
	number, _ := strconv.Atoi(fmt.Sprint(value))
	switch name = letters(name); {
	case slices.Contains(signs.NextPageNames, name):
		if link, ok := value.(map[string]any); ok {
			value = cmp.Or[any](textIn(link, "href", "url", "uri", "link"), true)
		}
		text, _ := value.(string)
		if strings.HasPrefix(text, "http") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "?") {
			s.link = cmp.Or(s.link, text)
		}
		s.more = s.more || !slices.Contains([]string{"<nil>", "", "false", "0"}, fmt.Sprint(value))
	case slices.Contains(signs.MorePagesNames, name):
		s.more, s.last = s.more || value == true, s.last || value == false
	case slices.Contains(signs.LastPageNames, name) && value == false:
		s.more = true
	case slices.Contains(signs.TotalNames, name):
		s.total = max(s.total, number)
	case slices.Contains(signs.PageCountNames, name):
		s.pages = max(s.pages, number)
	case slices.Contains(signs.PageSizeNames, name):
		s.size = max(s.size, number)
	}
}

func textIn(object map[string]any, names ...string) any {
	for _, name := range names {
		if text, ok := object[name].(string); ok {
			return text
		}
	}
	return nil
}

func letters(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

var graphQLArgument = regexp.MustCompile(`(\w+)\s*:\s*(\d+)`)

// askedSize returns the size of a page that a request names, or 0.
func (r request) askedSize() (size int) {
	note := func(name, value string) {
		if number, _ := strconv.Atoi(value); slices.Contains(signs.PageSizeNames, letters(name)) {
			size = max(size, number)
		}
	}
	for name, values := range r.query() {
		note(name, values[0])
	}
	body, _ := json.Marshal(r.body) // plain data
	for _, found := range graphQLArgument.FindAllStringSubmatch(strings.ReplaceAll(string(body), `"`, ""), -1) {
		note(found[1], found[2])
	}
	return size
}

// readPages returns the records of every page, or an error. With only some, an old record could pass for a new one.
func (q httpQuery) readPages(fetch func(request) (reply, error)) (Rows, error) {
	all, seen, next, total := Rows{}, map[string]bool{}, q.first, 0
	for count := 1; count <= maxPages && len(all) <= maxRows; count++ {
		page, err := fetch(next)
		if err != nil {
			return nil, err
		}
		if count == 1 && (!page.isList || q.source.Paging != nil && q.source.Paging.None) {
			return page.rows, nil
		}
		s := signsOf(page, q.source.Rows)
		if slices.ContainsFunc(page.rows, func(row any) bool { return seen[q.identity(row)] }) {
			return nil, q.incomplete("with the same record on two pages")
		}
		for _, row := range page.rows {
			seen[q.identity(row)] = true
		}
		if s.total == len(page.rows) { // it may count this page alone
			s.total = 0
		} else if total != 0 && s.total != 0 && s.total != total {
			return nil, q.incomplete("with a list that changed between its pages")
		}
		all, total = append(all, page.rows...), cmp.Or(total, s.total)
		var found bool
		if next, found, err = q.following(next, page, s, count, len(all)); err != nil {
			return nil, err
		}
		if !found && len(all) < total {
			return nil, q.incomplete(fmt.Sprintf("with %d of %d records", len(all), total))
		}
		if !found {
			return all, nil
		}
	}
	return nil, q.incomplete(fmt.Sprintf("with more than %d pages or %d records", maxPages, maxRows))
}

func (q httpQuery) identity(row any) string { return identityOf(row, q.key) }

// following returns the request for the page after this one, if there is one. Count is of the pages so far, and have of their records.
func (q httpQuery) following(r request, page reply, s pageSigns, count, have int) (next request, found bool, err error) {
	paging := cmp.Or(q.source.Paging, &policy.Paging{})
	s.more = s.more || s.pages > count
	ended := !s.more && (s.last || len(page.rows) == 0 || s.total > 0 && have >= s.total || s.pages == count)
	switch {
	case paging.Cursor != "":
		cursor := valueAt(page.value, paging.From)
		if !ended && cursor != nil && cursor != "" {
			return r.with(paging.Cursor, cursor), true, nil
		}
	case paging.Page != "" && !ended:
		return r.with(paging.Page, r.number(paging.Page, 1)+1), true, nil
	case paging.Offset != "" && !ended:
		return r.with(paging.Offset, r.number(paging.Offset, 0)+len(page.rows)), true, nil
	case s.link != "" && r.body == nil:
		u, err := wire.Locate(r.url.String(), s.link)
		if err != nil || u.Origin() != r.url.Origin() { // the credential stays where it belongs
			return next, false, q.incomplete("with a next page on another origin")
		}
		return request{url: u}, true, nil
	}
	size := cmp.Or(s.size, r.askedSize())
	if s.more || count == 1 && !ended && size > 0 && len(page.rows) >= size && !page.countsItself(q.source.Rows) {
		return next, false, q.incomplete("with what may be only one page of the records")
	}
	return next, false, nil
}

// countsItself reports whether the reply's total is just its own records.
func (r reply) countsItself(rowsPath string) bool { return signsOf(r, rowsPath).total == len(r.rows) }

func (q httpQuery) incomplete(how string) error {
	return fault.New(fault.Unreachable, "the readback %s was answered %s", q, how).
		Next("In the policy, select fewer records by a parameter, or say how to get the next page, as in paging: {page: page}, {offset: offset} or {cursor: after, from: meta.next}.")
}

// Slid returns an error if a list looks like a page with no sign of being one: as many records have
// come in at its end as have left it. Those may be old ones, from the page after.
func Slid(source policy.Records, before, after Rows, key string) error {
	if source.HTTP == nil || source.HTTP.Paging != nil || len(before) != len(after) || len(after) < 2 {
		return nil
	}
	isNew := func(row any) bool {
		object, _ := row.(map[string]any)
		return object[key] != nil && !slices.ContainsFunc(before, func(old any) bool { return identityOf(old, key) == identityOf(row, key) })
	}
	if !isNew(after[len(after)-1]) || isNew(after[0]) {
		return nil
	}
	return fault.New(fault.Unreachable, "a record left the list as another came in at its end, so it may be one page of a longer list, and that record an old one").
		Next("In the policy, give the readback its paging, or paging: {none: true} if the list is whole.")
}
