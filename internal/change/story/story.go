// Package story tells a write in the screen's words: what was pressed, on which record, and each value before and after.
package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
)

// A Story is one write as a person would describe it.
type Story struct {
	api.Subject
	Values []Value
	// Destroys is set if it deletes something, and Rows are the records that it was made on, if a list showed them.
	Destroys bool
	Rows     []change.Row
	// Existing is set if its form showed a record that was already there, and Name is that record's first text.
	Existing bool
	Name     string
}

// A Value is a change, and how to know it again on a page.
type Value struct {
	api.Change
	// Key and Names are those of its control. Path is its place in a JSON document, and Raw its value there.
	Key       string
	Names     []string
	Path, Raw string
	// Masked is set if no one may read it, and Editor as in change.Control.
	Masked, Editor bool
	// Incidental is set for what the page adds by itself, such as a flag, and no one would look for afterwards.
	Incidental bool
}

// Checkable reports whether a page could show that the write worked.
func (s Story) Checkable() bool {
	return s.Destroys || slices.ContainsFunc(s.Values, func(v Value) bool { return !v.Incidental })
}

// Limits on what is stored of a story. The write's fields have the rest.
const (
	maxChanges = 200
	maxText    = 100 << 10
	maxTotal   = 400 << 10
)

// Changes returns the values as agents, people and the log may see them. Fields are the write's, and redact hides tokens and secrets.
func (s Story) Changes(fields []change.Field, redact func(label, text string) string) (changes []api.Change) {
	total := 0
	for i, v := range s.Values {
		if i == maxChanges {
			return append(changes, api.Change{Label: "More", Cut: true, After: fmt.Sprintf("%d more values change; see the whole request", len(s.Values)-i)})
		}
		c := v.Change
		if size := len(c.Before) + len(c.After); size > maxText || total+size > maxTotal {
			c.Cut = true
			c.Before, c.After, c.Type = fmt.Sprintf("(%d bytes, digest %.8s)", len(c.Before), change.Hash(c.Before)), fmt.Sprintf("(%d bytes; see the whole request)", len(c.After)), ""
		}
		total += len(c.Before) + len(c.After)
		c.Label, c.Before, c.After = fault.Clip(redact("", c.Label), 300), redact(c.Label, c.Before), redact(c.Label, c.After)
		if at := slices.IndexFunc(fields, func(f change.Field) bool { return f.ID == c.Field }); at >= 0 {
			v.Masked, c.Private = v.Masked || fields[at].Masked, c.Private || fields[at].Private
		}
		if v.Masked {
			c.Before, c.After, c.Type = masked(c.Before), masked(c.After), ""
		}
		changes = append(changes, c)
	}
	return changes
}

func masked(text string) string {
	if text == "" {
		return ""
	}
	return change.Mask
}

// ForAgent leaves out the values that the policy keeps from the agent.
func ForAgent(changes []api.Change) []api.Change {
	changes = slices.Clone(changes)
	for i, c := range changes {
		if c.Private {
			changes[i].Before, changes[i].After = masked(c.Before), masked(c.After)
		}
	}
	return changes
}

// Edited returns the story with an approver's edits. Fields are the write's as it was caught.
func (s Story) Edited(fields []change.Field, edits []change.Edit) Story {
	s.Values = slices.Clone(s.Values)
	for _, edit := range edits {
		text, _ := edit.Text()
		f := change.Field{Name: edit.Add, Hidden: true}
		if at := slices.IndexFunc(fields, func(f change.Field) bool { return f.ID == edit.Field }); at >= 0 {
			f = fields[at]
		}
		at := slices.IndexFunc(s.Values, func(v Value) bool { return v.Field != "" && v.Field == f.ID })
		if at < 0 {
			at, s.Values = len(s.Values), append(s.Values, valueOf(f))
			s.Values[at].Before = s.Values[at].After
		}
		v := &s.Values[at]
		if f.Value, f.Option = text, change.OptionLabel(f.Options, text); edit.Remove && f.Box {
			v.After = api.Unticked
		} else {
			v.After, v.Raw = shownOf(f), text
		}
		v.Incidental = false
	}
	s.Values = slices.DeleteFunc(s.Values, func(v Value) bool { return v.Before == v.After })
	return s
}

// valueOf describes a field by itself, with nothing before it.
func valueOf(f change.Field) Value {
	v := Value{Change: api.Change{Label: cmp.Or(f.Label, f.Name), After: shownOf(f), Field: f.ID, Hidden: f.Label == "", Private: f.Private}, Key: f.Control, Names: []string{f.Name}, Masked: f.Masked}
	if f.Box {
		v.Type = api.BoxChange
	} else if f.Options != nil {
		v.Type = api.ChoiceChange
	}
	return v
}

func shownOf(f change.Field) string {
	if f.Box {
		return tick(!slices.Contains([]string{"false", "0", "off", "no"}, f.Value))
	}
	return cmp.Or(f.Option, strings.ReplaceAll(f.Value, "\r\n", "\n"))
}

func tick(checked bool) string {
	if checked {
		return api.Ticked
	}
	return api.Unticked
}

// Shown returns what a control holds, in the screen's words.
func Shown(c change.Control) string {
	if c.Checked != nil {
		return tick(*c.Checked)
	}
	return strings.ReplaceAll(c.Text, "\r\n", "\n")
}

// Names returns the parts of a subject's record.
func Names(subject api.Subject) (names []string) {
	for text := range strings.SplitSeq(strings.ReplaceAll(subject.Record, "; ", " | "), " | ") {
		if text = oneLine(text); text != "" {
			names = append(names, text)
		}
	}
	return names
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// A Box is a text box of a form, as it was first shown.
type Box struct{ Label, Text string }

// BoxesOf returns those that a stored write tells of.
func BoxesOf(changes []api.Change, fields []change.Field) (boxes []Box) {
	for _, c := range ForAgent(changes) {
		if c.Type == "" && !c.Hidden {
			boxes = append(boxes, Box{c.Label, oneLine(c.Before)})
		}
	}
	for _, f := range fields {
		if f.Typed && !f.Changed && !f.Box && f.Options == nil && len(f.Value) <= longText {
			boxes = append(boxes, Box{labelOf(change.Control{Label: f.Label, Names: []string{f.Name}}), oneLine(change.ForAgent(f))})
		}
	}
	return slices.DeleteFunc(boxes, func(b Box) bool { return b.Text == "" })
}
