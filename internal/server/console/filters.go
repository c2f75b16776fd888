package console

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// filters are what a list's address asks for.
type filters struct {
	search.Query
	Target, From, To, State string
	// States and Targets are what the form offers.
	States  []option
	Targets []string

	period store.Period
	skip   int
	values url.Values
}

type option struct{ Value, Label string }

func (c *Console) filtersOf(values url.Values, actor identity.Actor) (f filters, err error) {
	text := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	f = filters{
		Query:  search.Query{Text: text("q"), Agent: text("agent"), Approver: text("approver")},
		Target: text("target"), From: text("from"), To: text("to"), State: text("state"), values: url.Values{},
	}
	for _, name := range []string{"q", "agent", "approver", "target", "from", "to", "state", "zone", "before"} {
		if text(name) != "" {
			f.values.Set(name, text(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Core.Authority.Policy().Targets)) {
		if c.Core.Authority.InForce(actor.Tenant, name) != nil && actor.Reach.Covers(name, nil) {
			f.Targets = append(f.Targets, name)
		}
	}
	skip, _ := strconv.ParseUint(text("skip"), 10, 30) // the first page, unless it is a number
	f.skip = int(skip)
	f.period, err = periodOf(f.values)
	return f, err
}

// periodOf reads whole days in the viewer's time zone, which the page gives in minutes east of UTC.
func periodOf(values url.Values) (p store.Period, err error) {
	minutes, _ := strconv.ParseInt(values.Get("zone"), 10, 12) // UTC, unless it is a number
	midnight := func(name string, daysLater int) int64 {
		if !values.Has(name) {
			return 0
		}
		day, parseErr := time.ParseInLocation(time.DateOnly, values.Get(name), time.FixedZone("", int(minutes)*60))
		if parseErr != nil {
			err = fault.New(fault.InvalidInput, "%q is not a date", fault.Clip(values.Get(name), 40)).Next("Go back, and give it as in 2027-01-31.")
		}
		return max(day.AddDate(0, 0, daysLater).UnixMilli(), 1)
	}
	p.Since, p.Until = midnight("from", 0), midnight("to", 1)
	if before, _ := strconv.ParseInt(values.Get("before"), 10, 64); before > 0 && (p.Until == 0 || before < p.Until) {
		p.Until = before
	}
	return p, err
}

// Narrowed reports whether anything but the state leaves something out.
func (f filters) Narrowed() bool { return !f.IsEmpty() || f.Target != "" || f.period != store.Period{} }

// Detailed reports whether one of the filters that are folded away is in use.
func (f filters) Detailed() bool { return f.Agent+f.Approver+f.Target+f.From+f.To != "" }

// With returns the address of the same list's first page, with one filter changed.
func (f filters) With(name string, value any) string {
	values := maps.Clone(f.values)
	values.Set(name, fmt.Sprint(value))
	return "?" + values.Encode()
}

// pages says which part of a list is shown.
type pages struct {
	First, Last, Total int
	// Previous and Next are addresses, if there are such pages.
	Previous, Next string
	// SearchedTo is as in search.Page, and Further is where the search goes on.
	SearchedTo int64
	Further    string
}

func pagesOf[T any](page search.Page[T], f filters, size int) pages {
	p := pages{First: f.skip + 1, Last: f.skip + len(page.Items), Total: page.Total, SearchedTo: page.SearchedTo, Further: f.With("before", page.SearchedTo)}
	if f.skip > 0 {
		p.Previous = f.With("skip", max(min(f.skip, page.Total)-size, 0))
	}
	if f.skip+size < page.Total {
		p.Next = f.With("skip", f.skip+size)
	}
	return p
}
