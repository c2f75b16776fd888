package effect

import (
	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
)

// An Event is the audit record of one step of an effect. Its kind is "effect." and its name.
type Event struct {
	Name   string `json:"-"`
	Effect string `json:"effect"`
	// States lists the state that it was in, and then each that it went through.
	States []string           `json:"states,omitempty"`
	Reason string             `json:"reason,omitempty"`
	Detail string             `json:"detail,omitempty"`
	Drift  []fault.Difference `json:"drift,omitempty"`

	// Of "prepared".
	Operation   string        `json:"operation,omitempty"`
	OperationID string        `json:"operation_id,omitempty"`
	Params      policy.Params `json:"params,omitempty"`
	ApprovedIn  string        `json:"approved_in,omitempty"`
	Compensates string        `json:"compensates,omitempty"`
	// Of "staged", "commit_requested" and "twin_sent".
	Write   *Write `json:"write,omitempty"`
	Page    string `json:"page,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Purpose string `json:"purpose,omitempty"`
	Twin    *Twin  `json:"twin,omitempty"`
	// Of the queue: a write's tokens, the session that plays it, and what it waits for.
	Renewed []string `json:"renewed,omitempty"`
	Player  string   `json:"player,omitempty"`
	Waits   string   `json:"waits,omitempty"`
	// Of a person's decisions.
	Approval string             `json:"approval,omitempty"`
	Decision *approval.Decision `json:"decision,omitempty"`
	Applied  *bool              `json:"applied,omitempty"`
	// Of "not_sent", "committing" and "sent".
	Obstacle *fault.Error     `json:"obstacle,omitempty"`
	Sending  *Sending         `json:"sending,omitempty"`
	Response *change.Response `json:"response,omitempty"`
	// Of a readback.
	Query   string        `json:"query,omitempty"`
	Added   readback.Rows `json:"added,omitempty"`
	Changed readback.Rows `json:"changed,omitempty"`
	Reread  *api.Reread   `json:"reread,omitempty"`
	Matches *bool         `json:"matches,omitempty"`
	// By is the effect that compensated for it.
	By string `json:"by,omitempty"`
}

// EventKind implements audit.Content.
func (e Event) EventKind() string { return "effect." + e.Name }

// valuesRead is the audit record of a person reading an effect's values or, with no id, a list of them.
type valuesRead struct {
	Effect string         `json:"effect"`
	By     identity.Actor `json:"by"`
}

func (valuesRead) EventKind() string { return "values.read" }
