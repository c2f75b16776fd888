// Package event has the audit records of what happens inside a session. The session writes them, and
// timelines, drafts and evaluations read them. Records of effects and of a session's state are in package core.
package event

import (
	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/surface"
)

// The kinds that readers look for.
const (
	KindAction        = "action"
	KindActionRefused = "action.refused"
	KindActionStopped = "action.stopped"
	KindPersonActed   = "person.acted"
	KindObservation   = "observation"
	KindDialog        = "dialog"
)

// Action is recorded before an input of the agent's, of an operation's or of Interlock's own. With an Error, it was refused.
type Action struct {
	Action  api.Action      `json:"action"`
	Element surface.Element `json:"element"`
	// Anchor finds the element again in a replay.
	Anchor *surface.Anchor `json:"anchor,omitempty"`
	// By is "agent", "operation", "replay" or "interlock".
	By          string `json:"by"`
	Observation int    `json:"observation"`
	Page        string `json:"page"`
	// Before is the screenshot from before it. BeforeOverlaps is set if the action began while that was being drawn.
	Before         string       `json:"before"`
	BeforeOverlaps bool         `json:"before_overlaps,omitempty"`
	Class          string       `json:"class"`
	Rule           string       `json:"rule"`
	Error          *fault.Error `json:"error,omitempty"`
}

// EventKind implements audit.Content.
func (e Action) EventKind() string {
	if e.Error != nil {
		return KindActionRefused
	}
	return KindAction
}

// BatchRefused is a whole batch of actions that was not begun.
type BatchRefused struct {
	Actions int          `json:"actions"`
	Error   *fault.Error `json:"error"`
}

// EventKind implements audit.Content.
func (BatchRefused) EventKind() string { return KindActionRefused }

// ActionStopped says that a recorded action failed, or that the last few of a group were not run.
type ActionStopped struct {
	Error  *fault.Error `json:"error"`
	NotRun int          `json:"not_run"`
}

// EventKind implements audit.Content.
func (ActionStopped) EventKind() string { return KindActionStopped }

// ActionFailed is the evidence of a failure, kept before any recovery.
type ActionFailed struct {
	Screenshot  string       `json:"screenshot"`
	LastActions []Recent     `json:"last_actions"`
	URL         string       `json:"url"`
	Expected    string       `json:"expected"`
	Actual      *fault.Error `json:"actual"`
}

// EventKind implements audit.Content.
func (ActionFailed) EventKind() string { return "action.failed" }

// Recent is one of the actions that led to a failure.
type Recent struct {
	Action  api.Action      `json:"action"`
	Element surface.Element `json:"element"`
	Ran     bool            `json:"ran"`
}

// Recovery is recorded before Interlock puts a page right after a failure.
type Recovery struct {
	Remedy string `json:"remedy"`
}

// EventKind implements audit.Content.
func (Recovery) EventKind() string { return "recovery" }

// PersonActed is recorded before an input of a person who has taken over. It never has what they typed.
type PersonActed struct {
	By      identity.Actor  `json:"by"`
	Kind    string          `json:"kind"`
	X       *float64        `json:"x,omitempty"`
	Y       *float64        `json:"y,omitempty"`
	Element surface.Element `json:"element,omitzero"`
}

// EventKind implements audit.Content.
func (PersonActed) EventKind() string { return KindPersonActed }

// TakenOver says that a person has the controls.
type TakenOver struct {
	By identity.Actor `json:"by"`
}

// EventKind implements audit.Content.
func (TakenOver) EventKind() string { return "session.taken_over" }

// HandedBack says that the agent has them again.
type HandedBack TakenOver

// EventKind implements audit.Content.
func (HandedBack) EventKind() string { return "session.handed_back" }

// Observation is a view as the agent was given it.
type Observation struct {
	Number     int    `json:"number"`
	URL        string `json:"url"`
	View       string `json:"view"`
	Screenshot string `json:"screenshot"`
	// State is a digest of a whole view's controls and their values.
	State string `json:"state"`
}

// EventKind implements audit.Content.
func (Observation) EventKind() string { return KindObservation }

// DownloadRead is a view of a download, as the agent was given it.
type DownloadRead struct {
	Handle string `json:"handle"`
	View   string `json:"view"`
}

// EventKind implements audit.Content.
func (DownloadRead) EventKind() string { return "download.read" }

// Dialog is a dialog that opened, and the code of the notice that says what became of it.
type Dialog struct {
	Dialog  surface.Dialog `json:"dialog"`
	Outcome string         `json:"outcome"`
}

// EventKind implements audit.Content.
func (Dialog) EventKind() string { return KindDialog }

// Request is one request and its verdict.
type Request struct{ gate.Event }

// EventKind implements audit.Content.
func (e Request) EventKind() string { return "request." + e.Verdict }

// ScreenshotMissed says why there is no screenshot.
type ScreenshotMissed struct {
	Handle string       `json:"handle,omitempty"`
	Error  *fault.Error `json:"error"`
}

// EventKind implements audit.Content.
func (ScreenshotMissed) EventKind() string { return "screenshot.missed" }
