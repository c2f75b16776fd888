package reread

import (
	"net/http"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/story"
)

// An app is its pages, by address. Any other address is not found.
type app map[string]Page

func (a app) load(address string) (Page, bool) {
	page, known := a[address]
	if page.URL = address; !known {
		page.Status = http.StatusNotFound
	}
	return page, true
}

// list has a row for each "name|credit". Each links to /name.
func list(records ...string) Page {
	page := Page{Status: http.StatusOK, Blocks: []string{"Customers", "Name", "Credit"}}
	for _, record := range records {
		cells := strings.Split(record, "|")
		page.Rows = append(page.Rows, Row{Row: change.Row{Cells: cells, Heads: []string{"Name", "Credit"}, List: "customers", Links: []change.Link{{Text: cells[0], URL: "/" + cells[0]}}}})
		page.Blocks = append(page.Blocks, cells...)
	}
	return page
}

func form(name, credit string) Page {
	return Page{Status: http.StatusOK, Controls: []change.Control{
		{Key: "name", Names: []string{"name"}, Label: "Name", Text: name}, {Key: "credit", Names: []string{"credit"}, Label: "Credit", Text: credit},
	}}
}

func with(page Page, alter func(*Page)) Page {
	alter(&page)
	return page
}

func value(label, before, after string) story.Value {
	return story.Value{Change: api.Change{Label: label, Before: before, After: after}, Key: strings.ToLower(label), Names: []string{strings.ToLower(label)}}
}

type outcome struct {
	before, after app
	want          string
}

