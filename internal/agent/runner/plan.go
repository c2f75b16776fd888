// Package runner plays a declared operation for many rows, with no model. It is an agent like any other: it goes
// through the same tools and guards. What was sent is known from the operation ids, so a second run sends only what was never sent.
//
// Check makes a Plan, Plan.Start stores it as a run, a Player sends its rows on whichever node takes them, and Read reports on them.
package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
)

// A Problem is what is wrong with one row.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Plan is an operation and its checked rows.
type Plan struct {
	*Operation
	scope authority.Scope
	cases [][]*write // for each, one for each operation of the chain
}

// A write is one operation of one case.
type write struct {
	*run.Row
	op      *policy.Operation
	effect  *effect.Effect // the holder of its id
	sentNow bool
}

// unsent reports whether the write could still be sent.
func (w *write) unsent() bool { return w.effect == nil || w.effect.Unsent() }

// Check checks every case, and finds what became of each in earlier runs. It changes nothing.
func (o *Operation) Check(ctx context.Context, task string, cases []Case) (p *Plan, problems []Problem, err error) {
	p = &Plan{Operation: o}
	if p.scope, err = o.core.Authority.Scope(ctx, authority.Request{Actor: identity.Runner(o.Target.Tenant), Target: o.Target.Name(), Task: task}); err != nil {
		return nil, nil, err
	}
	if err := o.CheckSteps(); err != nil {
		return nil, nil, err
	}
	lines := map[string]int{}
	repeats := func(id string, line int) bool {
		first, repeated := lines[id]
		if repeated = repeated && id != ""; repeated {
			problems = append(problems, Problem{line, fmt.Sprintf("the id %q is also on line %d; each row needs its own", id, first)})
		} else {
			lines[id] = line
		}
		return repeated
	}
	for _, c := range cases {
		if repeats(c.ID, c.Line) {
			continue
		}
		writes, err := p.planCase(ctx, c)
		if fault.Is(err, fault.Unavailable) {
			return nil, nil, err
		} else if err != nil {
			problems = append(problems, Problem{c.Line, err.Error()})
		} else if last := writes[len(writes)-1]; last.ID == c.ID || !repeats(last.ID, c.Line) {
			p.cases = append(p.cases, writes)
		}
	}
	return p, problems, nil
}

func (p *Plan) planCase(ctx context.Context, c Case) (writes []*write, err error) {
	attempt := 1
	for _, op := range p.Chain {
		w, err := p.planWrite(ctx, op, c, attempt)
		for ; w != nil && wasCorrected(w.effect, err); w, err = p.planWrite(ctx, op, c, attempt) {
			attempt++
		}
		if w != nil && w.effect != nil && w.effect.Unresolved() && fault.Is(err, fault.Conflict) {
			return nil, fault.New(fault.Conflict, "%v. If the app did not take that one, say so at %s, and this row is then asked for as its correction",
				err, p.core.Effects.View(w.effect).ApprovalURL)
		} else if err != nil {
			return nil, err
		}
		writes = append(writes, w)
	}
	return writes, nil
}

// wasCorrected reports whether a row's id was sent with other values, which a person has settled as not applied.
func wasCorrected(holder *effect.Effect, err error) bool {
	return fault.Is(err, fault.Conflict) && holder != nil && holder.State == api.Denied && holder.Reason == "not_applied"
}

// planWrite gives each attempt after the first an id of its own, since an id is sent at most once.
func (p *Plan) planWrite(ctx context.Context, op *policy.Operation, c Case, attempt int) (*write, error) {
	w := &write{Row: &run.Row{Row: api.Row{ID: c.ID}, Line: c.Line}, op: op}
	if attempt > 1 {
		w.ID, w.Corrects = fmt.Sprint(c.ID, "#", attempt), c.ID
	}
	fixed, err := p.core.Proposals.UndoParams(ctx, p.Target, op.Name(), w.ID)
	if err != nil {
		return nil, err
	}
	params := policy.Params{}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(op.Params)) {
		if value, given := c.Params[name]; given {
			params[name] = value
		} else if value, known := fixed[name]; known {
			params[name] = value
		} else if !op.IsOptional(name) {
			missing = append(missing, name)
		}
	}
	if missing != nil && p.Target.Compensates(op) {
		return p.planUndone(ctx, w, missing[0])
	}
	if w.Params, err = session.WithDigests(p.Target, op, params); err != nil {
		return nil, err
	}
	if w.Query, err = p.core.Proposals.CheckRow(p.Target, op, w.Row.Row); err != nil {
		return nil, err
	}
	w.effect, err = p.core.Proposals.Find(ctx, p.scope, op.Name(), w.Row.Row)
	return w, err
}

// planUndone is for a compensation that an earlier run may have sent, with parameters that are no longer to be had.
func (p *Plan) planUndone(ctx context.Context, w *write, missing string) (_ *write, err error) {
	if w.effect, err = p.core.Proposals.Find(ctx, p.scope, w.op.Name(), w.Row.Row); w.effect != nil && w.effect.Sent != api.SentNo {
		w.Params = w.effect.Params
		return w, nil
	} else if err != nil && w.effect == nil {
		return nil, err
	}
	return nil, fault.New(fault.InvalidInput, "%q is missing: either nothing that %s undoes has the id %q, or the policy's compensate could not work it out", missing, w.op.Name(), w.ID).
		Next("Check both, or give the parameter.")
}
