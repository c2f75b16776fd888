package run

import (
	"context"
	"errors"
	"slices"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// An ending has no why if every row was dealt with.
type ending struct {
	why  *fault.Error
	by   *identity.Actor
	next string
}

// end does nothing to a run that has ended, or does not exist. A damaged one loses its content.
func (rs *Runs) end(tx *store.Tx, id string, e ending) error {
	r, err := rs.load(tx, id)
	isDamaged := errors.Is(err, keyring.ErrDamaged)
	switch {
	case fault.Is(err, fault.NotFound):
		return nil
	case err != nil && !isDamaged:
		return err
	case !r.Open():
		return nil
	}
	if r.State, r.Stopped, r.Next = store.RunStopped, e.why, e.next; e.why == nil {
		r.State = store.RunFinished
	}
	record := event{name: r.State, Why: e.why, By: e.by}
	if isDamaged || r.Erased() {
		r.Content = nil
		return errors.Join(tx.SaveRun(r.Run), rs.record(tx, id, record))
	}
	return rs.save(tx, r, record)
}

// Stop ends a run. No node begins another row of it.
func (rs *Runs) Stop(ctx context.Context, r *Run, why error) error {
	return rs.c.DB.Write(store.Stopping(ctx), r.Tenant, func(tx *store.Tx) error { return rs.end(tx, r.ID, ending{why: fault.From(why)}) })
}

// StopFor is Stop on a person's word.
func (rs *Runs) StopFor(ctx context.Context, person identity.Actor, id string) error {
	if _, err := rs.Get(ctx, person, id); err != nil {
		return err
	}
	why := fault.New(fault.NeedsPerson, "%s stopped the run", person.Name).Next("Run it again to send the rest.")
	return rs.c.Authority.Apply(ctx, person, authority.Command{Needs: identity.Decide, Class: authority.Stops}, func(tx *store.Tx) (audit.Entry, error) {
		return authority.Recorded, rs.end(tx, id, ending{why: why, by: &person})
	})
}

// StopAll ends every open run of the tenant.
func (rs *Runs) StopAll(tx *store.Tx, explanation string) error {
	open, err := tx.OpenRuns()
	for i := 0; i < len(open) && err == nil; i++ {
		err = rs.end(tx, open[i].ID, ending{why: fault.New(fault.NeedsPerson, "the run was stopped. %s", explanation).Next("Run it again to send the rest.")})
	}
	return err
}

// StopErased ends the run that has this trail, if there is one.
func (rs *Runs) StopErased(tx *store.Tx, trail string) error {
	return rs.end(tx, trail, ending{why: errErased})
}

var errErased = fault.New(fault.NotFound, "the run was erased").Next("Nothing more of it is sent.")

// WithLinked adds to some trails those that hold the same rows: a table's runs, and a run's tables.
func WithLinked(tx *store.Tx, trails []string) ([]string, error) {
	add := func(id string) {
		if !slices.Contains(trails, id) {
			trails = append(trails, id)
		}
	}
	for i := 0; i < len(trails); i++ {
		tables, err := tx.TablesOfRun(trails[i])
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			add(table.TrailID)
		}
		table, err := tx.TableOfTrail(trails[i])
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		runs, runsErr := tx.RunsOfTable(table.ID)
		if err = errors.Join(err, runsErr); err != nil {
			return nil, err
		}
		for _, r := range runs {
			add(r.ID)
		}
	}
	return trails, nil
}

// A standing is whether a run may send. Over is why it never will again, unless it has simply finished.
type standing struct {
	ready, waits bool
	over         *fault.Error
}

func (rs *Runs) standingOf(tx *store.Tx, id string) (standing, error) {
	r, err := rs.load(tx, id)
	switch {
	case err != nil:
		return standing{}, err
	case r.Erased():
		return standing{over: errErased}, nil
	case !r.Open():
		return standing{over: r.Stopped}, nil
	case !rs.c.Now().Before(r.Scope.Expires):
		return standing{over: fault.New(fault.ApprovalLapsed, "a run lasts for seven days").Next("Run it again to send the rest.")}, nil
	}
	tables, err := tx.TablesOfRun(id)
	waits := false
	for _, row := range tables {
		if row.State == api.Requested || row.State == api.Authorized || row.Reason == "used" {
			waits = waits || row.State == api.Requested
			continue
		}
		table, err := rs.c.Tables.Load(tx, row.ID)
		if err != nil {
			return standing{}, err
		}
		why := fault.New(fault.NeedsPerson, "the rows are not approved. %s", table.Explanation)
		if table.Reason == string(fault.SwitchedOff) {
			why = fault.New(fault.SwitchedOff, "%s", table.Explanation)
		}
		return standing{over: why.Next("Nothing more is sent. See %s", rs.c.Tables.View(table).ApprovalURL)}, nil
	}
	return standing{ready: !waits && err == nil, waits: waits}, err
}
