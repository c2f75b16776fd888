package registry

import (
	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

// Opened is a session's first audit record.
type Opened struct {
	Scope authority.Scope `json:"scope"`
}

// EventKind implements audit.Content.
func (Opened) EventKind() string { return "session.opened" }

// Ended is the audit record of a session's end.
type Ended struct{ api.Ending }

// EventKind implements audit.Content.
func (Ended) EventKind() string { return "session.ended" }

// Rewound is the record, in a replay's session, of the session that it replays.
type Rewound struct {
	By   identity.Actor `json:"by"`
	From string         `json:"from"`
	To   int64          `json:"to"`
}

// EventKind implements audit.Content.
func (Rewound) EventKind() string { return "session.rewound" }

// Replayed is the record, in a session that plays the queue, of a write that it makes again.
type Replayed struct {
	From   string `json:"from"`
	Effect string `json:"effect"`
}

// EventKind implements audit.Content.
func (Replayed) EventKind() string { return "session.replayed" }

// SignInResumed is the record of a session that started with a kept sign-in.
type SignInResumed struct {
	KeptBy string `json:"kept_by"`
	KeptIn string `json:"kept_in"`
}

// EventKind implements audit.Content.
func (SignInResumed) EventKind() string { return "sign_in.resumed" }

type paused struct {
	api.Pause
	By *identity.Actor `json:"by"`
}

func (paused) EventKind() string { return "session.paused" }

type resumed struct {
	Detail string         `json:"detail"`
	By     identity.Actor `json:"by"`
}

func (resumed) EventKind() string { return "session.resumed" }

// afterErasure stands in for a record that comes after its session was erased.
type afterErasure struct {
	kind    string
	Session string `json:"session"`
}

func (e afterErasure) EventKind() string { return e.kind }
