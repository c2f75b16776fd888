package effect

import (
	"cmp"
	"slices"

	"interlock/api"
	"interlock/internal/change"
)

// showEdits puts an approver's edits into the view of a write that has not been made again yet.
func showEdits(v *api.Effect, edits []change.Edit) {
	v.Edited, v.Fields, v.Changes = true, slices.Clone(v.Fields), slices.Clone(v.Changes)
	for _, edit := range edits {
		at := slices.IndexFunc(v.Fields, func(f change.Field) bool { return f.ID == edit.Field })
		if at < 0 {
			at, v.Fields = len(v.Fields), append(v.Fields, change.Field{Name: edit.Add, In: change.InBody, Hidden: true})
		}
		f := &v.Fields[at]
		i := slices.IndexFunc(v.Changes, func(c api.Change) bool { return f.ID != "" && c.Field == f.ID })
		if i < 0 {
			i, v.Changes = len(v.Changes), append(v.Changes, api.Change{Label: cmp.Or(f.Label, f.Name), Before: cmp.Or(f.Option, f.Value), Field: f.ID, Private: f.Private})
		}
		f.Value, _ = edit.Text()
		f.Option = change.OptionLabel(f.Options, f.Value)
		if v.Changes[i].After = cmp.Or(f.Option, f.Value); edit.Remove {
			v.Fields = slices.Delete(v.Fields, at, at+1)
		}
	}
}

// carryEdits returns edits of one version of a write as they would be of another. It leaves out one whose field has gone.
func carryEdits(edits []change.Edit, from, to []change.Field) (carried []change.Edit) {
	for _, edit := range edits {
		if at := slices.IndexFunc(from, func(f change.Field) bool { return f.ID == edit.Field }); at >= 0 {
			namesakes := func(fields []change.Field) []change.Field {
				return slices.DeleteFunc(slices.Clone(fields), func(f change.Field) bool { return f.In != from[at].In || f.Name != from[at].Name })
			}
			nth, now := len(namesakes(from[:at])), namesakes(to)
			if nth >= len(now) {
				continue
			}
			edit.Field = now[nth].ID
		}
		carried = append(carried, edit)
	}
	return carried
}
