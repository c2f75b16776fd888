package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
)

// A row is one field of the approval form.
type row struct {
	change.Field
	Entered  string // what its box holds
	Removed  bool
	Lines    int    // more than 1 for a text area
	Unseen   string // characters that a reader would miss
	Was      string // what the agent had, if the approver sent something else
	Changed  bool
	Diff     []diffLine
	Editable bool
	Download string // the address of its file, if that is kept
	// Change is set if it is among the changes. A change that no one field carries has a row of its own, with no id.
	Change *api.Change
}

func parseForm(r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Nothing was sent. Go back and try again.")
	}
	return nil
}

// asEntered returns a value as a browser would hand it back untouched.
func asEntered(value string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(value)
}

// rowsOf lays out fields, with whatever the approver had already entered.
func rowsOf(fields []change.Field, entered url.Values, editable bool) []row {
	rows := make([]row, len(fields))
	for i, f := range fields {
		r := row{Field: f, Entered: asEntered(f.Value), Unseen: unseen(f.Name + f.Label + f.Value), Editable: editable && !f.ReadOnly && !f.Masked}
		if values, given := entered["set."+f.ID]; given {
			r.Entered = values[0]
		}
		if r.Diff = diffOf(f.Initial, f.Value); f.Type == change.Diff {
			r.Diff = diffLines(f.Value)
		}
		r.Removed = entered.Has("remove." + f.ID)
		for line := range strings.SplitSeq(asEntered(r.Entered), "\n") {
			r.Lines += 1 + len(line)/50
		}
		rows[i] = r
	}
	return rows
}

// markChanges sets each sent row beside the field that it was caught as, and lists what the edits removed.
func markChanges(rows []row, caught []change.Field, edits []change.Edit) []row {
	var kept []change.Field
	var removed []row
	for _, f := range caught {
		if slices.ContainsFunc(edits, func(edit change.Edit) bool { return edit.Field == f.ID && edit.Remove }) {
			removed = append(removed, row{Field: f, Removed: true})
		} else {
			kept = append(kept, f)
		}
	}
	for i := range rows {
		r := &rows[i]
		at := slices.IndexFunc(kept, func(f change.Field) bool { return f.In == r.In && f.Name == r.Name })
		if r.Changed = at < 0 || kept[at].Value != r.Value; at >= 0 {
			r.Was = kept[at].Value
			kept = slices.Delete(kept, at, at+1)
		}
		if r.Changed { // of course the screen showed something else
			r.OnScreen = nil
		}
	}
	return append(rows, removed...)
}

func unseen(text string) string {
	var found []string
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Cf) && !strings.ContainsRune("\t\r\n", r) && len(found) < 8 {
			if name := fmt.Sprintf("%U", r); !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return strings.Join(found, " ")
}

// editsOf returns only what the approver changed, so that all else is sent byte for byte.
func editsOf(fields []change.Field, form url.Values) (edits []change.Edit) {
	for _, f := range fields {
		entered := asEntered(form.Get("set." + f.ID))
		switch {
		case form.Has("remove." + f.ID):
			edits = append(edits, change.Edit{Field: f.ID, Remove: true})
		case form.Has("set."+f.ID) && entered != asEntered(f.Value):
			if strings.Contains(f.Value, "\r\n") {
				entered = strings.ReplaceAll(entered, "\n", "\r\n")
			}
			edits = append(edits, change.Edit{Field: f.ID, Set: entered})
		}
	}
	if name, value := strings.TrimSpace(form.Get("add.name")), form.Get("add.value"); name+value != "" {
		edits = append(edits, change.Edit{Add: name, Set: value})
	}
	return edits
}

// formOf returns the form that editsOf would read these edits from.
func formOf(edits []change.Edit) url.Values {
	form := url.Values{}
	for _, edit := range edits {
		switch text, _ := edit.Text(); {
		case edit.Remove:
			form.Set("remove."+edit.Field, "on")
		case edit.Field == "":
			form.Set("add.name", edit.Add)
			form.Set("add.value", text)
		default:
			form.Set("set."+edit.Field, asEntered(text))
		}
	}
	return form
}
