package change

import "encoding/json"

// A Kind is a sort of write. It settles whether a write can be edited, how it is verified and how it is undone.
type Kind string

// The kinds.
const (
	// Request is an HTTP request or a socket message.
	Request Kind = "request"
	// Patch changes files.
	Patch Kind = "patch"
	// Input is a key or a click that submits, in a terminal or on a desktop.
	Input Kind = "input"
	// Consent accepts a dialog. It changes only the session itself.
	Consent Kind = "consent"
)

// A Verification is a way to learn whether a write worked.
type Verification int

// The verification methods.
const (
	// ByReadback uses the readback of a declared operation. With none, a person is asked.
	ByReadback Verification = iota
	// ByCheck uses the write's own Check.
	ByCheck
	// ByApproval needs nothing more: the approval is the outcome.
	ByApproval
)

type rules struct {
	editable   bool
	verified   Verification
	undoAction string
}

var kinds = map[Kind]rules{
	Request: {editable: true, verified: ByReadback},
	Patch:   {verified: ByCheck, undoAction: "propose"},
	Input:   {verified: ByReadback},
	Consent: {verified: ByApproval},
}

// Editable reports whether an approver may change such a write, or make a rule of it.
func (k Kind) Editable() bool { return kinds[k].editable }

// Verified returns how such a write is verified.
func (k Kind) Verified() Verification { return kinds[k].verified }

// UndoAction returns the action that reverses such a write from its Check, or "" if only a declared operation can.
func (k Kind) UndoAction() string { return kinds[k].undoAction }

// A Check is what any process needs to verify a write, and to reverse it, after its session has gone.
type Check struct {
	// Kind says which code can read Data.
	Kind Kind `json:"kind"`
	// Source identifies what is examined, and Expect says in words what must be found there.
	Source string          `json:"source"`
	Expect string          `json:"expect"`
	Data   json.RawMessage `json:"data"`
}

// Failed reports whether the target turned a write down, or answered it with an error.
func Failed(r *Response) bool { return r != nil && (r.Refused || r.Status >= 400) }
