package effect

import "slices"

// A State is a point in an effect's life.
type State = string

// The states.
const (
	Requested    State = "requested"
	Authorized   State = "authorized"
	SessionReady State = "session_ready"
	Observing    State = "observing"
	Prepared     State = "prepared"
	Staged       State = "staged_or_commit_ready"
	Committing   State = "committing"
	Unknown      State = "effect_unknown"
	Verified     State = "verified"
	Compensated  State = "compensated"
	Escalated    State = "escalated"
	Denied       State = "denied"
	Expired      State = "expired"
)

// transitions is the whole state machine. Nothing leads back to Committing,
// and nothing leads from it but Unknown.
var transitions = map[State][]State{
	Requested:    {Authorized, Denied, Expired},
	Authorized:   {SessionReady, Denied, Expired},
	SessionReady: {Observing, Denied, Expired},
	Observing:    {Prepared, Denied, Expired},
	Prepared:     {Staged, Denied, Expired},
	Staged:       {Committing, Prepared, Denied, Expired},
	Committing:   {Unknown},
	Unknown:      {Verified, Escalated, Denied},
	Escalated:    {Verified, Compensated, Denied},
	Verified:     {Compensated},
}

// toPrepared is walked in one step, since an effect begins in a session that is already open.
var toPrepared = []State{Authorized, SessionReady, Observing, Prepared}

func canMove(from, to State) bool { return slices.Contains(transitions[from], to) }

// Where approval stands.
const (
	ApprovalNone     = "none"
	ApprovalRequired = "required"
	ApprovalPending  = "pending"
	Approved         = "approved"
	Rejected         = "rejected"
)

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
