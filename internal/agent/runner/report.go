package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// The states of a row that are not an effect's.
const (
	NotSent = "not_sent"
	// LeftOut is for a row that the approver took out of its table.
	LeftOut = "left_out"
	// AlreadySo is for a row whose record had its values, so that nothing was sent.
	AlreadySo = string(fault.AlreadySo)
)

// IsDone reports whether a row in this state needs nothing more.
func IsDone(state string) bool {
	return state == api.Verified || state == AlreadySo || state == Rehearsed
}

// A Status is a row as it stands, known without decrypting its effect.
type Status struct {
	*run.Row
	Operation, State string
	SentNow          bool
}

// Sent reports whether the row has left, in this run or another.
func (s Status) Sent() bool { return s.Holder.Sent != "" && s.Holder.Sent != api.SentNo }

// A Report is the rows of a run or a table, at one moment.
type Report struct {
	Writes []Status

	core       *core.Core
	scope      authority.Scope
	perCase    int
	operations map[string]*policy.Operation // those that this node has
}

func newReport(ctx context.Context, c *core.Core, scope authority.Scope, names ...string) *Report {
	rep := &Report{core: c, scope: scope, perCase: max(1, len(names)), operations: map[string]*policy.Operation{}}
	for _, name := range names {
		if op, err := Find(ctx, c, scope.Actor.Tenant, scope.Target, name); err == nil {
			rep.operations[name] = op.Chain[0]
		}
	}
	return rep
}

func (rep *Report) add(operation string, row *run.Row, leftOut bool) {
	s, h := Status{Row: row, Operation: operation, State: NotSent}, row.Holder
	switch {
	case h.Reason == AlreadySo, h.ID == "" && row.Failure != nil && row.Failure.Code == fault.AlreadySo:
		s.State = AlreadySo
	case h.ID == "" && leftOut:
		s.State = LeftOut
	case h.ID != "" && !(&effect.Effect{Effect: store.Effect{State: h.State}}).Unsent():
		s.State = cmp.Or(h.State, api.Denied) // a rejected table holds it
	}
	s.SentNow = h.InRun && s.Sent()
	rep.Writes = append(rep.Writes, s)
}

// Cases returns, for each case, its first write that is not done, or else its last.
func (rep *Report) Cases() (cases []Status) {
	if rep.perCase == 1 {
		return rep.Writes
	}
	for writes := range slices.Chunk(rep.Writes, rep.perCase) {
		s := writes[len(writes)-1]
		if at := slices.IndexFunc(writes, func(w Status) bool { return !IsDone(w.State) }); at >= 0 {
			s = writes[at]
		}
		s.SentNow = slices.ContainsFunc(writes, func(w Status) bool { return w.SentNow })
		cases = append(cases, s)
	}
	return cases
}

// ParamsOf returns the parameters of all the writes of a row's case.
func (rep *Report) ParamsOf(row Status) map[string]any {
	if rep.perCase == 1 {
		return row.Params
	}
	all, first := map[string]any{}, row.Number/rep.perCase*rep.perCase
	for _, w := range rep.Writes[first:min(first+rep.perCase, len(rep.Writes))] {
		maps.Copy(all, w.Params)
	}
	return all
}

// Input returns the cases as they were given, for running them again.
func (rep *Report) Input() (cases []Case) {
	for _, s := range rep.Cases() {
		cases = append(cases, Case{Line: s.Line, ID: cmp.Or(s.Corrects, s.ID), Params: rep.ParamsOf(s)})
	}
	return cases
}
