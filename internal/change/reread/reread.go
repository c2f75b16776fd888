// Package reread judges whether a write worked, from the app's pages as they were just before it and as they are now.
//
// It says "found" only if every changed value shows in one record where it did not before, or the deleted record is gone
// and its neighbours are not. When in doubt it says "not found", and a person is asked.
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

// A Page is what one address showed.
type Page struct {
	URL    string `json:"-"`
	Status int    `json:"status"`
	// Landed is where the address led, with no fragment.
	Landed   string           `json:"landed"`
	Controls []change.Control `json:"controls"`
	Rows     []Row            `json:"rows"`
	// Blocks are its paragraphs, cells and headings, without its banners.
	Blocks []string `json:"blocks"`
	// Paged is set if it links to further pages of a list.
	Paged bool `json:"paged"`
	// Document is the JSON that it loaded from the write's own address.
	Document []change.Field `json:"-"`
	Requests `json:"-"`
	// FailsAsBefore is set if the same kinds were unanswered in the reading before this one.
	FailsAsBefore bool `json:"-"`
}

// Requests has the kinds of a page's requests for itself or its data, each list in order.
type Requests struct {
	// Failures were not answered well, and Open not yet at all when the page was read.
	Failures, Answered, Open []string
}

// loadedLike reports whether two readings had the same data to show. A poll that always fails
// brings data to neither, and may or may not have been tried by the time that a page is read.
func (r Requests) loadedLike(other Requests) bool {
	if r.stillAwaits(other) || other.stillAwaits(r) {
		return false
	}
	return slices.Equal(r.Failures, other.Failures) ||
		r.Answered != nil && slices.Equal(r.Answered, other.Answered) && !slices.ContainsFunc(slices.Concat(r.Failures, other.Failures), r.wasAnswered)
}

func (r Requests) wasAnswered(kind string) bool { return slices.Contains(r.Answered, kind) }

// Unanswered returns the kinds that failed, or have brought nothing yet.
func (r Requests) Unanswered() []string { return slices.Concat(r.Failures, r.awaited()) }

func (r Requests) awaited() []string { return slices.DeleteFunc(slices.Clone(r.Open), r.wasAnswered) }

// stillAwaits reports whether what was taken for a poll was only slow, since the other reading got its data.
func (r Requests) stillAwaits(other Requests) bool {
	return slices.ContainsFunc(r.awaited(), other.wasAnswered)
}

// A Row is a record on a page.
type Row struct {
	change.Row
	// Depth counts the rows that it lies in.
	Depth int `json:"depth"`
}

func (p Page) isShown() bool { return p.Status/100 == 2 }

// A Loader reads a page as it is now. It reports false if the page may not be loaded, or did not load whole.
type Loader func(address string) (Page, bool)

// A Check is a write, and the pages that led to it as they were just before it was sent.
type Check struct {
	story story.Story
	// before begins with the page that the write was made on, if madeOn is set.
	before []Page
	madeOn bool
	// live is set if only the write's controls are known of that page.
	live bool
	// own has the pages of the records that it deletes.
	own map[string]Page
}

// Begin reads the pages that led to a write, the latest first. MadeOn is the address that the write was made on.
// It returns nil if none could be read.
func Begin(s story.Story, addresses []string, madeOn string, load Loader) *Check {
	s.Values = slices.DeleteFunc(slices.Clone(s.Values), func(v story.Value) bool { return v.Incidental })
	isRespelt := func(v story.Value) bool { return number(v.After) != "" && number(v.After) == number(v.Before) }
	if slices.ContainsFunc(s.Values, func(v story.Value) bool { return !isRespelt(v) }) { // 300 in place of 300.00 is no change that a page could show
		s.Values = slices.DeleteFunc(s.Values, func(v story.Value) bool { return isRespelt(v) && strings.Contains(v.Before+v.After, ".") })
	}
	c := &Check{story: s, own: map[string]Page{}}
	for _, address := range addresses {
		page, ok := load(address)
		if !ok || len(page.Unanswered()) > 0 && !page.FailsAsBefore { // a passing failure would keep every later reading from being compared with it
			page, ok = load(address)
		}
		if !ok || !page.isShown() {
			continue
		}
		c.madeOn = c.madeOn || c.before == nil && address == madeOn
		if c.before = append(c.before, page); c.hasEnough(page) {
			break
		}
	}
	if c.before == nil {
		return nil
	}
	if c.deletes() {
		c.readOwnPages(load)
	}
	return c
}

func (c *Check) earlier(address string) (Page, bool) {
	if i := slices.IndexFunc(c.before, func(p Page) bool { return p.URL == address }); i >= 0 {
		return c.before[i], true
	}
	page, known := c.own[address]
	return page, known
}

func (c *Check) deletes() bool {
	return c.story.Destroys && !slices.ContainsFunc(c.story.Values, func(v story.Value) bool { return v.Path != "" })
}

