package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// An Outcome is what became of one row: of its first write that is not verified, or else of its last.
type Outcome struct {
	Line        int                `json:"line,omitempty"`
	OperationID string             `json:"operation_id"`
	Operation   string             `json:"operation"`
	State       string             `json:"state"`
	SentNow     bool               `json:"sent_now"`
	Effect      string             `json:"effect,omitempty"`
	Detail      string             `json:"detail,omitempty"`
	Drift       []fault.Difference `json:"drift,omitempty"`
	// AppMessage is the app's own words for a refusal or a failure.
	AppMessage string `json:"app_message,omitempty"`
	// Unmet is what the readback expected, against what it found.
	Unmet []policy.Unmet `json:"unmet,omitempty"`
	// URL is where a person reconciles it, or lifts its rejection.
	URL string `json:"url,omitempty"`
}

// Outcomes explains every case.
func (rep *Report) Outcomes(ctx context.Context) (outcomes []Outcome, err error) {
	cases := rep.Cases()
	outcomes = make([]Outcome, len(cases))
	for i := 0; i < len(cases) && err == nil; i++ {
		outcomes[i], err = rep.Explain(ctx, cases[i])
	}
	return outcomes, err
}

// Explain says what became of a row, and why.
func (rep *Report) Explain(ctx context.Context, row Status) (Outcome, error) {
	o := Outcome{Line: row.Line, OperationID: row.ID, Operation: row.Operation, State: row.State, SentNow: row.SentNow}
	if f := row.Failure; f != nil && row.State != api.Verified {
		o.Detail, o.Drift = f.Message, f.Drift
	}
	switch {
	case row.State == LeftOut:
		o.Detail = "The approver left it out."
		return o, nil
	case row.State == api.Verified, row.Holder.ID == "":
		o.Effect = row.Holder.ID
		return o, nil
	}
	e, err := rep.core.Proposals.Find(ctx, rep.scope, row.Operation, row.Row.Row)
	if e == nil || err != nil {
		return o, err
	}
	v := rep.core.Effects.View(e)
	o.Effect, o.Detail = v.ID, cmp.Or(o.Detail, v.Detail)
	if o.explain(e, rep.operations[row.Operation]); e.Unresolved() || v.Approval == api.Rejected {
		o.URL = v.ApprovalURL
	} else if e.Unsent() {
		o.Detail = "session " + v.Session + " has it in hand"
	}
	return o, nil
}

// explain adds what the app said of a write that is not verified, and what its readback found. Op is nil on a node that lacks it.
func (o *Outcome) explain(e *effect.Effect, op *policy.Operation) {
	sent := e.Sending
	if sent == nil || e.State == api.Verified {
		return
	}
	// Only a false condition was judged by the records; after any other mismatch there are none to show.
	if op != nil && e.State == api.Escalated && op.Postcondition() != "" && strings.HasSuffix(e.Explanation, ": "+op.Postcondition()+" is false.") {
		o.Unmet = op.Readback.Unmet(policy.Evidence{Params: sent.Params, Before: sent.Baseline, Added: sent.Added, Changed: sent.Changed})
	}
	var parts []string
	for _, u := range o.Unmet {
		parts = append(parts, fmt.Sprintf("for %s it expected %s, and found %s", u.What, u.Expected, u.Found))
	}
	if parts != nil {
		o.Detail = "The readback did not confirm it: " + strings.Join(parts, "; ") + "."
	}
	if sent.Response != nil {
		o.AppMessage = sent.Response.Message
	}
}

// Outcomes lists the rows of a plan that could not be started, as earlier runs left them.
func (p *Plan) Outcomes(ctx context.Context) []Outcome {
	rep := newReport(ctx, p.core, p.scope, p.Names()...)
	for _, w := range slices.Concat(p.cases...) {
		w.Holder = holderOf(w.effect)
		rep.add(w.op.Name(), w.Row, false)
	}
	outcomes, _ := rep.Outcomes(context.WithoutCancel(ctx)) // the caller has an error to report already
	return outcomes
}
