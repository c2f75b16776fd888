package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

// The most of a write that a table shows. One with more must be opened to be approved.
const (
	maxCellText = 400
	maxValues   = 20
	// maxColumns fit side by side. With more, each write is shown as a list.
	maxColumns = 5
)

// A group is waiting writes that are alike, or are to one record, as a table with a column for each changed label.
type group struct {
	Key, Title, Target, Route string
	// OnRecord is as in inbox.Placed.
	OnRecord int
	Columns  []column
	Rows     []writeRow
	// Notes and Also are what every row has, and are shown once.
	Notes []note
	Also  []sentField

	HasAlso, Selectable, Stacked bool
}

// A column is a label. Nth tells apart those that one write has several times.
type column struct {
	Label string
	Nth   int
}

type writeRow struct {
	inbox.Item
	Name, Address string
	Cells         []changeCell
	// Also are the fields that its own page shows beside the changes.
	Also  []sentField
	Notes []note
	// Unselectable says why it must be opened to be approved.
	Unselectable string
	// Seen differs once the row shows anything else that bears on approving it. A tick does not outlive it.
	Seen                    string
	Selectable, Ticked, Odd bool
}

type changeCell struct {
	Label, Before, After string
	Diff                 []diffLine
	Changed, Hidden      bool
	// Odd says how the value differs from the rest of its column.
	Odd string
}

type sentField struct{ Name, Value string }

type note struct{ Text, Tone string }

func groupsOf(items []inbox.Placed, viewer identity.Actor, ticked []string) (groups []group) {
	for _, item := range items {
		if len(groups) == 0 || groups[len(groups)-1].Key != item.Group {
			groups = append(groups, group{Key: item.Group, Target: item.Target, OnRecord: item.OnRecord})
		}
		groups[len(groups)-1].add(item.Item, viewer, ticked)
	}
	for i := range groups {
		groups[i].finish()
	}
	return groups
}

func (g *group) add(item inbox.Item, viewer identity.Actor, ticked []string) {
	r := writeRow{Item: item, Name: titleOf(item), Address: item.Summary, Notes: notesOf(item), Unselectable: whyOpen(item, viewer)}
	l := layOut(item, nil, false)
	if len(l.Changed) > maxValues || len(l.Shown) > maxValues || slices.ContainsFunc(item.Changes, func(c api.Change) bool { return c.Cut }) {
		r.Unselectable = cmp.Or(r.Unselectable, "It has more values than fit here.")
	}
	show := func(text string) string {
		if utf8.RuneCountInString(text) > maxCellText {
			r.Unselectable = cmp.Or(r.Unselectable, "A value is too long to show here.")
			return fault.Clip(text, maxCellText/4)
		}
		return text
	}
	nth := map[string]int{}
	for _, f := range l.Changed[:min(len(l.Changed), maxValues)] {
		cell := changeCell{Label: f.Change.Label, Changed: true, Hidden: f.Change.Hidden}
		if f.Diff != nil && f.Change.Type == api.DocumentChange && f.Change.Before != "" && diffLength(f.Diff) <= maxCellText {
			cell.Diff = f.Diff
		} else {
			cell.Before, cell.After = show(f.Change.Before), show(f.Change.After)
		}
		col := column{cell.Label, nth[cell.Label]}
		if nth[cell.Label]++; !slices.Contains(g.Columns, col) {
			g.Columns = append(g.Columns, col)
		}
		r.Cells = append(r.Cells, make([]changeCell, len(g.Columns)-len(r.Cells))...)
		r.Cells[slices.Index(g.Columns, col)] = cell
	}
	for _, f := range l.Shown[:min(len(l.Shown), maxValues)] {
		r.Also = append(r.Also, sentField{show(cmp.Or(f.Label, f.Name)), show(cmp.Or(f.Option, f.Value))})
	}
	for _, f := range slices.Concat(l.Changed, l.Shown) {
		if f.OnScreen != nil {
			r.Unselectable = "A value is not what the screen showed."
		} else if f.Unseen != "" {
			r.Unselectable = "A value holds characters that you cannot see."
		}
	}
	r.Selectable = r.Unselectable == "" && viewer.Can(identity.Decide)
	r.Ticked = r.Selectable && slices.Contains(ticked, item.ID+" "+item.Digest)
	r.Seen = change.Hash(item.ID, item.Digest, item.Warning, item.Reason)[:16]
	g.Rows = append(g.Rows, r)
}

func diffLength(lines []diffLine) (length int) {
	for _, line := range lines {
		length += utf8.RuneCountInString(line.Text) + 1
	}
	return length
}

