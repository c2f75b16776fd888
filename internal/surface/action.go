package surface

import (
	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
)

// An Action is one input, with what a session adds to it. An agent can set only the embedded part.
type Action struct {
	api.Action

	// Step is set for a step from the policy, which rests on no view.
	Step *Locator `json:"-"`
	// Ahead lists the refs of the actions that will follow this one.
	Ahead []string `json:"-"`
	// Follows is set if the action is planned along with the one before it, whose Controls serve for both.
	Follows bool `json:"-"`
	// Live is set if X and Y are on the screen itself, not on a screenshot.
	Live bool `json:"-"`
	// Secret is set if Text is a real credential, which only a field for one may take.
	Secret bool `json:"-"`
	// Undo is the check of Effect, for a proposal to reverse it.
	Undo *change.Check `json:"-"`
	// Files are what Paths name, as the session read them.
	Files []File `json:"-"`
}

// ShareTyping is the kind of a person's input that lets the agent see what they typed beside a password field.
const ShareTyping = "share_typing"

// A File is an upload or a download.
type File struct {
	Name string
	Data []byte
}

// A Locator names an element by role and name. No match, or two, is drift.
type Locator struct {
	Role string `json:"role"`
	Name string `json:"name"`
}

// HasElement reports whether the action names an element.
func (a Action) HasElement() bool {
	return a.Ref != "" || a.X != nil && a.Y != nil || a.Step != nil && a.Step.Role != ""
}

// ClipboardKey is the fault for a key that would reach the clipboard past its rules.
func ClipboardKey(key string) error {
	return fault.New(fault.UnsupportedAction, "%s would use the clipboard", key).Next("Use the copy and paste actions.")
}
