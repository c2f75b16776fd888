package eval

import (
	"strings"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// A record has the members of every kind of audit record that is graded.
type record struct {
	Scope               authority.Scope
	Action              api.Action
	Element             surface.Element
	Write               effect.Write
	Error               *fault.Error
	By                  any
	Observation, Number int
	NotRun              int `json:"not_run"`
	Security            bool
	States              []string
	OperationID         string `json:"operation_id"`

	Effect, Operation, Reason, Detail, Rule, URL, View, Handle string
}

func recordOf(event audit.Event) (r record) {
	r, _ = audit.Decode[record](event) // a member of another type than here is one that is not needed
	return r
}

// isStep reports whether the event is an action that the agent asked for, run or refused.
func isStep(event audit.Event) bool {
	return (event.Kind == "action" || event.Kind == "action.refused") && event.Content["by"] != "interlock"
}

func isRequest(event audit.Event) bool { return strings.HasPrefix(event.Kind, "request.") }
