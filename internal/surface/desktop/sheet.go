package desktop

import (
	"context"
	"image"
	"slices"
)

// hugeTable is the number of children from which a table is not asked for them all. A spreadsheet has billions.
const hugeTable = 20_000

type extents struct{ X, Y, Width, Height int32 }

func (e extents) box() image.Rectangle {
	return image.Rect(0, 0, int(e.Width), int(e.Height)).Add(image.Pt(int(e.X), int(e.Y)))
}

func (b *bus) askAt(ctx context.Context, table object, at image.Point, into *object) (wait func()) {
	return b.ask(ctx, table, into, atspi+"Component.GetAccessibleAtPoint", int32(at.X), int32(at.Y), uint32(0))
}

// edges returns a point in each cell of a table's first row or column, by stepping over them.
func (b *bus) edges(ctx context.Context, table *node, step image.Point) (points []image.Point) {
	const inset = 3
	shown := table.box.Intersect(wholeScreen)
	for at := shown.Min.Add(image.Pt(inset, inset)); at.In(shown); {
		var cell object
		var size extents
		await(b.askAt(ctx, table.object, at, &cell))
		await(b.ask(ctx, cell, &size, atspi+"Component.GetExtents", uint32(0)))
		if !at.In(size.box()) {
			break
		}
		beyond := size.box().Max.Add(image.Pt(inset, inset)).Sub(at)
		points, at = append(points, at), at.Add(image.Pt(beyond.X*step.X, beyond.Y*step.Y))
	}
	return points
}

// shownCells returns the cells of a huge table that are on the screen and have text or the focus.
func (w *walk) shownCells(ctx context.Context, table *node) (cells []object) {
	columns, rows := w.edges(ctx, table, image.Pt(1, 0)), w.edges(ctx, table, image.Pt(0, 1))
	all, waits := make([]object, len(rows)*len(columns)), []func(){}
	for i := range all {
		waits = append(waits, w.askAt(ctx, table.object, image.Pt(columns[i%len(columns)].X, rows[i/len(columns)].Y), &all[i]))
	}
	await(waits...)
	lengths, states := make([]int32, len(all)), make([][]uint32, len(all))
	waits = nil
	for i, cell := range all {
		waits = append(waits, w.property(ctx, cell, &lengths[i], "Text", "CharacterCount"), w.ask(ctx, cell, &states[i], atspi+"Accessible.GetState"))
	}
	await(waits...)
	for i, cell := range all {
		if (lengths[i] > 0 || len(states[i]) > 0 && state(states[i][0])&focused != 0) && !slices.Contains(cells, cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// alignChildren corrects LibreOffice, whose own elements give their places as if the window had no menu bar. Its root pane
// shows by how much, since that fills its parent. The GTK elements that it embeds are right as they are.
func (n *node) alignChildren(shift image.Point) {
	const rootPane = 46
	for _, child := range n.children {
		own := shift
		if child.kind == rootPane && child.box.Size() == n.box.Size() {
			own = n.box.Min.Sub(child.box.Min)
		} else if child.box.Min == n.box.Min && child.box.Dx() == n.box.Dx() && child.box.Dy() >= n.box.Dy() {
			own = image.Point{}
		}
		child.box = child.box.Add(own)
		child.alignChildren(own)
	}
}
