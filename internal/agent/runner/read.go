package runner

import (
	"context"
	"reflect"
	"slices"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/approval"
	"interlock/internal/core/effect"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// leftOutOf returns the rows that approvers took out of a run's tables, by operation and id. Another of its tables may have them back.
func leftOutOf(ctx context.Context, c *core.Core, r *run.Run) (map[[2]string]bool, error) {
	tables, err := c.Runs.Tables(ctx, r)
	if err != nil {
		return nil, err
	}
	out := map[[2]string]bool{}
	for _, table := range tables { // oldest first
		for i := 0; i < len(table.Rows) && len(out) > 0; i++ {
			delete(out, [2]string{table.Operation, table.Rows[i].ID})
		}
		for _, row := range table.LeftOut {
			out[[2]string{table.Operation, row.ID}] = true
		}
	}
	return out, nil
}

// Read returns a run's rows, to a caller that has checked who asks.
func Read(ctx context.Context, c *core.Core, r *run.Run) (*Report, error) {
	rows, err := c.Runs.Rows(ctx, r, run.AllLanes)
	if err != nil {
		return nil, err
	}
	leftOut, err := leftOutOf(ctx, c, r)
	rep := newReport(ctx, c, r.Scope, r.Operations...)
	for i := 0; i < len(rows) && err == nil; i++ {
		row, operation := rows[i], r.Operation(rows[i])
		// Another run may have sent the id since, and with other values.
		if h := row.Holder; h.State != "" && !h.InRun && h.ID != row.Earlier {
			err = rep.findHolder(ctx, operation, row)
		}
		rep.add(operation, row, leftOut[[2]string{operation, row.ID}])
	}
	return rep, err
}

// ReadTable returns a table's own rows, and then those that were left out of it.
// What is known of them comes from the run that rests on it, which may be nil.
func ReadTable(ctx context.Context, c *core.Core, table *approval.Approval, r *run.Run) (*Report, error) {
	inRun := map[string]Status{}
	if r != nil {
		whole, err := Read(ctx, c, r)
		if err != nil {
			return nil, err
		}
		for _, s := range whole.Writes {
			if s.Operation == table.Operation {
				inRun[s.ID] = s
			}
		}
	}
	rep := newReport(ctx, c, table.Scope, table.Operation)
	for i, given := range slices.Concat(table.Rows, table.LeftOut) {
		row := inRun[given.ID].Row
		if row == nil || !reflect.DeepEqual(row.Row, given) {
			row = &run.Row{Number: i, Row: given}
			if err := rep.findHolder(ctx, table.Operation, row); err != nil {
				return nil, err
			}
		}
		rep.add(table.Operation, row, i >= len(table.Rows))
	}
	return rep, nil
}

func (rep *Report) findHolder(ctx context.Context, operation string, row *run.Row) error {
	e, err := rep.core.Proposals.Find(ctx, rep.scope, operation, row.Row)
	if fault.Is(err, fault.Conflict) {
		row.Failure, e, err = fault.From(err), nil, nil
	}
	row.Holder = holderOf(e)
	return err
}

func holderOf(e *effect.Effect) store.RowHolder {
	if e == nil {
		return store.RowHolder{}
	}
	return store.RowHolder{ID: e.ID, State: e.State, Reason: e.Reason, Approval: e.Approval, Sent: e.Sent, Readback: e.Readback}
}

// Settle waits for the readback of each row that has been sent.
func Settle(ctx context.Context, c *core.Core, r *run.Run) error {
	rows, err := c.Runs.Rows(ctx, r, run.AllLanes)
	for i := 0; i < len(rows) && err == nil; i++ {
		if h := rows[i].Holder; h.State == api.Committing || h.State == api.Unknown {
			if e, _ := c.Proposals.Find(ctx, r.Scope, r.Operation(rows[i]), rows[i].Row); e != nil { // Read reports an error
				_, err = c.Effects.Await(ctx, e, forever, (*effect.Effect).Settled)
			}
		}
	}
	return err
}