func judgeEach(t *testing.T, s story.Story, pages []string, madeOn string, cases map[string]outcome) {
	t.Helper()
	for name, c := range cases {
		if got := Begin(s, pages, madeOn, c.before.load).Judge(c.after.load); got.Result != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

const alder, birch, cedar, dogwood = "Alder|1200", "Birch|2500", "Cedar|7700", "Dogwood|9300"

func TestACreateIsFoundOnlyInOneNewRecord(t *testing.T) {
	before := app{"/": list(alder, birch)}
	judgeEach(t, story.Story{Values: []story.Value{value("Name", "", "Dogwood"), value("Credit", "", "9300")}}, []string{"/"}, "/new", map[string]outcome{
		"saved":                {before, app{"/": list(alder, birch, dogwood)}, api.RereadFound},
		"saved and formatted":  {before, app{"/": list(alder, birch, "DOGWOOD|$9,300.00")}, api.RereadFound},
		"a colleague's, alike": {before, app{"/": list(alder, birch, "Dogwood Holdings|9300")}, api.RereadNotFound},
		"saved and marked":     {before, app{"/": list(alder, birch, "Dogwood (draft)|9300")}, api.RereadFound},
		"lost":                 {before, before, api.RereadNotFound},
		"lost behind a banner": {before, app{"/": with(list(alder, birch), func(p *Page) { p.Blocks = append(p.Blocks, "Dogwood", "Credit: 9300") })}, api.RereadNotFound},
		"there already":        {app{"/": list(alder, dogwood)}, app{"/": list(alder, dogwood)}, api.RereadNotFound},
		"half saved":           {before, app{"/": list(alder, birch, "Dogwood|0")}, api.RereadContradicted},
		"a longer number":      {before, app{"/": list(alder, birch, "Dogwood|93000")}, api.RereadContradicted},
		"a negative number":    {before, app{"/": list(alder, birch, "Dogwood|-9300")}, api.RereadContradicted},
		"in two records":       {before, app{"/": list(alder, "Birch|9300", "Dogwood|")}, api.RereadNotFound},
		"doubled":              {before, app{"/": list(alder, birch, dogwood, dogwood)}, api.RereadContradicted},
		"at a page's edge":     {before, app{"/": with(list(alder, dogwood), func(p *Page) { p.Paged = true })}, api.RereadNotFound},
		"first read in part":   {app{"/": list()}, app{"/": list(alder, birch, dogwood)}, api.RereadNotFound},
		"first read failing":   {app{"/": with(list(alder), func(p *Page) { p.Failures = []string{"GET /data"} })}, app{"/": list(alder, dogwood)}, api.RereadNotFound},
		"an error page":        {before, app{"/": with(list(alder, birch, dogwood), func(p *Page) { p.Status = http.StatusInternalServerError })}, api.RereadNotFound},
	})
}

func TestAnEditIsFoundOnlyInItsOwnRecord(t *testing.T) {
	before := app{"/Birch": form("Birch", "2500"), "/": list(alder, birch)}
	s := story.Story{Existing: true, Name: "Birch", Values: []story.Value{value("Credit", "2500", "9300")}}
	judgeEach(t, s, []string{"/Birch", "/"}, "/Birch", map[string]outcome{
		"saved":         {before, app{"/Birch": form("Birch", "9,300")}, api.RereadFound},
		"lost":          {before, before, api.RereadNotFound},
		"so already":    {app{"/Birch": form("Birch", "9300")}, app{"/Birch": form("Birch", "9300")}, api.RereadNotFound},
		"another value": {before, app{"/Birch": form("Birch", "930")}, api.RereadContradicted},
		"signed out":    {before, app{"/Birch": {Status: http.StatusOK, Blocks: []string{"Sign in"}}}, api.RereadNotFound},
	})
	judgeEach(t, s, []string{"/"}, "/Birch", map[string]outcome{
		"saved, in its row": {before, app{"/": list(alder, "Birch|9300")}, api.RereadFound},
		"in another row":    {before, app{"/": list("Alder|9300", birch)}, api.RereadNotFound},
		"saved as a copy":   {before, app{"/": list(alder, birch, "Birch|9300")}, api.RereadNotFound},
	})
	s.Values = append(s.Values, value("Name", "Birch", "Beech"))
	judgeEach(t, s, []string{"/Birch"}, "/Birch", map[string]outcome{"half saved": {before, app{"/Birch": form("Beech", "2500")}, api.RereadContradicted}})
	s.Values = []story.Value{value("Credit", "2500", "9300"), value("Notes", "", "shown nowhere")}
	judgeEach(t, s, []string{"/Birch"}, "/Birch", map[string]outcome{"a value that no page shows": {before, app{"/Birch": form("Birch", "9300")}, api.RereadNotFound}})
	s.Values = nil
	judgeEach(t, s, []string{"/Birch"}, "/Birch", map[string]outcome{"no change": {before, before, api.RereadNotFound}})
}

func TestAnEmptyFormThatRemembersItsInputProvesNothing(t *testing.T) {
	judgeEach(t, story.Story{Values: []story.Value{value("Name", "", "Dogwood")}}, []string{"/form"}, "/form", map[string]outcome{
		"a draft": {app{"/form": form("", "")}, app{"/form": form("Dogwood", "")}, api.RereadNotFound},
	})
}

func TestADeletionIsFoundOnlyIfItsRecordAloneIsGone(t *testing.T) {
	before := app{"/": list(alder, birch, cedar), "/Birch": form("Birch", "2500")}
	judgeEach(t, story.Story{Destroys: true, Rows: []change.Row{list(birch).Rows[0].Row}}, []string{"/"}, "/", map[string]outcome{
		"deleted":           {before, app{"/": list(alder, cedar)}, api.RereadFound},
		"lost":              {before, before, api.RereadNotFound},
		"the wrong one":     {before, app{"/": list(alder, birch)}, api.RereadNotFound},
		"with a neighbour":  {before, app{"/": list(alder)}, api.RereadNotFound},
		"an empty list":     {before, app{"/": list()}, api.RereadNotFound},
		"no list":           {before, app{}, api.RereadNotFound},
		"only marked":       {before, app{"/": list(alder, "Birch|closed", cedar)}, api.RereadNotFound},
		"only off the list": {before, app{"/": list(alder, cedar), "/Birch": form("Birch", "2500")}, api.RereadNotFound},
		"never listed":      {app{"/": list(alder, cedar)}, app{"/": list(alder, cedar)}, api.RereadNotFound},
	})
}

func TestPunctuationCountsWhereItIsPartOfAValue(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"-1,5", "1,5"}: false, {"a.b@c.org", "a-b@c.org"}: false, {"https://a.org/b-c", "https://a.org/b/c"}: false,
		{"A.B@c.org", "a.b@c.org"}: true, {"It's \"new\" - at last", "It’s “new” – at last"}: true, {"-1,5", "−1,5"}: true,
	} {
		if got := same(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %t", pair, got)
		}
	}
}

func TestReadingsAreComparedOnlyIfTheSameDataCame(t *testing.T) {
	reading := func(answered, failed string) Requests {
		return Requests{Answered: strings.Fields(answered), Failures: strings.Fields(failed)}
	}
	for _, c := range []struct {
		other Requests
		alike bool
	}{
		{reading("list page", "poll"), true},
		{reading("page", "list"), false},
		{reading("list page", "list"), false},
		{reading("page", "poll"), false},
		{Requests{Answered: []string{"page"}, Open: []string{"list"}}, false},
		{Requests{Answered: []string{"list", "page"}, Open: []string{"list", "poll"}}, true},
	} {
		if whole := reading("list page", ""); whole.loadedLike(c.other) != c.alike || c.other.loadedLike(whole) != c.alike {
			t.Errorf("%+v: want %t", c.other, c.alike)
		}
	}
}

func TestAPageThatStillAwaitsDataIsReadAgainBeforeTheWrite(t *testing.T) {
	readings := []Requests{{Open: []string{"list"}}, {Answered: []string{"list"}}}
	c := Begin(story.Story{}, []string{"/"}, "/", func(string) (page Page, ok bool) {
		page, readings = Page{Status: 200, Requests: readings[0]}, readings[1:]
		return page, true
	})
	if c == nil || c.before[0].Open != nil {
		t.Errorf("got %+v", c)
	}
}
