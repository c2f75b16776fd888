package surface

import "context"

// Rows are what the action extract found on one page.
type Rows struct {
	Header, Cells [][]string
	// Declared is how many rows the page says that the table has, its header included, or 0.
	Declared int
	// Short says why these may not be all, or is empty.
	Short string
}

// A Paged surface can follow a table from one page to the next.
type Paged interface {
	// Pager takes the refs of a table and of the control that shows its next page.
	Pager(ctx context.Context, table, next string) (Pager, error)
}

// A Pager finds a table and its control again. It only looks: the session gives the input.
type Pager interface {
	// Next returns the control's ref, or "" if it is gone or disabled.
	Next(context.Context) (string, error)
	// Turned waits until the table differs from when Next was called, and returns its ref, or "" if it never does.
	Turned(context.Context) (string, error)
}
