// Package patch is a change to the files of a host's folder: shown as diffs, applied
// whole or not at all, read back by hash, and reversible.
package patch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"interlock/internal/change"
)

// A patch is stored with its effect, and a person must be able to read it.
const (
	MaxSize  = 8 << 20
	MaxFiles = 500
)

// A Patch is a set of files below Root, as they are and as they will be.
type Patch struct {
	// ID tells one attempt from another with the same files.
	ID    string `json:"id"`
	Root  string `json:"root"`
	Files []File `json:"files"`
}

// A File has no Old if it is added, and no New if it is deleted.
type File struct {
	Path string   `json:"path"`
	Old  *Content `json:"old,omitempty"`
	New  *Content `json:"new,omitempty"`
	// A file that is not text is shown by its Outlines, if it has any. Unread says why they could not be made.
	Outlines *Outlines `json:"-"`
	Unread   string    `json:"-"`
}

// Outlines are a document's cells, paragraphs or rows, as Of says, before and after.
type Outlines struct {
	Of, Old, New string
}

// Content is all that a patch knows of a file.
type Content struct {
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
	// Private is set if only its owner may read it. That counts only when the file is made, as by reversing its deletion.
	Private bool `json:"private,omitempty"`
}

// contentOf returns the content of a file that has this mode.
func contentOf(data []byte, mode fs.FileMode) *Content {
	return &Content{Data: data, Executable: mode&0o100 != 0, Private: mode&0o004 == 0}
}

// Hash is the file's SHA-256, marked if it is executable. It is empty for no file.
func (c *Content) Hash() string {
	if c == nil {
		return ""
	}
	sum := sha256.Sum256(c.Data)
	return HashOf(sum[:], c.Executable)
}

// HashOf is Hash for a file whose SHA-256 is known.
func HashOf(sum []byte, executable bool) string {
	if executable {
		return fmt.Sprintf("%x executable", sum)
	}
	return fmt.Sprintf("%x", sum)
}

// Size is 0 for no file.
func (c *Content) Size() int { return len(c.Bytes()) }

// Bytes is nil for no file.
func (c *Content) Bytes() []byte {
	if c == nil {
		return nil
	}
	return c.Data
}

// IsText reports whether data can be shown as lines.
func IsText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// Verb says what happens to the file.
func (f File) Verb() string {
	switch {
	case f.Old == nil:
		return "added"
	case f.New == nil:
		return "deleted"
	}
	return "changed"
}

// IsText reports whether the change can be shown as lines.
func (f File) IsText() bool {
	return IsText(f.New.Bytes()) && (IsText(f.Old.Bytes()) || f.New.Size() > 0)
}

func fieldID(i int) string { return fmt.Sprint("f", i+1) }

func (f File) field(i int) change.Field {
	field := change.Field{ID: fieldID(i), In: change.InFile, Name: f.Path, Label: f.Path + ", " + f.Verb(), Type: change.Diff, ReadOnly: true}
	if was := f.Old != nil && f.Old.Executable; f.New != nil && f.New.Executable != was {
		field.Label += map[bool]string{false: ", made executable", true: ", no longer executable"}[was]
	}
	if f.IsText() {
		field.Value = hunks(string(f.Old.Bytes()), string(f.New.Bytes()))
		return field
	}
	why := "Not text"
	if o := f.Outlines; o != nil && o.Old != o.New {
		field.Label += ": its " + o.Of + ", without formatting"
		field.Value, field.Private = hunks(o.Old, o.New), true // the file may hold more than its program showed the agent
		return field
	} else if o != nil {
		why = "Its " + o.Of + " are the same, so the change is elsewhere, such as in its formatting"
	} else if f.Unread != "" {
		why = "Not shown, since " + f.Unread
	}
	field.Type, field.Value = change.Binary, fmt.Sprintf("%s. %d bytes, now %d. %s", why, f.Old.Size(), f.New.Size(), f.New.Hash())
	return field
}

func hunks(before, after string) string {
	// A carriage return could hide the start of its line.
	visible := func(text string) string { return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r", "␍") }
	if _, rest, differs := strings.Cut(udiff.Unified("", "", visible(before), visible(after)), "\n@@"); differs {
		return "@@" + rest
	}
	return ""
}

// Documents returns the files that a check's patch leaves and that are not text, by their fields' ids.
func Documents(check change.Check) map[string]File {
	var p Patch
	_ = json.Unmarshal(check.Data, &p) // with no patch, there are none
	documents := map[string]File{}
	for i, f := range p.Files {
		if f.New != nil && !f.IsText() {
			documents[fieldID(i)] = f
		}
	}
	return documents
}

// describe returns the patch as a change, with more fields for the approver.
func (p Patch) describe(context []change.Field) change.Change {
	parts := []string{p.Root}
	var fields []change.Field
	for i, f := range p.Files {
		parts, fields = append(parts, f.Path, f.Old.Hash(), f.New.Hash()), append(fields, f.field(i))
	}
	files := "1 file"
	if len(p.Files) > 1 {
		files = strconv.Itoa(len(p.Files)) + " files"
	}
	data, _ := json.Marshal(p) // plain data
	digest := change.Hash(parts...)
	return change.Change{
		Kind: change.Patch, Title: "Patch " + files + " in " + p.Root, Method: "APPLY", Fields: append(fields, context...), Digest: digest, Content: digest,
		Check: &change.Check{Kind: change.Patch, Source: p.Root, Expect: "each file has the SHA-256 that the patch gives it", Data: data},
	}
}

// Reverse returns the patch that undoes the one that a check tells of.
func Reverse(w change.Check) (p Patch, err error) {
	err = json.Unmarshal(w.Data, &p)
	for i, f := range p.Files {
		p.Files[i].Old, p.Files[i].New = f.New, f.Old
	}
	return p, err
}
