package console

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"interlock/api"
	"interlock/internal/agent/runner"
)

// The kinds of row, as a person counts and filters them.
const (
	kindFailed  = "failed"
	kindSending = "sending"
	kindUnsent  = "unsent"
	kindLeftOut = "left_out"
	kindDone    = "done"
)

var kinds = []string{kindFailed, kindSending, kindUnsent, kindLeftOut, kindDone}

func rowKindOf(s runner.Status) (string, status) {
	switch h := s.Holder; {
	case s.State == api.Verified:
		return kindDone, status{"Verified", "good"}
	case s.State == runner.AlreadySo:
		return kindDone, status{"Already so", "good"}
	case s.State == api.Compensated:
		return kindDone, status{"Undone", "quiet"}
	case s.State == runner.LeftOut:
		return kindLeftOut, status{"Left out", "quiet"}
	case s.State == api.Committing, s.State == api.Unknown && h.Readback == api.ReadbackPending:
		return kindSending, status{"Sent; checking", "wait"}
	case s.State == runner.NotSent && h.ID != "":
		return kindSending, status{"Being filled in", "wait"}
	case s.State == runner.NotSent && s.Failure == nil:
		return kindUnsent, status{"Not sent", "quiet"}
	case s.State == api.Denied && !s.Sent():
		return kindUnsent, status{"Rejected", "bad"}
	case !s.Sent():
		return kindFailed, status{"Could not be sent", "bad"}
	case s.State == api.Denied:
		return kindFailed, status{"Did not take effect", "bad"}
	}
	return kindFailed, status{"Sent; not confirmed", "bad"}
}

// A tableQuery is how a person looks at a table. It is all in the address, so that a reload keeps it.
type tableQuery struct {
	// Sort is line, id, outcome or p.NAME, after a minus sign if it descends.
	Text, Show, Sort string
	Page             int
	collator         *collate.Collator
}

func queryOf(form url.Values) tableQuery {
	page, _ := strconv.Atoi(form.Get("page")) // anything else is the first
	return tableQuery{
		Text: strings.TrimSpace(form.Get("q")), Show: form.Get("show"), Sort: cmp.Or(form.Get("by"), form.Get("sort"), "line"), Page: max(page, 1),
		collator: collate.New(language.Und, collate.Numeric),
	}
}

func (q tableQuery) selects(row *tableRow) bool {
	if q.Show != "" && q.Show != row.Kind && (q.Show != "flagged" || !row.flagged()) {
		return false
	}
	text := strings.ToLower(q.Text)
	return text == "" || slices.ContainsFunc(row.Cells, func(c cell) bool { return strings.Contains(strings.ToLower(c.Text), text) })
}

// A heading is a column's, with the order that it has and the one that pressing it gives.
type heading struct {
	Label, Key, Order, Next string
	Numbers                 bool
}

// Heading returns the heading of the column with that key.
func (q tableQuery) Heading(label, key string, numbers bool) heading {
	h := heading{Label: label, Key: key, Next: key, Numbers: numbers}
	switch q.Sort {
	case key:
		h.Order, h.Next = "ascending", "-"+key
	case "-" + key:
		h.Order = "descending"
	}
	return h
}

// Turn returns the number of the page that is some way from this one.
func (q tableQuery) Turn(by int) int { return q.Page + by }

// A rowSet has a bit for each row, so that any choice among 10,000 fits in an address.
type rowSet []byte

// rowSetOf reads the rows to leave out: those of other pages, and the boxes that are ticked.
func rowSetOf(form url.Values, rows int) rowSet {
	set := make(rowSet, (rows+7)/8)
	earlier, _ := base64.RawURLEncoding.DecodeString(form.Get("out")) // the page shows what was understood
	copy(set, earlier)
	for _, text := range form["leave"] {
		if i, err := strconv.Atoi(text); err == nil {
			set.set(i, true)
		}
	}
	return set
}

func (s rowSet) has(i int) bool { return i >= 0 && i/8 < len(s) && s[i/8]&(1<<(i%8)) != 0 }

func (s rowSet) set(i int, member bool) {
	if i >= 0 && i/8 < len(s) && s.has(i) != member {
		s[i/8] ^= 1 << (i % 8)
	}
}

func (s rowSet) String() string {
	return base64.RawURLEncoding.EncodeToString([]byte(strings.TrimRight(string(s), "\x00")))
}

// idsLeftOut returns the rows of a table that its approver's form leaves out.
func idsLeftOut(rows []api.Row, form url.Values) (ids []string) {
	out := rowSetOf(form, len(rows))
	for i, row := range rows {
		if out.has(i) {
			ids = append(ids, row.ID)
		}
	}
	return ids
}
