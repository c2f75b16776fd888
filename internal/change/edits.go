package change

import (
	"cmp"
	"fmt"
	"slices"
)

// A NamedEdit is an approver's edit as a reader needs it.
type NamedEdit struct {
	Edit
	Name   string `json:"name" doc:"The field's name in the request"`
	Label  string `json:"label,omitempty" doc:"What the page called it"`
	Before string `json:"before" doc:"What the agent's write had"`
	After  string `json:"after" doc:"What was sent in its place"`
}

// NameEdits describes edits by the fields that they were made to. A choice is given as the page showed it.
func NameEdits(edits []Edit, fields []Field) (named []NamedEdit) {
	for _, edit := range edits {
		n := NamedEdit{Edit: edit, Name: cmp.Or(edit.Add, edit.Field)}
		n.After, _ = edit.Text() // a removal has none
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.ID == edit.Field }); i >= 0 {
			f := fields[i]
			n.Name, n.Label, n.Before = f.Name, f.Label, cmp.Or(f.Option, f.Value)
			if j := slices.IndexFunc(f.Options, func(o Option) bool { return o.Value == n.After }); j >= 0 && !edit.Remove {
				n.After = f.Options[j].Label
			}
		}
		named = append(named, n)
	}
	return named
}

// String says the edit in a line.
func (n NamedEdit) String() string {
	switch name := cmp.Or(n.Label, n.Name); {
	case n.Remove:
		return fmt.Sprintf("%s: %q removed", name, n.Before)
	case n.Add != "":
		return fmt.Sprintf("%s: %q added", name, n.After)
	default:
		return fmt.Sprintf("%s: %q → %q", name, n.Before, n.After)
	}
}
