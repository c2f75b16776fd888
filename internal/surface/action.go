package surface

import (
	"fmt"
	"time"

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
	// Rows takes what an extract reads, until Deadline.
	Rows     *Rows     `json:"-"`
	Deadline time.Time `json:"-"`
}

// ShareTyping is the kind of a person's input that lets the agent see what they typed beside a password field.
const ShareTyping = "share_typing"

// The kinds of a person's input that turn Record on and off.
const (
	StartRecording = "start_recording"
	StopRecording  = "stop_recording"
)

// A File is an upload or a download.
type File struct {
	Name string
	Data []byte
	// Masked is set if it was made from a page, with that page's masks.
	Masked bool
}

// A Locator names an element by role and name. No match, or two, is drift.
type Locator struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Anchor, if not nil, finds an element that has no name, or shares it, or whose name has changed.
	Anchor *Anchor `json:"anchor,omitempty"`
	// Where, if not nil, narrows the elements of the role. An empty Name then stands for any.
	Where *Where `json:"where,omitempty"`
}

// A Where is what a step says of its element beside role and name. All of it must hold, but Place, which only settles a tie.
type Where struct {
	Field string `json:"field,omitempty"`
	Row   string `json:"row,omitempty"`
	// Cell is which of the row's must have that text, from 1. With 0, any may.
	Cell  int    `json:"cell,omitempty"`
	Under string `json:"under,omitempty"`
	Place string `json:"place,omitempty"`
}

// String names the element for a message.
func (l Locator) String() string {
	text := fmt.Sprintf("%s %q", l.Role, l.Name)
	if w := l.Where; w != nil {
		for _, part := range [][2]string{{"with the HTML name", w.Field}, {"in the row of", w.Row}, {"under", w.Under}} {
			if part[1] != "" {
				text += fmt.Sprintf(" %s %q", part[0], part[1])
			}
		}
	}
	return text
}

// An Anchor is what tells an element from others of its role, and holds from one load of its page to the next.
type Anchor struct {
	// Field and ID are its name and id in the markup, and Value is that of a box or a button.
	Field string `json:"field,omitempty"`
	ID    string `json:"id,omitempty"`
	Value string `json:"value,omitempty"`
	// Link is where it leads. A masked token in it stands for any.
	Link string `json:"link,omitempty"`
	// Place is its position in the markup, which only settles a tie.
	Place string `json:"place,omitempty"`
	// Row has the cells of the record that it is in, and RowIDs and RowLink what else names that.
	Row     []string `json:"row,omitempty"`
	RowIDs  string   `json:"row_ids,omitempty"`
	RowLink string   `json:"row_link,omitempty"`
	// RowName is one more than the place of the first cell that tells its row from the next, or 0.
	RowName int `json:"row_name,omitempty"`
	// Under is its heading or legend, given only if it has no name or has Twins: other elements that look the same.
	Under string `json:"under,omitempty"`
	Twins bool   `json:"twins,omitempty"`
}

// HasElement reports whether the action names an element.
func (a Action) HasElement() bool {
	return a.Ref != "" || a.X != nil && a.Y != nil || a.Step != nil && a.Step.Role != ""
}

// ClipboardKey is the fault for a key that would reach the clipboard past its rules.
func ClipboardKey(key string) error {
	return fault.New(fault.UnsupportedAction, "%s would use the clipboard", key).Next("Use the copy and paste actions.")
}
