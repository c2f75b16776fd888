// Package runner plays a declared operation for many rows, with no model. It
// is an agent like any other: it goes through the same tools and guards. It
// keeps no state of its own, so a second run sends only what was never sent.
package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
)

// A Problem is what is wrong with one row.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Run is an operation and its checked rows.
type Run struct {
	Core   *core.Core
	Host   *session.Host
	Target *policy.Target
	Task   string
	// Waiting is told of a table that a person must approve before anything is sent.
	Waiting func(api.Effect)
	// Progress is told how many rows have been dealt with.
	Progress func(done int)

	scope    authority.Scope
	chain    []*policy.Operation
	rows     [][]*write        // for each case, one for each operation of the chain
	reading  map[string]*write // by readback query, the latest that may hold it
	tables   []*approval.Approval
	sessions sessions
}

// A write is one operation of one case.
type write struct {
	line    int
	op      *policy.Operation
	row     api.Row
	query   string
	effect  *effect.Effect // the holder of its id
	sentNow bool
	failure error // why this run did not send it
}

// Plan checks every case, and finds what became of each in earlier runs. It sends nothing.
func (r *Run) Plan(ctx context.Context, op *policy.Operation, cases []Case) (problems []Problem, err error) {
	r.chain, r.reading = r.Target.Chain(op), map[string]*write{}
	if r.scope, err = r.Core.Authority.Scope(ctx, authority.Request{Actor: identity.Runner(r.Target.Tenant), Target: r.Target.Name(), Task: r.Task}); err != nil {
		return nil, err
	}
	for _, link := range r.chain {
		if len(link.Steps) == 0 {
			return nil, fault.New(fault.InvalidInput, "%s declares no steps, so it cannot run with no model", link.Name()).
				Next("Add steps to it in the policy; `interlock suggest` drafts them.")
		}
	}
	lines := map[string]int{}
	for _, c := range cases {
		if first, repeated := lines[c.ID]; repeated && c.ID != "" {
			problems = append(problems, Problem{c.Line, fmt.Sprintf("the id %q is also on line %d; each row needs its own", c.ID, first)})
			continue
		}
		lines[c.ID] = c.Line
		var writes []*write
		for _, link := range r.chain {
			w, err := r.planWrite(ctx, link, c)
			if fault.Is(err, fault.Unavailable) {
				return nil, err
			} else if err != nil {
				problems = append(problems, Problem{c.Line, err.Error()})
				break
			}
			writes = append(writes, w)
		}
		r.rows = append(r.rows, writes)
	}
	return problems, nil
}

func (r *Run) planWrite(ctx context.Context, op *policy.Operation, c Case) (*write, error) {
	fixed, err := r.Core.Proposals.UndoParams(ctx, r.Target, op.Name(), c.ID)
	if err != nil {
		return nil, err
	}
	params := policy.Params{}
	for name := range op.Params {
		if value, given := c.Params[name]; given {
			params[name] = value
		} else if value, known := fixed[name]; known {
			params[name] = value
		}
	}
	w := &write{line: c.Line, op: op, row: api.Row{ID: c.ID}}
	if len(params) < len(op.Params) && r.Target.Compensates(op) { // an earlier run may have undone it, with params that are no longer to be had
		if w.effect, err = r.Core.Proposals.Find(ctx, r.scope, op.Name(), w.row); w.effect != nil && w.effect.Sent != api.SentNo {
			w.row.Params = w.effect.Params
			return w, nil
		} else if err != nil && w.effect == nil {
			return nil, err
		}
		missing := slices.DeleteFunc(slices.Sorted(maps.Keys(op.Params)), func(name string) bool { _, known := params[name]; return known })
		return nil, fault.New(fault.InvalidInput, "%q is missing: either nothing that %s undoes has the id %q, or the policy's compensate could not work it out", missing[0], op.Name(), c.ID).
			Next("Check both, or give the parameter.")
	}
	if w.row.Params, err = session.WithDigests(r.Target, op, params); err != nil {
		return nil, err
	}
	if w.query, err = r.Core.Proposals.CheckRow(r.Target, op, w.row); err != nil {
		return nil, err
	}
	if err = r.refresh(ctx, w); w.effect != nil && !w.effect.Settled() {
		r.reading[w.query] = w
	}
	return w, err
}

func (r *Run) refresh(ctx context.Context, w *write) error {
	e, err := r.Core.Proposals.Find(ctx, r.scope, w.op.Name(), w.row)
	if err == nil {
		w.effect = e
	}
	return err
}
