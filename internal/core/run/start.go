package run

import (
	"context"
	"encoding/json"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// MaxLanes is the most sessions that one run has at once.
const MaxLanes = store.MaxRunJobs

// A Plan is a run that has been checked and not yet stored.
type Plan struct {
	Detail
	Rows []*Row
	// Tables are those that approve its rows, or have been asked to.
	Tables []string
	// By is the person who starts it in the console, or nil for a command, which then calls Follow.
	By *identity.Actor
	// Replaces is an earlier run of these rows, if the caller knows of one.
	Replaces string
}

// CheckStarter returns nil if the person may start a run of these operations. Unattended is whether any needs no approval.
func (rs *Runs) CheckStarter(ctx context.Context, person identity.Actor, target string, operations []string, unattended bool) error {
	// A trail that does not exist stands for one of this process.
	if err := rs.c.Authority.Check(ctx, person, authority.Deciding("")); err != nil {
		return err
	}
	level := policy.Write
	if unattended {
		level = policy.Execute
	}
	switch {
	case !reaches(person, target, operations) || person.Reach.Ceiling() < level:
		return fault.New(fault.Forbidden, "the key of %s does not cover this operation", person.Name).Next("Have someone else start the run.")
	case unattended && !person.Can(identity.Administer):
		return fault.New(fault.Forbidden, "this operation's rows are sent with no approval, so only an admin can start a run of it").Next("Have an admin start the run.")
	}
	return nil
}

// Start stores a run. It takes the place of any open run of the same rows, so that stopping the latest stops the sending.
func (rs *Runs) Start(ctx context.Context, p Plan) (*Run, error) {
	now := rs.c.Now()
	r := &Run{Detail: p.Detail, Tenant: p.Scope.Actor.Tenant, Run: store.Run{
		ID: store.NewID("r"), Target: p.Scope.Target, Guarded: p.Scope.Guarded, State: store.RunOpen, CreatedAt: now.UnixMilli(),
	}}
	r.Scope.Session, r.Scope.Expires = r.ID, now.Add(identity.MaxApprovalLife)
	parts := append([]string{"run", r.Target}, r.Operations...)
	for _, row := range p.Rows {
		text, _ := json.Marshal(row.Row) // plain data
		parts = append(parts, string(text))
	}
	return r, rs.c.DB.Write(ctx, r.Tenant, func(tx *store.Tx) (err error) {
		if r.RowsKey, err = rs.c.Keys.Hash(tx, true, parts...); err != nil {
			return err
		}
		if err := rs.replace(tx, r, p.Replaces); err != nil {
			return err
		}
		if err := rs.save(tx, r, event{name: "started", Detail: &r.Detail, Tables: p.Tables, By: p.By}); err != nil {
			return err
		}
		for i := 0; i < len(p.Tables) && err == nil; i++ {
			err = tx.LinkRun(r.ID, p.Tables[i])
		}
		for i := 0; i < r.parts() && err == nil; i++ {
			part := store.RunPart{Number: i, LeaseUntil: r.CreatedAt}
			if i == 0 && p.By == nil {
				part.Holder, part.LeaseUntil = starter, now.Add(Lease).UnixMilli()
			}
			err = tx.SaveRunPart(r.ID, part)
		}
		if err != nil {
			return err
		}
		return rs.addRows(tx, r, p.Rows)
	})
}

func (rs *Runs) replace(tx *store.Tx, next *Run, named string) error {
	why := fault.New(fault.Conflict, "the same rows were started again, as run %s", next.ID).Next("That run goes on from here.")
	open, err := tx.OpenRuns()
	for i := 0; i < len(open) && err == nil; i++ {
		if open[i].RowsKey == next.RowsKey || open[i].ID == named {
			err = rs.end(tx, open[i].ID, ending{why: why, next: next.ID})
		}
	}
	return err
}

func (r *Run) parts() int {
	if r.OneNode {
		return 1
	}
	return r.Lanes
}
