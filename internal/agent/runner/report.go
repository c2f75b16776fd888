package runner

import (
	"cmp"
	"fmt"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/policy"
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
	// AppMessage is the app's own words for a refusal or a failure.
	AppMessage string `json:"app_message,omitempty"`
	// Unmet is what the readback expected, against what it found.
	Unmet []policy.Unmet `json:"unmet,omitempty"`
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
				o.explain(w)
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

// explain adds what the app said of a write that is not verified, and what its readback found.
func (o *Outcome) explain(w *write) {
	e, sent := w.effect, w.effect.Sending
	if sent == nil || e.State == api.Verified {
		return
	}
	// Only a false condition was judged by the records; after any other mismatch there are none to show.
	if postcondition := w.op.Postcondition(); e.State == api.Escalated && postcondition != "" && strings.HasSuffix(e.Explanation, ": "+postcondition+" is false.") {
		o.Unmet = w.op.Readback.Unmet(policy.Evidence{Params: sent.Params, Before: sent.Baseline, Added: sent.Added, Changed: sent.Changed})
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
