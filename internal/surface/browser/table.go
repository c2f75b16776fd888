package browser

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	// rowsTimeout is how long rows that are known to be coming are waited for.
	rowsTimeout = 5 * time.Second
	// growthTimeout is how long a list is given to grow once its end is in sight.
	growthTimeout = 400 * time.Millisecond
	pollMillis    = 50
	// maxExtracted bounds what one page can make this process hold.
	maxExtracted = 4 << 20
)

// A window is the rows that a table has drawn, from the last one that was read.
type window struct {
	Header, Rows          [][]string
	RowCount, ColumnCount int
	// More is set if rows are known to be missing, and Lost if the last one that was read is gone.
	More, Lost bool
}

// planExtract reads nothing yet, since scrolling is input.
func (e *element) planExtract(a surface.Action) (run, error) {
	if a.Rows == nil {
		return nil, fault.New(fault.UnsupportedAction, "only an agent can extract a table")
	}
	b := e.world.tab.browser
	return func(ctx context.Context) error {
		a.Rows.Short = "the page stopped for a write or a dialog" // unless readRows gets to say otherwise
		loading, earlier := b.loadingProbe(), b.unfinished
		if earlier.ref != e.Ref || earlier.action != b.actions-1 {
			earlier = unfinished{}
		}
		if earlier.rows > 0 {
			a.Rows.Header, a.Rows.Cells = earlier.header, [][]string{nil} // each window begins with the last row that was read
		} else if err := e.world.call(ctx, nil, "beginTable", e.Ref); err != nil {
			return err
		}
		short, err := e.world.readRows(ctx, a, loading)
		if earlier.rows > 0 {
			a.Rows.Cells, a.Rows.Declared = a.Rows.Cells[1:], max(0, a.Rows.Declared-earlier.rows)
		}
		if read := earlier.rows + len(a.Rows.Cells); (short == outOfTime || short == outOfRoom) && read > 0 {
			b.unfinished = unfinished{e.Ref, b.actions, read, a.Rows.Header}
			short += "; for the rest, extract it again before any other action"
		}
		if err == nil {
			a.Rows.Short = short
		}
		return err
	}, nil
}

const outOfTime, outOfRoom = "its time ran out", "the file reached its largest size"

// An unfinished is an extract that met a limit after some rows. The next action carries on from there, if it extracts the same table.
type unfinished struct {
	ref          string
	action, rows int
	header       [][]string
}

// loadingProbe returns a test of whether the page waits for an answer. On a page that always does, as with a long poll, it never holds.
func (b *Browser) loadingProbe() func() bool {
	_, always := b.config.Exit.Traffic()
	return func() bool {
		_, relaying := b.config.Exit.Traffic()
		return relaying && !always
	}
}

// readRows scrolls through the table, and returns why it stopped early, if it did.
func (w *world) readRows(ctx context.Context, a surface.Action, loading func() bool) (short string, err error) {
	into, size, columns := a.Rows, 0, 0
	patience := growthTimeout
	if a.Next != "" { // a table that has pages seldom grows too
		patience = 0
	}
	for grown := time.Now(); ; {
		switch {
		case time.Now().After(a.Deadline):
			return outOfTime, nil
		case size > maxExtracted:
			return outOfRoom, nil
		case w.tab.browser.config.Exit.HasCaught():
			return "scrolling made a request that is held", nil
		}
		var seen window
		if err := cmp.Or(w.call(ctx, nil, "nextFrame"), w.tab.browser.Settle(ctx, surface.Requests)); err != nil {
			return "", err
		}
		if seen.More = loading(); !seen.More {
			if err := w.call(ctx, &seen, "readTable"); err != nil {
				return "", err
			}
		}
		before := len(into.Cells)
		if before == 0 {
			into.Header = seen.Header
		}
		if len(seen.Rows) > 0 {
			into.Cells, into.Declared, columns = append(into.Cells[:max(before-1, 0)], seen.Rows...), seen.RowCount, seen.ColumnCount
		}
		if len(into.Cells) > before {
			if size, grown = size+textSize(into.Cells[before:]), time.Now(); before > 0 {
				patience = growthTimeout
			}
			continue
		}
		switch waited := time.Since(grown); {
		case seen.Lost && waited > rowsTimeout:
			return "the table changed while it was scrolled", nil
		case seen.More && waited > rowsTimeout:
			return "the table seems to have more rows, which did not load", nil
		case !seen.Lost && !seen.More && waited > patience:
			return missingColumns(into.Cells, columns), nil
		}
		if err := w.call(ctx, nil, "changed", pollMillis); err != nil {
			return "", err
		}
	}
}