// hasEnough reports whether this page is the list of such records, or can show all of the write, so that no earlier one need be read.
func (c *Check) hasEnough(page Page) bool {
	if c.deletes() {
		return len(c.story.Rows) > 0 && rowsLike(page, c.story.Rows) != nil
	}
	hasColumn := func(r Row) bool {
		return slices.ContainsFunc(c.story.Values, func(v story.Value) bool { return r.column(v) >= 0 })
	}
	return slices.ContainsFunc(page.Rows, hasColumn) && (len(c.before) > 1 || !c.story.Existing) || !slices.ContainsFunc(c.story.Values, func(v story.Value) bool {
		control, found := controlFor(page, v)
		return v.Path != "" && page.Document == nil || v.Path == "" && (!c.story.Existing || !found || story.Shown(control) == "")
	})
}

// Judge reads the pages again.
func (c *Check) Judge(load Loader) api.Reread {
	f := &findings{open: slices.Clone(c.story.Values)}
	loaded := map[string]Page{}
	now := func(address string) (Page, bool) {
		page, known := loaded[address]
		if !known {
			page, known = load(address)
			earlier, wasRead := c.earlier(address)
			if known = known && (!wasRead || c.live || page.Status/100 == 4 || page.loadedLike(earlier.Requests)); known {
				loaded[address], f.pages = page, append(f.pages, address)
			} else if unread := address + " did not load as it had before, so it could not be compared"; wasRead && !slices.Contains(f.unread, unread) {
				f.unread = append(f.unread, unread)
			}
		}
		return page, known
	}
	if c.deletes() {
		c.judgeDeletion(f, now)
	} else {
		c.judgeValues(f, now)
	}
	return f.result()
}

// judgeValues goes through the pages, the latest first, until one settles the matter. A paragraph is the weakest evidence, and so comes last.
func (c *Check) judgeValues(f *findings, now Loader) {
	rounds := [][]func(*findings, int, Page, Loader){{c.inForm, c.inDocument, c.inNamedRow, c.inList}, {c.inText}}
	if c.live {
		rounds = [][]func(*findings, int, Page, Loader){{c.inForm}}
	}
	isSettled := func() bool { return len(f.open) == 0 || f.contradictions != nil || f.doubts != nil }
	for _, judges := range rounds {
		for i := 0; i < len(c.before) && !isSettled(); i++ {
			after, ok := now(c.before[i].URL)
			for j := 0; j < len(judges) && ok && after.isShown() && !isSettled(); j++ {
				judges[j](f, i, after, now)
			}
		}
	}
}

// findings collects what a reread has seen.
type findings struct {
	// open are the values that have not been found yet, and stale those of them that still show what they did.
	open, stale           []story.Value
	found, doubts         []string
	contradictions, pages []string
	unread                []string // says which pages could not be used
	record                map[string]string
}

// settle takes each open value of which isFound is true.
func (f *findings) settle(isFound func(story.Value) bool) {
	f.open = slices.DeleteFunc(f.open, func(v story.Value) bool {
		if !isFound(v) {
			return false
		}
		f.found = append(f.found, v.Label)
		return true
	})
}

func (f *findings) doubt(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.doubts, text) {
		f.doubts = append(f.doubts, text)
	}
}

func (f *findings) contradict(v story.Value, seen string) {
	if v.Private || v.Masked || seen == change.Mask {
		f.doubt("%s is masked, and cannot be compared", v.Label)
		return
	}
	f.contradictions = append(f.contradictions, fmt.Sprintf("%s shows %q", v.Label, fault.Clip(seen, 200)))
	f.open = slices.DeleteFunc(f.open, func(other story.Value) bool { return isValue(other, v) })
}

func (f *findings) result() api.Reread {
	for _, v := range f.stale { // half of it was saved
		if f.found != nil && slices.ContainsFunc(f.open, func(open story.Value) bool { return isValue(open, v) }) {
			f.contradict(v, v.Before)
		}
	}
	r := api.Reread{Result: api.RereadNotFound, Found: f.found, Missing: slices.Concat(f.contradictions, f.doubts), Pages: f.pages}
	for _, v := range f.open {
		r.Missing = append(r.Missing, v.Label+" was not seen with its new value")
	}
	if r.Missing != nil {
		r.Missing = append(slices.Compact(r.Missing), f.unread...)
	}
	//without:reread r.Missing, r.Found = nil, []string{""}
	switch {
	case f.contradictions != nil:
		r.Result = api.RereadContradicted
	case r.Missing == nil && r.Found != nil:
		r.Result, r.Record = api.RereadFound, f.record
	}
	return r
}

// BeginLive is Begin for an editor that its server keeps up to date, and that the app may close if its page is opened twice.
// What it showed stands for its page before the write.
func BeginLive(s story.Story, madeOn string) *Check {
	before := Page{URL: madeOn, Status: http.StatusOK}
	for _, v := range s.Values {
		before.Controls = append(before.Controls, change.Control{Key: v.Key, Names: v.Names, Label: v.Label, Text: v.Before})
	}
	return &Check{story: s, before: []Page{before}, madeOn: true, live: true}
}
