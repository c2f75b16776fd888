package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"interlock/api"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// AllLanes selects every row of a run.
const AllLanes = -1

// A Row is one write of a run. A case has one for each of the run's operations, and their numbers follow each other.
type Row struct {
	Number int `json:"-"`
	Lane   int `json:"-"`
	// Holder is what has its operation id now.
	Holder store.RowHolder `json:"-"`

	api.Row
	Line int `json:"line,omitempty"`
	// Query names the records that it is read back from.
	Query string `json:"query,omitempty"`
	// Earlier is the effect that had its id, with these parameters, when the run started.
	Earlier string `json:"earlier,omitempty"`
	// Corrects is the id of the row that it is sent in place of.
	Corrects string `json:"corrects,omitempty"`
	// Failure is why the run did not send it.
	Failure *fault.Error `json:"failure,omitempty"`
}

// Operation returns the name of a row's operation.
func (r *Run) Operation(row *Row) string { return r.Operations[row.Number%len(r.Operations)] }

func rowBinding(run string, number int) string { return fmt.Sprint("row ", number, " of ", run) }

func sealRow(box keyring.Box, run string, row *Row) []byte {
	content, _ := json.Marshal(row) // plain data
	return box.Seal(rowBinding(run, row.Number), content)
}

func (rs *Runs) addRows(tx *store.Tx, r *Run, rows []*Row) error {
	box, err := rs.c.Keys.Writer(tx, r.ID, keyring.Records)
	stored := make([]store.RunRow, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i].Number = i
		stored[i] = store.RunRow{Number: i, Lane: rows[i].Lane, Content: sealRow(box, r.ID, rows[i])}
		stored[i].ClaimKey, err = rs.claims.Key(tx, claim.Operation, r.Target, r.Operation(rows[i]), rows[i].ID)
	}
	if err != nil {
		return err
	}
	return tx.AddRunRows(r.ID, stored)
}

// Rows returns the rows of one lane, or of AllLanes, in order. An erased run has none.
func (rs *Runs) Rows(ctx context.Context, r *Run, lane int) ([]*Row, error) {
	tx := rs.c.DB.Read(ctx, r.Tenant)
	stored, err := tx.RunRows(r.ID, lane)
	if len(stored) == 0 {
		return nil, err
	}
	box, err := rs.c.Keys.Reader(tx, r.ID, keyring.Records)
	if err == nil && len(stored)%len(r.Operations) != 0 {
		err = keyring.ErrDamaged
	}
	rows := make([]*Row, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		var content []byte
		rows[i] = &Row{Number: stored[i].Number, Lane: stored[i].Lane, Holder: stored[i].Holder}
		if content, err = box.Open(rowBinding(r.ID, stored[i].Number), stored[i].Content); err == nil {
			err = json.Unmarshal(content, rows[i])
		}
	}
	if err != nil {
		return nil, damaged(r.ID, err)
	}
	return rows, nil
}

// Fail records why a row was not sent. The run does not try it again.
func (rs *Runs) Fail(ctx context.Context, r *Run, row *Row, why error) error {
	row.Failure = fault.From(why)
	return rs.c.DB.Write(ctx, r.Tenant, func(tx *store.Tx) error {
		box, err := rs.c.Keys.Reader(tx, r.ID, keyring.Records)
		if errors.Is(err, keyring.ErrDestroyed) {
			return nil
		} else if err != nil {
			return err
		}
		if err := tx.SetRunRow(r.ID, row.Number, sealRow(box, r.ID, row)); err != nil {
			return err
		}
		return rs.record(tx, r.ID, event{name: "row_not_sent", ID: row.ID, Why: row.Failure})
	})
}

// AddSession notes that what a session sends is sent by this run.
func (rs *Runs) AddSession(ctx context.Context, r *Run, session string) error {
	return rs.c.DB.Write(ctx, r.Tenant, func(tx *store.Tx) error { return tx.LinkRun(r.ID, session) })
}

// Tried returns how many writes the run has begun.
func (rs *Runs) Tried(ctx context.Context, r *Run) (int, error) {
	return rs.c.DB.Read(ctx, r.Tenant).CountRunEffects(r.ID)
}
