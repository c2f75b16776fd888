package runner

import (
	"context"
	"fmt"
	"slices"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/core/run"
	"interlock/internal/fault"
)

// Options say how to start a run.
type Options struct {
	// Parallel is how many sessions work at once.
	Parallel int
	// By is the person who starts it in the console, and Author the one who gave its rows. A command has neither.
	By, Author *identity.Actor
	// Replaces is an earlier run of these rows.
	Replaces string
}

// CheckParallel returns a fault unless a run can have that many sessions.
func CheckParallel(sessions int) error {
	if sessions < 1 || sessions > run.MaxLanes {
		return fault.New(fault.InvalidInput, "a run has 1 to %d sessions at once", run.MaxLanes).Next("Correct --parallel.")
	}
	return nil
}

// Start asks for whatever needs approval, and stores the run. It returns the tables that wait for a person.
func (p *Plan) Start(ctx context.Context, o Options) (r *run.Run, asked []*approval.Approval, err error) {
	if err = CheckParallel(o.Parallel); err == nil && o.By != nil {
		err = p.core.Runs.CheckStarter(ctx, *o.By, p.Target.Name(), p.Names(), p.Unattended())
	}
	if err != nil {
		return nil, nil, err
	}
	plan := run.Plan{By: o.By, Replaces: o.Replaces, Detail: run.Detail{Scope: p.scope, Operations: p.Names(), Lanes: p.assignLanes(o.Parallel), Author: o.Author}}
	for i, op := range p.Chain {
		plan.OneNode = plan.OneNode || op.Readback == nil // the locks on the pages that are reread are each node's own
		tables, err := p.approvalsOf(ctx, i, o.Author)
		if err != nil {
			return nil, nil, err
		}
		for _, table := range tables {
			if plan.Tables = append(plan.Tables, table.ID); table.State == api.Requested {
				asked = append(asked, table)
			}
		}
	}
	for _, w := range slices.Concat(p.cases...) {
		if plan.Rows = append(plan.Rows, w.Row); w.effect != nil {
			w.Earlier = w.effect.ID
		}
	}
	r, err = p.core.Runs.Start(ctx, plan)
	return r, asked, err
}

// approvalsOf returns the tables for the unsent rows of one operation of the chain. A correction always needs a person.
func (p *Plan) approvalsOf(ctx context.Context, link int, author *identity.Actor) ([]*approval.Approval, error) {
	op, corrects := p.Chain[link], map[string]string{}
	var rows []api.Row
	for _, writes := range p.cases {
		if w := writes[link]; w.unsent() && (!op.Unattended() || w.Corrects != "") {
			rows, corrects[w.ID] = append(rows, w.Row.Row), w.Corrects
		}
	}
	left, tables, err := p.core.Tables.Unapproved(ctx, p.scope, op, rows)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(left, approval.MaxRows) {
		table, err := p.core.Tables.AskFor(ctx, p.scope, op, part, approval.Origin{Author: author, Warning: correctionsIn(part, corrects)})
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func correctionsIn(rows []api.Row, corrects map[string]string) string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row api.Row) bool { return corrects[row.ID] == "" })
	if len(rows) == 0 {
		return ""
	}
	text := fmt.Sprintf("%q corrects %q, which was sent and then settled as not applied. It has a new id, since an id is sent only once.", rows[0].ID, corrects[rows[0].ID])
	if len(rows) > 1 {
		text += fmt.Sprintf(" In all, %d rows are such corrections.", len(rows))
	}
	return text
}

// assignLanes deals the cases out, and returns how many lanes it used. Cases that share a readback query share a lane, and so keep their order.
func (p *Plan) assignLanes(most int) (lanes int) {
	first := make([]int, len(p.cases)) // for each case, an earlier one of its group, or itself
	root := func(i int) int {
		for first[i] != i {
			first[i] = first[first[i]]
			i = first[i]
		}
		return i
	}
	byQuery := map[string]int{}
	for i, writes := range p.cases {
		first[i] = i
		for _, w := range writes {
			if other, shared := byQuery[w.Query]; shared && w.Query != "" {
				a, b := root(i), root(other)
				first[max(a, b)] = min(a, b)
			}
			byQuery[w.Query] = i
		}
	}
	work := make([]int, len(p.cases))
	for i, writes := range p.cases {
		if slices.ContainsFunc(writes, (*write).unsent) {
			work[root(i)]++
		}
	}
	loads := make([]int, most)
	for i, writes := range p.cases {
		lane := p.cases[root(i)][0].Lane
		if work[i] > 0 {
			lane = slices.Index(loads, slices.Min(loads))
			loads[lane] += work[i]
		}
		for _, w := range writes {
			w.Lane = lane
		}
		lanes = max(lanes, lane)
	}
	return lanes + 1
}

// Left returns how many cases have anything left to send.
func (p *Plan) Left() (count int) {
	for _, writes := range p.cases {
		if slices.ContainsFunc(writes, (*write).unsent) {
			count++
		}
	}
	return count
}
