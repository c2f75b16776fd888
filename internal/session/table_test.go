package session

import (
	"encoding/json"
	"testing"

	"interlock/api"
	"interlock/internal/fault"
)

func TestCommittingARejectedTableFails(t *testing.T) {
	r := newRig(t, `admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a},
    operations: {note: {request: POST /save, params: {text: {type: string}}, fields: {note: {param: text}}}}`)
	call := func(tool string, args any) *api.Result {
		raw, err := json.Marshal(args)
		check(t, err)
		return r.host.Call(t.Context(), agent, tool, raw)
	}
	asked := call(api.ToolPrepare, api.PrepareArgs{
		InSession: api.InSession{Session: r.Session}, Operation: "note", OperationID: "1", Params: map[string]any{"text": "a"}, Ahead: true,
	})
	if asked.Error != nil {
		t.Fatal(asked.Error)
	}
	commit := api.CommitArgs{Effect: asked.Effect.ID}
	if waiting := call(api.ToolCommit, commit); waiting.Error != nil || waiting.Effect.State != api.Requested {
		t.Errorf("while it waits: %+v", waiting)
	}
	check(t, errorOf(r.Inbox.Reject(t.Context(), owner, asked.Effect.ID, "")))
	if rejected := call(api.ToolCommit, commit); rejected.Error == nil || rejected.Error.Code != fault.Conflict || rejected.Effect.State != api.Denied {
		t.Errorf("once it is rejected: %+v", rejected)
	}
}
