package toolset

import (
	"encoding/json"
	"slices"

	"interlock/api"
)

const mostFieldsListed = 8

// Lean returns a tool's result without what its caller has seen already, to be made into text for a model.
func Lean(tool string, args json.RawMessage, r *api.Result) *api.Result {
	var asked api.ReadbackArgs
	_ = json.Unmarshal(args, &asked) // the tool has refused what is wrong
	if r.Effect == nil || r.Effect.Edited || r.Error != nil || asked.Cursor != "" {
		return r
	}
	lean, e := *r, *r.Effect
	switch lean.Effect = &e; {
	case (tool == api.ToolCommit || tool == api.ToolReadback) && asked.Effect == e.ID: // they came with the action that made it
		e.Subject, e.Changes, e.Fields = nil, nil, nil
	case tool == api.ToolStage && len(e.Changes) > 0 && len(e.Fields) > mostFieldsListed: // all that differs from the form is among its changes
		e.Fields = nil
		lean.Notices = append(slices.Clone(r.Notices), api.Notice{Code: api.NoticeShortened, Message: `Only the changes are listed. For every field, call readback_target_state with cursor "0".`})
	}
	return &lean
}