// whyOpen says why an item cannot be approved from a table, whatever its values are.
func whyOpen(item inbox.Item, viewer identity.Actor) string {
	e := item.Record
	switch {
	case e == nil:
		return fmt.Sprintf("It is a table of %d rows.", len(item.Rows))
	case !item.Approvable:
		return "It no longer waits."
	case item.CameBack():
		return "Its record changed after it was approved."
	case e.WasQueued() && len(e.Replay.Edits) > 0:
		return "It had been edited."
	case e.LikelyReads() || e.Write.ReadOnly:
		return "It may be only a read."
	case e.Write.Kind != change.Request || e.Write.Whole != "":
		return "It does not fit in a table."
	case e.Write.Twin != nil && e.Write.Twin.Unseen:
		return "A write like it was sent while it waited."
	case e.Write.ByHand != nil && e.Write.ByHand.ID == viewer.ID:
		return "You made it yourself."
	case item.Approval != api.ApprovalPending && e.Write.ByHand == nil:
		return "The agent has not asked for it yet."
	}
	return ""
}

func notesOf(item inbox.Item) (notes []note) {
	add := func(text, tone string) {
		if text != "" {
			notes = append(notes, note{text, tone})
		}
	}
	if item.Reason != "" {
		add(explain(item).Text, "bad")
	} else {
		add(explain(item).Text, "quiet")
	}
	if item.Scope.Task != "" {
		add("The agent's task, in its words: "+fault.Clip(item.Scope.Task, 200), "quiet")
	}
	if item.Purpose != "" {
		add("The agent says: "+fault.Clip(item.Purpose, 200), "quiet")
	}
	if item.Renewed != nil {
		add("Only these tokens may differ when it is sent: "+strings.Join(item.Renewed, ", "), "quiet")
	}
	if item.Subject != nil && item.Subject.Question != "" {
		add("The page asked: "+item.Subject.Question, "quiet")
	}
	if add(item.Warning, "wait"); item.Scope.Unsealed() {
		add("Its browser ran unsealed, so it could have gone round the gate.", "bad")
	}
	return notes
}

// finish names the group, takes out of the rows what they all share, and marks odd values.
func (g *group) finish() {
	first := g.Rows[0]
	all := func(same func(writeRow) bool) bool {
		return !slices.ContainsFunc(g.Rows, func(r writeRow) bool { return !same(r) })
	}
	subject := func(r writeRow) api.Subject { return *cmp.Or(r.Subject, &api.Subject{}) }
	sameControl := first.Operation == "" && subject(first).Control != "" && all(func(r writeRow) bool { return subject(r).Control == subject(first).Control })
	sameAddress := all(func(r writeRow) bool { return r.Address == first.Address })
	switch {
	case g.OnRecord > 0:
		g.Title = fault.Clip(subject(first).Record, 120)
	case sameControl:
		g.Title = pressed(subject(first).Control)
	default:
		g.Title = cmp.Or(first.Operation, "Requests")
	}
	if sameAddress {
		g.Route = first.Address
	}
	if len(g.Rows) > 1 {
		g.Notes, g.Also = shared(g.Rows, func(r *writeRow) *[]note { return &r.Notes }), shared(g.Rows, func(r *writeRow) *[]sentField { return &r.Also })
	}
	for i := range g.Rows {
		r := &g.Rows[i]
		if s := subject(*r); g.OnRecord == 0 && s.Record != "" && (sameControl || r.Operation != "") {
			r.Name = strings.TrimPrefix(r.OperationID+": "+s.Record, ": ")
		}
		if sameAddress {
			r.Address = ""
		}
		r.Cells = append(r.Cells, make([]changeCell, len(g.Columns)-len(r.Cells))...)
		g.HasAlso, g.Selectable = g.HasAlso || len(r.Also) > 0, g.Selectable || r.Selectable
	}
	g.Stacked = len(g.Columns) > maxColumns
	for column := range g.Columns {
		g.markOdd(column)
	}
}

// shared removes from each row's list what all the rows have, and returns that.
func shared[T comparable](rows []writeRow, list func(*writeRow) *[]T) (common []T) {
	for _, entry := range slices.Clone(*list(&rows[0])) {
		if slices.ContainsFunc(rows, func(r writeRow) bool { return !slices.Contains(*list(&r), entry) }) {
			continue
		}
		common = append(common, entry)
		for i := range rows {
			own := list(&rows[i])
			at := slices.Index(*own, entry)
			*own = slices.Delete(*own, at, at+1)
		}
	}
	return common
}

func (g *group) markOdd(column int) {
	var rows []*writeRow
	var values []string
	for i := range g.Rows {
		if cell := g.Rows[i].Cells[column]; cell.Changed && cell.Diff == nil {
			rows, values = append(rows, &g.Rows[i]), append(values, cell.After)
		}
	}
	for i, odd := range oddOnes(values) {
		rows[i].Cells[column].Odd, rows[i].Odd = odd, rows[i].Odd || odd != ""
	}
}

// Width is how many columns the table has.
func (g group) Width() int {
	if g.HasAlso {
		return len(g.Columns) + 4
	}
	return len(g.Columns) + 3
}
