package effect

import (
	"context"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// CanSendBack reports whether a person may return the write to its agent.
func (e *Effect) CanSendBack() bool { return e.Unsent() && e.Write != nil && !e.Scope.Strict }

// SendBack denies an unsent write, with a note for its agent. Unlike Reject, it leaves the session
// running and remembers nothing, so the agent may offer a corrected write, under the same operation id.
func (d *Decisions) SendBack(ctx context.Context, person identity.Actor, id, note string) (*Effect, error) {
	return d.decideOne(ctx, person, id, note, func(tx *store.Tx, e *Effect, decision *approval.Decision) error {
		switch {
		case e.Scope.Strict:
			return fault.New(fault.Prohibited, "under the profile of %s, a write cannot be sent back", e.Scope.Target).Next("Approve it, or reject it.")
		case !e.CanSendBack():
			return tooLate(e, "sent back")
		case decision.Note == "":
			return fault.New(fault.InvalidInput, "a write is sent back with a note").Next("Tell the agent what to change.")
		}
		e.Approval, e.Decision, e.Obstacle, e.Drift = api.ApprovalRequired, decision, nil, nil
		e.Reason, e.Explanation = api.SentBack, decision.By.Name+" sent it back, and the agent may offer a corrected write. The note: "+decision.Note
		return d.records.move(tx, e, Event{Name: api.SentBack, Decision: decision}, api.Denied)
	})
}
