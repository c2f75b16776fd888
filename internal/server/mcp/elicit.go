package mcp

import (
	"context"
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/fault"
)

const (
	// From this revision on, a server asks by returning its question, and is called again with the answer.
	roundTripsSince = "2026-07-28"
	// promptPatience and the usual wait for an effect together stay under a client's minute.
	promptPatience = 30 * time.Second
	question       = "approval"
)

// asked is what outlives the question. The client carries it, and it grants nothing.
type asked struct {
	Effect  string         `json:"effect"`
	Notices []fault.Notice `json:"notices,omitempty"`
}

// canElicit reports whether r is just one write that waits for a person, and the client can open a page for them.
func (x exchange) canElicit(r *api.Result) bool {
	client := x.request.ClientCapabilities()
	return client != nil && client.Elicitation != nil && client.Elicitation.URL != nil &&
		r.Error == nil && r.Effects == nil && r.Effect != nil && r.Effect.Approval == api.ApprovalPending && r.Effect.State != api.Queued
}

// elicit has the client offer the approval page. Its answer is never an approval: that is given only there.
func (x exchange) elicit(ctx context.Context, r *api.Result) *sdk.CallToolResult {
	prompt := &sdk.ElicitParams{Mode: "url", ElicitationID: r.Effect.ID, Message: "The agent wants to send a change. Check it and decide on Interlock's page; nothing is sent until you approve it there."}
	var isSetup bool
	if prompt.URL, isSetup = x.approvalPage(ctx, r.Effect); isSetup {
		prompt.Message += " This first time, the page has you set a passkey or a passphrase. Keep the link from the agent."
	}
	state := asked{r.Effect.ID, r.Notices}
	if x.request.ProtocolVersion() >= roundTripsSince {
		carried, _ := json.Marshal(state) // plain data
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{question: prompt}, RequestState: string(carried)}
	}
	// The SDK would ask for us, but would fail the whole call if the client did.
	waiting, cancel := context.WithTimeout(ctx, promptPatience)
	defer cancel()
	answer, err := x.request.Session.Elicit(waiting, prompt)
	r = x.outcome(ctx, state, err == nil && answer.Action == "accept")
	if r.Effect != nil && r.Effect.Approval != api.ApprovalPending {
		_ = x.request.Session.NotifyElicitationComplete(ctx, &sdk.ElicitationCompleteParams{ElicitationID: prompt.ElicitationID}) // a courtesy
	}
	return x.reply(r)
}

func (x exchange) resume(ctx context.Context) *api.Result {
	var state asked
	if json.Unmarshal([]byte(x.request.Params.RequestState), &state) != nil || state.Effect == "" {
		return &api.Result{Error: fault.New(fault.InvalidAction, "requestState is not one that Interlock gave").Next("Nothing was done. Send it back unchanged, or leave it out.")}
	}
	answer, _ := x.request.Params.InputResponses[question].(*sdk.ElicitResult)
	return x.outcome(ctx, state, answer != nil && answer.Action == "accept")
}

// outcome waits for the decision only if the person has gone to make it.
func (x exchange) outcome(ctx context.Context, state asked, opened bool) *api.Result {
	args := map[string]any{"effect": state.Effect}
	if !opened {
		args["wait"] = 0
	}
	r := x.call.With(ctx, x.set.Wait, args)
	r.Notices = append(state.Notices, r.Notices...)
	x.askForOwner(ctx, r, !opened)
	return r
}
