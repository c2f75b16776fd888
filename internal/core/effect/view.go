package effect

import (
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

// A View is an effect as agents and people see it.
type View struct {
	ID            string             `json:"id"`
	Session       string             `json:"session"`
	State         string             `json:"state"`
	Reason        string             `json:"reason,omitempty"`
	Detail        string             `json:"detail,omitempty" doc:"The reason, in words"`
	Target        string             `json:"target,omitempty"`
	Operation     string             `json:"operation,omitempty"`
	OperationID   string             `json:"operation_id,omitempty"`
	Params        map[string]any     `json:"params,omitempty"`
	Postcondition string             `json:"postcondition,omitempty"`
	Digest        string             `json:"digest,omitempty" doc:"Of the write as it was caught"`
	CreatedAt     string             `json:"created_at"`
	ExpiresAt     string             `json:"expires_at,omitempty"`
	Summary       string             `json:"summary,omitempty"`
	Fields        []change.Field     `json:"fields" doc:"As caught or, once sent, as sent"`
	Edited        bool               `json:"edited,omitempty" doc:"The approver changed what was sent"`
	Warning       string             `json:"warning,omitempty"`
	Approval      string             `json:"approval" enum:"none,required,pending,approved,rejected"`
	ApprovalURL   string             `json:"approval_url,omitempty" doc:"Carries no authority"`
	Sent          string             `json:"sent" enum:"no,maybe,yes"`
	Response      *change.Response   `json:"response,omitempty"`
	Readback      string             `json:"readback" enum:"none,pending,matched,mismatched"`
	VerifiedBy    string             `json:"verified_by,omitempty" enum:"readback,person"`
	Drift         []fault.Difference `json:"drift,omitempty" doc:"What was expected, against what was seen"`
	Rows          []Row              `json:"rows,omitempty" doc:"Set for a table of parameters to approve ahead"`
	Ahead         string             `json:"approved_in,omitempty" doc:"The table in which its parameters were approved"`
	Compensation  *Compensation      `json:"compensation,omitempty" doc:"What to prepare in order to undo it"`
	Compensates   string             `json:"compensates,omitempty"`
	CompensatedBy string             `json:"compensated_by,omitempty"`
	Erased        bool               `json:"erased,omitempty"`
}

func (en *Engine) urlOf(id string) string { return en.ConsoleURL + "/effects/" + id }

// View returns the effect's public shape.
func (en *Engine) View(e *Effect) View {
	v := View{
		ID: e.ID, Session: e.SessionID, State: e.State, Reason: e.Reason, Detail: e.Explanation, Target: e.Scope.Target,
		Operation: e.Operation, OperationID: e.OperationID, Params: e.Params, Postcondition: e.Postcondition,
		CreatedAt: audit.Timestamp(e.CreatedAt), Fields: []change.Field{}, Approval: e.Approval, Sent: e.Sent,
		Readback: e.Readback, VerifiedBy: e.VerifiedBy, Erased: e.Erased(),
		Drift: e.Drift, Rows: e.Rows, Ahead: e.Ahead, Compensation: en.compensation(e), Compensates: e.Compensates, CompensatedBy: e.CompensatedBy,
	}
	if !e.Erased() {
		v.ExpiresAt = audit.Timestamp(e.Scope.Expires.UnixMilli())
	}
	if e.Approval != ApprovalNone || e.Unresolved() {
		v.ApprovalURL = en.urlOf(e.ID)
	}
	if w := e.Write; w != nil {
		v.Digest, v.Summary, v.Fields, v.Warning = w.Digest, w.Summary, w.Fields, w.warning()
	}
	if e.Obstacle != nil && e.State == Staged {
		v.Reason, v.Detail = string(e.Obstacle.Code), e.Obstacle.Message
	}
	if s := e.Sending; s != nil {
		v.Params, v.Response = s.Params, s.Response
		if v.Edited = s.Digest != v.Digest; v.Edited {
			v.Fields = append([]change.Field{}, s.Fields...)
		}
	}
	return v
}
