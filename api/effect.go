package api

// The states of an effect. A table is Requested while it waits, and Authorized once it is approved.
const (
	Requested    = "requested"
	Authorized   = "authorized"
	SessionReady = "session_ready"
	Observing    = "observing"
	Prepared     = "prepared"
	Staged       = "staged_or_commit_ready"
	Committing   = "committing"
	Unknown      = "effect_unknown"
	Verified     = "verified"
	Compensated  = "compensated"
	Escalated    = "escalated"
	Denied       = "denied"
	Expired      = "expired"
	// Passed is for a request that a person let through as a read.
	Passed = "passed"
	// Queued is for a write that waits for a decision, or for its turn, with no page behind it.
	Queued = "queued"
)

// Where approval stands.
const (
	ApprovalNone     = "none"
	ApprovalRequired = "required"
	ApprovalPending  = "pending"
	Approved         = "approved"
	Rejected         = "rejected"
)

// SentBack is the reason of a write that a person has returned to its agent, with a note.
const SentBack = "sent_back"

// Whether the write left.
const (
	SentNo    = "no"
	SentMaybe = "maybe"
	SentYes   = "yes"
)

// What the readback found.
const (
	ReadbackNone    = "none"
	ReadbackPending = "pending"
	Matched         = "matched"
	Mismatched      = "mismatched"
)

// An Effect is a write, or a table of parameters to approve ahead, as agents and people see it.
type Effect struct {
	ID            string         `json:"id"`
	Session       string         `json:"session"`
	State         string         `json:"state"`
	Reason        string         `json:"reason,omitempty"`
	Detail        string         `json:"detail,omitempty" doc:"The reason, in words"`
	Target        string         `json:"target,omitempty"`
	Operation     string         `json:"operation,omitempty"`
	OperationID   string         `json:"operation_id,omitempty"`
	Params        map[string]any `json:"params,omitempty"`
	Postcondition string         `json:"postcondition,omitempty"`
	Digest        string         `json:"digest,omitempty" doc:"Of the write as it was caught"`
	CreatedAt     string         `json:"created_at"`
	ExpiresAt     string         `json:"expires_at,omitempty"`
	Kind          string         `json:"kind,omitempty" enum:"request,patch,input,consent" doc:"Of the write. A consent only lets the agent accept a dialog"`
	Likely        string         `json:"likely,omitempty" enum:"read,write" doc:"A guess, which only chooses the question"`
	Subject       *Subject       `json:"subject,omitempty"`
	Changes       []Change       `json:"changes,omitempty"`
	Purpose       string         `json:"purpose,omitempty" doc:"The agent's own words"`
	Shapes        []string       `json:"shapes,omitempty" doc:"In words, what remembering it would let through"`
	Summary       string         `json:"summary,omitempty"`
	Fields        []Field        `json:"fields" doc:"As caught or, once sent, as sent"`
	Renewed       []string       `json:"renewed,omitempty" doc:"Of a queued write: the names of its tokens, the only fields that may differ when it is sent"`
	ReplayedIn    string         `json:"replayed_in,omitempty" doc:"Of a queued write: the session that made it again"`
	Edited        bool           `json:"edited,omitempty" doc:"The approver changed what was sent"`
	Warning       string         `json:"warning,omitempty"`
	Approval      string         `json:"approval" enum:"none,required,pending,approved,rejected"`
	ApprovalURL   string         `json:"approval_url,omitempty" doc:"Carries no authority"`
	Sent          string         `json:"sent" enum:"no,maybe,yes"`
	Response      *Response      `json:"response,omitempty"`
	Readback      string         `json:"readback" enum:"none,pending,matched,mismatched"`
	VerifiedBy    string         `json:"verified_by,omitempty" enum:"readback,person,reread"`
	Reread        *Reread        `json:"reread,omitempty"`
	Returned      map[string]any `json:"returned,omitempty" doc:"Of a verified operation: values from its readback, such as the new record's number"`
	Drift         []Difference   `json:"drift,omitempty" doc:"What was expected, against what was seen"`
	Rows          []Row          `json:"rows,omitempty" doc:"Set for a table of parameters to approve ahead"`
	Ahead         string         `json:"approved_in,omitempty" doc:"The table in which its parameters were approved"`
	Compensation  *Compensation  `json:"compensation,omitempty" doc:"What to prepare in order to undo it"`
	Compensates   string         `json:"compensates,omitempty"`
	CompensatedBy string         `json:"compensated_by,omitempty"`
	Erased        bool           `json:"erased,omitempty"`
}

// An Outcome is how a write that was queued stands, in brief.
type Outcome struct {
	Effect   string   `json:"effect"`
	State    string   `json:"state"`
	Approval string   `json:"approval"`
	Reason   string   `json:"reason,omitempty"`
	Detail   string   `json:"detail,omitempty"`
	Target   string   `json:"target"`
	Record   string   `json:"record,omitempty"`
	Changes  []string `json:"changes,omitempty" doc:"The first two, in brief"`
}

// A Row is one case of an operation.
type Row struct {
	ID     string         `json:"operation_id"`
	Params map[string]any `json:"params"`
}

// A Compensation is what would undo an effect: an operation, which goes by that effect's operation id, or else an action.
type Compensation struct {
	Operation   string            `json:"operation,omitempty"`
	OperationID string            `json:"operation_id,omitempty"`
	Params      map[string]any    `json:"params,omitempty" doc:"Those that the effect fixes"`
	Action      map[string]string `json:"action,omitempty" doc:"To stage, where there is no operation"`
}