func textSize(rows [][]string) (size int) {
	for _, row := range rows {
		for _, cell := range row {
			size += len(cell) + 1
		}
	}
	return size
}

func missingColumns(rows [][]string, declared int) string {
	drawn := 0
	for _, row := range rows {
		drawn = max(drawn, len(row))
	}
	if drawn >= declared {
		return ""
	}
	return fmt.Sprintf("the table says that it has %d columns, and draws only %d", declared, drawn)
}

// A place finds an element again, in whatever document its frame has by then.
type place struct {
	world *world
	Ref   string `json:"ref"`
	Kind  string `json:"kind"`
	Index int    `json:"index"`
	Count int    `json:"count"`
}

type placed struct {
	Ref, Digest string
	Empty, End  bool
}

type pager struct {
	browser     *Browser
	table, next place
	digest      string
	loading     func() bool
}

// Pager implements surface.Paged.
func (b *Browser) Pager(ctx context.Context, table, next string) (surface.Pager, error) {
	p := &pager{browser: b}
	locate := func(at *place, ref string, isTable bool) (err error) {
		if at.world, err = b.worldOf(ref); err == nil {
			err = stale(at.world.call(ctx, at, "placeOf", ref, isTable))
		}
		return err
	}
	if err := locate(&p.table, table, true); err != nil {
		return nil, err
	}
	return p, locate(&p.next, next, false)
}

// find finds nothing in a frame that is between pages.
func (p *pager) find(ctx context.Context, method string, at place) (found placed, err error) {
	var w *world
	if t := at.world.tab; at.world.parent == nil {
		w, err = t.world(ctx, t.main, t.session)
	} else {
		w, err = p.browser.readable(ctx, at.world.parent, at.world.frameRef)
	}
	if err == nil && w != nil {
		err = w.call(ctx, &found, method, at)
	}
	if found.Ref != "" {
		p.browser.shown[found.Ref] = w
	}
	if isGone(err) {
		return placed{}, nil
	}
	return found, err
}

func (p *pager) Next(ctx context.Context) (string, error) {
	table, err := p.find(ctx, "findTable", p.table)
	if err != nil {
		return "", err
	}
	p.digest, p.loading = table.Digest, p.browser.loadingProbe()
	next, err := p.find(ctx, "findNext", p.next)
	if err == nil && next.Ref == "" && !next.End {
		err = fault.New(fault.NotActionable, "the control for the next page cannot be told from others like it").Next(lookAgain)
	}
	return next.Ref, err
}

func (p *pager) Turned(ctx context.Context) (string, error) {
	var table placed
	err := p.table.world.tab.watch(ctx, rowsTimeout, func(*world) (_ bool, err error) {
		table, err = p.find(ctx, "findTable", p.table)
		return table.Ref != "" && table.Digest != p.digest && !table.Empty && !p.loading(), err
	})
	switch {
	case err != nil:
		return "", err
	case table.Ref == "" || table.Empty || p.loading():
		return "", fault.New(fault.NotActionable, "the next page shows no rows of that table after %s", rowsTimeout).Next(lookAgain)
	case table.Digest == p.digest:
		return "", nil
	}
	return table.Ref, nil
}
