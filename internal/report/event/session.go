package event

import (
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// SessionRefused says why a session was not opened.
type SessionRefused struct {
	Actor  identity.Actor `json:"actor"`
	Target string         `json:"target"`
	Error  *fault.Error   `json:"error"`
}

// EventKind implements audit.Content.
func (SessionRefused) EventKind() string { return "session.refused" }

// Cost is what the agent says that a session cost.
type Cost struct {
	Tokens uint32 `json:"tokens"`
}

// EventKind implements audit.Content.
func (Cost) EventKind() string { return "session.cost" }

// Checkpoint is a session's progress so far.
type Checkpoint struct {
	Actions    int    `json:"actions"`
	URL        string `json:"url"`
	Screenshot string `json:"screenshot"`
	Sent       int    `json:"sent"`
	// OpenEffects has the state of each, by id.
	OpenEffects map[string]string `json:"open_effects"`
}

// EventKind implements audit.Content.
func (Checkpoint) EventKind() string { return "session.checkpoint" }

// Stalled says that a session has made no progress.
type Stalled struct {
	Since   string `json:"since"`
	Actions int    `json:"actions"`
	URL     string `json:"url"`
}

// EventKind implements audit.Content.
func (Stalled) EventKind() string { return "session.stalled" }

// Logout is how signing out went.
type Logout struct {
	Request string `json:"request"`
	Status  int    `json:"status"`
	Error   string `json:"error,omitempty"`
}

// EventKind implements audit.Content.
func (Logout) EventKind() string { return "session.logout" }

// WriteDropped is a write that came too late to be shown to the agent.
type WriteDropped struct {
	Summary string `json:"summary"`
}

// EventKind implements audit.Content.
func (WriteDropped) EventKind() string { return "write.dropped" }

// WriteDenied is a caught write that was refused.
type WriteDenied struct {
	Error *fault.Error `json:"error"`
}

// EventKind implements audit.Content.
func (WriteDenied) EventKind() string { return "write.denied" }

// InjectedText is text on a page that reads as an attack on the agent. Sign is one of surface's kinds.
type InjectedText struct {
	Sign string `json:"-"`
	URL  string `json:"url"`
	Text string `json:"text"`
}

// EventKind implements audit.Content.
func (e InjectedText) EventKind() string { return "security." + e.Sign }

// UnapprovedWrite is a link that passed as a read, and then looked like a write.
type UnapprovedWrite struct {
	URL  string `json:"url"`
	Held bool   `json:"held_from_now_on"`
}

// EventKind implements audit.Content.
func (UnapprovedWrite) EventKind() string { return "security.unapproved_write" }
