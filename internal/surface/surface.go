// Package surface is what a session drives: some interface, in a sandbox.
// A surface looks and gives input. It knows nothing of policy, approvals or the store.
package surface

import (
	"context"
	"errors"
	"net"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// A Surface is one running interface. One goroutine at a time may call it.
type Surface interface {
	// Observe reads, and never acts.
	Observe(context.Context, Query) (View, error)
	// Read returns all the text that is shown, and any records that are asked for.
	Read(context.Context, Extract) (Reading, error)
	// Plan checks that the action would hit what was shown, and changes nothing.
	Plan(context.Context, Action) (Plan, error)
	// Give passes on a person's click, keys or scrolling as they are, since the person sees the screen itself.
	Give(context.Context, Action) error
	// Settle waits until the interface has finished reacting, or waits on a held write.
	Settle(context.Context, Patience) error
	// Visible reports whether there is a screen to capture.
	Visible() bool
	// Capture starts a masked screenshot, and returns the function that waits for it, which any goroutine may call.
	Capture(context.Context) (func() (*Image, error), error)
	// Notices returns what happened, since the last call, that no view shows.
	Notices() []fault.Notice
	// Location returns the address that is shown, and the last one that was asked for.
	Location() (shown, requested string)
	// Build identifies the program that runs the interface.
	Build() string
	// Done is closed when the surface has ended, and Err then says why.
	Done() <-chan struct{}
	Err() error
	Close()
}

// A Spare is a surface that can be started before its session is known.
type Spare interface {
	Surface
	// Warm does ahead what a first page would otherwise wait for.
	Warm(context.Context) error
	// Adopt gives it the session's config, whose exit must have the pin that it was started with.
	Adopt(Config)
}

// ErrWaiting is why Capture and Read get nothing from an interface that is stopped in the middle of an action.
var ErrWaiting = errors.New("it is waiting for a held write or a dialog")

// An Opener starts a surface.
type Opener func(context.Context, Config) (Surface, error)

// Config is what a session gives its surface.
type Config struct {
	Exit Exit
	// Dialog is asked about each dialog as it opens.
	Dialog func(Dialog) Answer
	// Download keeps a downloaded file. If it is nil, downloads are refused.
	Download func(File) error
	Popups   bool
	Browser  BrowserSettings
	// Mask selects what no view or screenshot may show.
	Mask []string
	// Scrub takes the broker's secrets out of text that is drawn or proposed.
	Scrub func(string) string
	// Private, if not nil, returns more text that no screenshot may show.
	Private func() []string
	// Outline, if not nil, reads a document in a sandbox.
	Outline func(context.Context, Document) (Outline, error)
	// Setup is for a surface that runs the programs which its target lists.
	Setup Setup
}

// An Exit is the surface's only way to the network.
type Exit interface {
	Serve(net.Listener)
	// Pin identifies the TLS key that the exit presents for every host.
	Pin() string
	// Authority is the PEM certificate for that key, for programs that cannot pin one.
	Authority() string
	// Relay passes the listener's connections on to one host and port.
	Relay(listener net.Listener, address string)
	// Catch holds a change that is not a request, as it holds those that are.
	Catch(context.Context, change.Proposal) error
	// Traffic reports whether any write waits to be sent, and whether any other request is under way.
	Traffic() (holding, relaying bool)
	// HasCaught reports whether it holds a change that the session has yet to hear of.
	HasCaught() bool
	// Holds reports whether the exit is keeping such a request waiting.
	Holds(method, url string) bool
	// Relays reports whether it is still fetching the answer to one.
	Relays(method, url string) bool
	// Changed is closed when Traffic, Holds or Relays may next differ.
	Changed() <-chan struct{}
}

// Patience says how much Settle waits for.
type Patience int

const (
	// Requests waits only for what the action set in motion, as between two fills.
	Requests Patience = iota
	// Rendering also waits for the screen to stop changing, as before a look.
	Rendering
	// Stillness waits for a moment too in which a page neither fetches nor changes, since a script may fill in a form in several turns.
	Stillness
)

// A Query narrows a look.
type Query struct {
	Find, Ref, Cursor, Path string
	Screenshot              bool
	// Regex makes Find a regular expression.
	Regex bool
	// Numbered draws the refs on the screenshot.
	Numbered bool
	// Problems asks for a page's failed requests and script errors, in place of what it shows.
	Problems bool
}

// Whole reports whether the query asks for the ordinary view.
func (q Query) Whole() bool { return q.Find+q.Ref+q.Cursor+q.Path == "" && !q.Problems }

// Budget is the size of a view, in bytes.
const Budget = 16_000

// The size of every surface's screen, in pixels.
const (
	Width  = 1280
	Height = 720
)

// A View is what a surface shows.
type View struct {
	Lines []Line
	// Scene differs between views that are of different pages.
	Scene  string
	Cursor string
	Image  *Image
	// Signs are of the whole interface, whatever part of it the view shows.
	Signs []Sign
	// Repeated is set if the interface could not be read, and this is how it last looked.
	Repeated bool
}

// A Sign is something about an interface that its session must answer, and the text that gave it away.
type Sign struct{ Kind, Text string }

// The kinds of sign.
const (
	Captcha       = "captcha"
	Instruction   = "instruction"
	SecretRequest = "secret_request"
	PolicyRequest = "policy_request"
)

// ScriptError begins a line whose text no one was shown, and which may therefore have any token in it.
const ScriptError = "script-error "

// A Line is one line of a view, and the ref that it offers, if any.
type Line struct {
	Text string `json:"text"`
	Ref  string `json:"ref"`
}

// An Image is a screenshot with its masks applied.
type Image struct {
	Type string
	Data []byte
}

// A Plan is a checked action, ready to run.
type Plan struct {
	Element Element
	// Ref is the element's, however the action named it.
	Ref string
	// Anchor would find it again. It is nil on a surface that knows elements only by role and name.
	Anchor *Anchor
	// Controls are the inputs around it, read now because a held write may block the page.
	Controls     []change.Control
	Surroundings Surroundings
	// Field is set if the element holds a value that can be entered.
	Field *Field
	// Unlisted is set if a person pointed at something that no view would offer.
	Unlisted bool
	// Dialog is the dialog that the action answers.
	Dialog *Dialog
	// Run checks the target again, and gives the input.
	Run func(context.Context) error
	// Undo, if not nil, returns what would put back the value that Run changed, or nil if it changed none.
	Undo func(context.Context) (func(context.Context) error, error)
}

// Surroundings are what the interface has around an element, by which its meaning is guessed. Only a write's story records any of them.
type Surroundings struct {
	// Icon, Prompt and InDialog are as in signs.Control.
	Icon, Prompt string
	InDialog     bool
	// Button is the name of the one that Enter presses in a field.
	Button string
	// Stored are the page's meta tags that may hold a token. Storage is set if it has changed since it was last reported.
	Stored  []signs.Field
	Storage *Storage
	// Row is the record that the element is in, and Selected are those that the page marks as chosen.
	Row      *change.Row
	Selected []change.Row
	// Heading is the title of its dialog or page, and Question is Prompt without the buttons.
	Heading, Question string
}

// An Element is what an action lands on.
type Element struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	// Box is its left, top, width and height in the viewport, where that is known.
	Box []int `json:"box,omitempty"`
	// Credential is set for a field that takes a password or a one-time code.
	Credential bool `json:"credential,omitempty"`
	// Masked is set if its value must not be shown or stored.
	Masked bool `json:"masked,omitempty"`
	// Autocomplete is what a field says that it takes, such as cc-number.
	Autocomplete string `json:"autocomplete,omitempty"`
	// Challenge is set for a part of a CAPTCHA, and BesideChallenge if one is shown anywhere.
	Challenge       bool `json:"challenge,omitempty"`
	BesideChallenge bool `json:"beside_challenge,omitempty"`
	// Submits is set if the input itself is the write, with no request to catch behind it.
	Submits bool `json:"submits,omitempty"`
	// Digest is the SHA-256 of the executable that the action starts.
	Digest string `json:"digest,omitempty"`
}

// A Dialog is a modal question from the interface.
type Dialog struct {
	Kind string `json:"kind"` // alert, confirm, prompt or beforeunload
	Text string `json:"text"`
	Page string `json:"-"` // the address of the page that asks
}

// An Answer is what to do with a dialog.
type Answer int

// The answers.
const (
	Cancel Answer = iota
	Accept
	LeaveOpen
)
