package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/report/timeline"
	"interlock/internal/surface"
)

// maxExtract leaves room for a last page under what can be read back as a view.
const maxExtract = 3 << 20

// extract reads a table into a file. Each page's reading and each press of next is an action of its own, recorded and judged.
func (as *actions) extract(ctx context.Context, a surface.Action, deadline time.Time, r *api.Result) error {
	var all extraction
	short, err := as.readPages(ctx, a, deadline, &all, r)
	if fault.Is(err, fault.SessionEnded) || err != nil && len(all.rows) == 0 {
		return err
	}
	if err != nil {
		short = fault.From(err).Message
	} else if short == "" && all.declared > len(all.header)+len(all.rows) {
		short = fmt.Sprintf("the table says that it has %d rows", all.declared)
	}
	data, csvErr := all.csv(as.broker.Redact)
	if csvErr != nil {
		return csvErr
	}
	file, storeErr := as.downloads.keep(surface.File{Name: "table.csv", Data: data, Masked: true})
	if storeErr != nil {
		return cmp.Or(err, storeErr)
	}
	done := fmt.Sprintf("%s has the table (rows: %d, pages: %d); observe_interface with download reads it", file.Handle, len(all.rows), len(all.pages))
	if short == "" {
		as.tell("extracted", done)
	} else {
		as.tell("extract_stopped", "extract stopped early, since "+short+". As far as it came, "+done)
	}
	return err
}

// readPages returns why it stopped early, if it did.
func (as *actions) readPages(ctx context.Context, a surface.Action, deadline time.Time, all *extraction, r *api.Result) (short string, err error) {
	var pager surface.Pager
	if paged, ok := as.surface.(surface.Paged); ok && a.Next != "" {
		if pager, err = paged.Pager(ctx, a.Ref, a.Next); err != nil {
			return "", err
		}
	}
	for a.Deadline = deadline; ; {
		a.Rows = &surface.Rows{}
		_, err := as.act(ctx, byAgent, []surface.Action{a}, r)
		if err != nil && len(a.Rows.Cells) == 0 {
			return "", err
		}
		switch isNew := all.add(*a.Rows); {
		case err != nil:
			return "", err
		case !isNew:
			return "next led to rows that it had read already, so that may have been the last page", nil
		case a.Rows.Short != "" || pager == nil:
			return a.Rows.Short, nil
		case hasHeldWrite(r):
			return "scrolling made a request that is held", nil
		}
		if a.Next, err = pager.Next(ctx); err != nil || a.Next == "" {
			return "", err
		}
		if limit := as.limitOfPages(all, deadline); limit != "" {
			return limit + "; for the rest, click next and extract again", nil
		}
		if _, err := as.act(ctx, byAgent, []surface.Action{{Action: api.Action{Kind: "click", Ref: a.Next}}}, r); err != nil {
			return "", err
		} else if hasHeldWrite(r) {
			return "next made a request that is held", nil
		}
		if a.Ref, err = pager.Turned(ctx); err != nil {
			return "", err
		} else if a.Ref == "" {
			return "next changed nothing, so that may have been the last page", nil
		}
	}
}

// limitOfPages stops between two pages, and before the limit on actions would end the session.
func (as *actions) limitOfPages(all *extraction, deadline time.Time) string {
	const spareActions, spareTime = 5, 5 * time.Second
	switch {
	case time.Until(deadline) < spareTime:
		return "its time ran out"
	case as.target.Limits.Actions-as.progress.actions < spareActions:
		return "the session has few actions left"
	case all.size > maxExtract:
		return "the file reached its largest size"
	}
	return ""
}

// An extraction joins a table's pages. It compares whole pages and never single rows, since real rows may be alike.
type extraction struct {
	header, rows   [][]string
	pages          [][][]string
	declared, size int
}

// add reports whether the page was a new one.
func (x *extraction) add(page surface.Rows) bool {
	same := func(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }
	if slices.ContainsFunc(x.pages, func(earlier [][]string) bool { return same(earlier, page.Cells) }) {
		return false
	}
	fresh := page.Cells
	if len(x.pages) == 0 {
		x.header = page.Header
	} else if last := x.pages[len(x.pages)-1]; len(fresh) > len(last) && same(last, fresh[:len(last)]) { // as after "Show more"
		fresh = fresh[len(last):]
	}
	for _, row := range fresh {
		for _, cell := range row {
			x.size += len(cell) + 1
		}
	}
	x.rows, x.pages, x.declared = append(x.rows, fresh...), append(x.pages, page.Cells), page.Declared
	return true
}

func (x *extraction) csv(mask func(string) string) ([]byte, error) {
	var records [][]string
	for _, row := range slices.Concat(x.header, x.rows) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = timeline.AsText(mask(cell))
		}
		records = append(records, cells)
	}
	file := bytes.NewBufferString("\ufeff") // or Excel would not take it for UTF-8
	err := csv.NewWriter(file).WriteAll(records)
	return file.Bytes(), err
}
