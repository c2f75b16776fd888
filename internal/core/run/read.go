package run

import (
	"context"

	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// Get returns a run that is within a person's reach.
func (rs *Runs) Get(ctx context.Context, person identity.Actor, id string) (*Run, error) {
	r, err := rs.load(rs.c.DB.Read(ctx, person.Tenant), id)
	if err != nil {
		return nil, err
	}
	if !person.Can(identity.Read) || !reaches(person, r.Target, r.Operations) {
		return nil, notFound(id)
	}
	return r, nil
}

func reaches(person identity.Actor, target string, operations []string) bool {
	for _, name := range operations {
		if !person.Reach.Covers(target, &name) {
			return false
		}
	}
	return person.Reach.Covers(target, nil)
}

// OfTable returns the latest run that rests on a table, or nil if there is none that the person may see.
func (rs *Runs) OfTable(ctx context.Context, person identity.Actor, table string) (*Run, error) {
	rows, err := rs.c.DB.Read(ctx, person.Tenant).RunsOfTable(table)
	if len(rows) == 0 {
		return nil, err
	}
	r, err := rs.Get(ctx, person, rows[0].ID)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return r, err
}

// Tables returns the tables that a run rests on, oldest first.
func (rs *Runs) Tables(ctx context.Context, r *Run) ([]*approval.Approval, error) {
	tx := rs.c.DB.Read(ctx, r.Tenant)
	rows, err := tx.TablesOfRun(r.ID)
	tables := make([]*approval.Approval, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		tables[i], err = rs.c.Tables.Load(tx, rows[i].ID)
	}
	return tables, err
}

// Latest returns a few of the latest runs of an operation that the person may see, newest first.
func (rs *Runs) Latest(ctx context.Context, person identity.Actor, target, operation string) (runs []*Run, err error) {
	const searched, listed = 200, 10
	rows, err := rs.c.DB.Read(ctx, person.Tenant).LatestRuns(target, searched)
	for i := 0; i < len(rows) && len(runs) < listed; i++ {
		// One that is damaged says so on its own page.
		if r, _ := rs.Get(ctx, person, rows[i].ID); r != nil && !r.Erased() && r.Operations[0] == operation {
			runs = append(runs, r)
		}
	}
	return runs, err
}
