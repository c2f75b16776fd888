// Package change describes a caught write in terms that do not depend on the
// surface it came from: fields, a digest, an edit and one send.
package change

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"regexp"
	"unsafe"

	"interlock/api"
)

// Where a field travels.
const (
	InQuery  = "query"
	InBody   = "body"
	InHeader = "header"
	InFile   = "file"
	// InContext is not sent. It is what the approver needs to judge the rest, such as a screen or a test's result.
	InContext = "context"
)

// Field types, beside the empty one for text.
const (
	Number  = "number"
	Boolean = "boolean"
	Literal = "literal" // JSON null, {} or []
	Binary  = "binary"  // the value describes the bytes
	Diff    = "diff"    // the value is a unified diff
	Screen  = "screen"  // the value is laid out in columns
)

// Mask stands in for a value that no one may read.
const Mask = "••••••••"

// TokenMask matches what MaskToken returns.
var TokenMask = regexp.MustCompile(`••••[0-9a-f]{4}`)

// MaskToken returns what stands in for a page's token. Its tag tells two apart, and is too short to give either away.
func MaskToken(token string) string { return "••••" + Hash(token)[:4] }

// Field is one value of a write.
type Field = api.Field

// Option is a choice that a field offers.
type Option = api.Option

// Edit is an approver's change to a field.
type Edit = api.Edit

// Response is the target's answer to a write.
type Response = api.Response

// A Change is what a proposal would do.
type Change struct {
	Kind Kind
	// Title, if not empty, names the change in place of its method and address.
	Title  string
	Method string
	// Override is the method that the change asks to be treated as, if another.
	Override string
	Origin   string
	Path     string
	// RedactedPath, if not empty, is shown in place of Path.
	RedactedPath string
	// Query has its "?". Once the change is held, its tokens are masked.
	Query string
	// IsMessage is set for what a page says on a socket.
	IsMessage bool
	Fields    []Field
	// Likely is a guess at whether a request reads or writes. It only chooses the question that a person is asked.
	Likely string
	// ReadOnly is set if it may be let through as a read, and never approved as a write.
	ReadOnly bool
	// AfterSave is set if the page made it straight after a write was sent.
	AfterSave bool
	// Digest covers every byte that would be sent.
	Digest string
	// Content is equal for two changes whose fields differ only in tokens and framing.
	Content string
	// Warning is something that the approver should know of it.
	Warning string
	// Late is set if the page made it some time after the action that it is attributed to.
	Late bool
	// Check is set for a kind that is verified ByCheck.
	Check *Check
	// Undoes is the effect that it reverses, if any.
	Undoes string
}

// Summary names the change in one line, without its query.
func (c Change) Summary() string {
	if c.Title != "" {
		return c.Title
	}
	if c.Override != "" {
		return c.Method + " (as " + c.Override + ") " + c.Origin + cmp.Or(c.RedactedPath, c.Path)
	}
	return c.Method + " " + c.Origin + cmp.Or(c.RedactedPath, c.Path)
}

// Identity is equal for two changes that would do the same thing.
func (c Change) Identity() string { return Hash(c.Method, c.Origin, c.Path, c.Content) }

// Shown returns the fields as agents, people and the log may see them.
func (c Change) Shown() []Field {
	shown := make([]Field, len(c.Fields))
	for i, f := range c.Fields {
		if f.Masked && f.Value != "" {
			f.Value, f.OnScreen, f.Initial = Mask, nil, ""
		} else if f.Redacted != "" {
			f.Value, f.OnScreen, f.Initial, f.ReadOnly = f.Redacted, nil, "", true
		}
		f.Name, f.Redacted, f.RedactedName = cmp.Or(f.RedactedName, f.Name), "", ""
		shown[i] = f
	}
	return shown
}

// ForAgent returns the value as an agent may see it.
func ForAgent(f Field) string {
	if (f.Masked || f.Private) && f.Value != "" {
		return Mask
	}
	return cmp.Or(f.Redacted, f.Value)
}

// A Proposal is a caught change that has not been sent.
type Proposal interface {
	Change() Change
	// Edit returns the proposal with the edits applied. Of a proposal and its
	// edited copies, only one can ever be sent.
	Edit([]Edit) (Proposal, error)
	// Connect does the steps that can fail before the target receives anything.
	Connect(context.Context) (Sender, error)
	// Drop tells the interface that the change will not be sent.
	Drop()
}

// A Passable is a proposal that can also be let through as a read, which leaves no trace of a write behind it.
type Passable interface {
	Proposal
	Pass(context.Context) (Sender, error)
}

// ErrNotSent is in the error of a send that is known to have given the target nothing.
var ErrNotSent = errors.New("nothing was sent")

// A Sender sends one proposal, once.
type Sender interface {
	// Send never retries, and sends nothing once the context is done. The answer may come later.
	// After an error other than ErrNotSent, the change may or may not have arrived.
	Send(context.Context) (Response, error)
	// Abandon releases a sender that will not be used.
	Abandon()
}

// Hash returns the hex SHA-256 of the parts, each prefixed by its length.
func Hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		h.Write(unsafe.Slice(unsafe.StringData(part), len(part))) // a part may be a whole body, too large to copy
	}
	return hex.EncodeToString(h.Sum(nil))
}

// RawOrigin is the origin by which switches know a host and port that speak no HTTP.
func RawOrigin(address string) string { return "https://" + address }
