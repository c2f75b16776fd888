package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/effect"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

// A layout sorts a write's fields by how much they say: its changes, what else must be seen, and what is folded away.
type layout struct{ Changed, Shown, Folded []row }

// fewUnexplained is the most fields with no control that are shown beside a write's changes.
const fewUnexplained = 12

func layOut(item inbox.Item, entered url.Values, editable bool) (l layout) {
	rows := rowsOf(item.Fields, entered, editable)
	linkFiles(item, rows)
	if e := item.Record; item.Edited && (!e.IsCall() || e.Sending == nil) { // a call is edited as parameters, and sent as fields
		rows = markChanges(rows, e.Write.Fields, e.Decision.Edits)
		for i, r := range rows { // a replay renews these, and no one edited them
			rows[i].Changed = r.Changed && !slices.Contains(item.Renewed, r.Name)
		}
	}
	for i := range item.Changes {
		c := &item.Changes[i]
		r := row{Field: change.Field{Label: c.Label, Value: c.After}, Unseen: unseen(c.Label + c.After)}
		// The ids of an edited write's fields are not those that its changes name.
		if at := slices.IndexFunc(rows, func(r row) bool { return r.ID == c.Field }); at >= 0 && !item.Edited && (c.Type != api.ChoiceChange || rows[at].Option == c.After) {
			r = rows[at]
			rows = slices.Delete(rows, at, at+1)
		}
		if r.Change = c; c.Type == api.DocumentChange && c.Before != "" {
			r.Diff = diffOf(c.Before, c.After)
		}
		l.Changed = append(l.Changed, r)
	}
	isUnexplained := func(r row) bool { return r.Label == "" && !r.Hidden }
	showsUnexplained := len(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !isUnexplained(r) })) <= fewUnexplained
	for _, r := range rows {
		mustShow := r.Salient || r.OnScreen != nil || r.Changed || r.Removed || r.Unseen != "" || r.Entered != asEntered(r.Value)
		if mustShow || l.Changed == nil && !r.Hidden || isUnexplained(r) && showsUnexplained && r.Value != "" {
			l.Shown = append(l.Shown, r)
		} else {
			l.Folded = append(l.Folded, r)
		}
	}
	return l
}

// pressed returns a control as a person would name it: button "Save" is “Save”.
func pressed(control string) string {
	role, quoted, _ := strings.Cut(control, " ")
	name, err := strconv.Unquote(quoted)
	if err != nil || name == "" {
		return "an unnamed " + role
	}
	return "“" + fault.Clip(name, 80) + "”"
}

// titleOf names an item in a line: what was pressed, and on which record.
func titleOf(item inbox.Item) string {
	e, s := item.Record, cmp.Or(item.Subject, &api.Subject{})
	switch {
	case e != nil && e.LikelyReads() && (item.Approvable || item.State == api.Passed):
		return "A " + nounOf(e) + " by the page"
	case item.Operation != "":
		return strings.TrimSpace(item.Operation + " " + fault.Clip(item.OperationID, 80))
	case s.Control == "":
		return cmp.Or(headingOf(cmp.Or(s.Record, item.Scope.Task)), "An agent's write")
	case s.Record == "":
		return pressed(s.Control)
	}
	return pressed(s.Control) + " on " + fault.Clip(s.Record, 120)
}

func nounOf(e *effect.Effect) string {
	if len(e.Write.Shapes) == 0 {
		return "read"
	}
	return e.Write.Shapes[0].Noun()
}

// gistOf sums up the first changes in a line.
func gistOf(changes []api.Change) string {
	const most, longest = 3, 40
	var parts []string
	for _, c := range changes[:min(len(changes), most)] {
		after := cmp.Or(fault.Clip(strings.Join(strings.Fields(c.After), " "), longest), "(empty)")
		if c.Before != "" && c.Type == api.DocumentChange && c.After != "" {
			after = "edited"
		} else if c.Before != "" {
			after = fault.Clip(strings.Join(strings.Fields(c.Before), " "), longest) + " → " + after
		}
		parts = append(parts, c.Label+": "+after)
	}
	if more := len(changes) - most; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more", more))
	}
	return strings.Join(parts, "; ")
}

// familyOf says in words what widening some shapes would let through, or nothing if none has a family.
func familyOf(shapes ...shape.Shape) string {
	var all []string
	for _, s := range shapes {
		if family, has := s.Family(); has {
			all = append(all, family.String())
		}
	}
	return strings.Join(all, "; ")
}
