package runner

import (
	"cmp"

	"interlock/api"
	"interlock/internal/fault"
)

// NotSent is the state of a row that has no effect.
const NotSent = "not_sent"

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
	// URL is where a person reconciles it, or lifts its rejection.
	URL string `json:"url,omitempty"`
}

// Outcomes lists every row as it stands.
func (r *Run) Outcomes() []Outcome {
	outcomes := make([]Outcome, len(r.rows))
	for i, writes := range r.rows {
		o := &outcomes[i]
		for _, w := range writes {
			*o = Outcome{Line: w.line, OperationID: w.row.ID, Operation: w.op.Name(), State: NotSent, SentNow: o.SentNow || w.sentNow}
			if f := fault.From(w.failure); f != nil {
				o.Detail, o.Drift = f.Message, f.Drift
			}
			if w.effect != nil {
				v := r.Core.Effects.View(w.effect)
				o.State, o.Effect, o.Detail = v.State, v.ID, cmp.Or(o.Detail, v.Detail)
				if w.effect.Unresolved() || v.Approval == api.Rejected {
					o.URL = v.ApprovalURL
				} else if w.effect.Unsent() {
					o.State, o.Detail = NotSent, "session "+v.Session+" has it in hand"
				}
			}
			if o.State != api.Verified {
				break
			}
		}
	}
	return outcomes
}
