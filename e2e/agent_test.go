package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"interlock/api"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent is an MCP client.
type agent struct {
	t           *testing.T
	client      *sdk.ClientSession
	session     string // sent only if set
	observation int
	views       string // every view since the page last changed, newest first
	transcript  syncBuffer
}

type result struct {
	api.Result
	t     *testing.T
	text  string
	image []byte
}

func connect(t *testing.T, transport sdk.Transport) *agent {
	t.Helper()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return &agent{t: t, client: client}
}

// try calls a tool, whether or not it succeeds.
func (a *agent) try(tool string, args object) result {
	a.t.Helper()
	if a.session != "" && tool != "open_session" {
		args["session"] = a.session
	}
	reply, err := a.client.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		a.t.Fatalf("%s: %v", tool, err)
	}
	r := result{t: a.t, text: reply.Content[0].(*sdk.TextContent).Text}
	if len(reply.Content) > 1 {
		r.image = reply.Content[1].(*sdk.ImageContent).Data
	}
	structured := must(json.Marshal(reply.StructuredContent))
	if err := json.Unmarshal(structured, &r.Result); err != nil || reply.IsError != (r.Error != nil) {
		a.t.Fatalf("%s: malformed result %s", tool, structured)
	}
	_, _ = fmt.Fprintln(&a.transcript, r.text, string(structured))
	if r.View != "" {
		a.observation, a.views = r.Observation, r.View+"\n"+a.views
	}
	return r
}

func (a *agent) call(tool string, args object) result {
	a.t.Helper()
	return a.try(tool, args).ok()
}

func (r result) ok() result {
	r.t.Helper()
	if r.Error != nil {
		r.t.Fatalf("unexpected failure:\n%.4000s", r.text)
	}
	return r
}

func (r result) fails(code string, parts ...string) result {
	r.t.Helper()
	if r.Error == nil || string(r.Error.Code) != code || r.Error.Hint == "" {
		r.t.Fatalf("want error %s with a hint, got:\n%.4000s", code, r.text)
	}
	return r.says(parts...)
}

// says checks the text that a model reads. A part that starts with ! must be absent.
func (r result) says(parts ...string) result {
	r.t.Helper()
	wantText(r.t, r.text, parts...)
	return r
}

func (r result) held() *api.Effect {
	r.t.Helper()
	return r.ok().is(api.Staged).Effect
}

func (r result) is(state string) result {
	r.t.Helper()
	if r.Effect == nil || r.Effect.State != state {
		r.t.Fatalf("want an effect that is %s, got:\n%.4000s", state, r.text)
	}
	return r
}

func (a *agent) stage(actions ...object) result {
	a.t.Helper()
	return a.try("stage_interface_action", object{"observation": a.observation, "actions": actions})
}

func (a *agent) navigate(url string) result {
	a.t.Helper()
	return a.try("stage_interface_action", object{"actions": []object{{"kind": "navigate", "url": url}}})
}

func (a *agent) observe(args object) result {
	a.t.Helper()
	return a.call("observe_interface", args)
}

func (a *agent) commit(e *api.Effect) *api.Effect {
	a.t.Helper()
	return a.call("commit_interface_action", object{"effect": e.ID}).Effect
}

func (a *agent) readback(e *api.Effect) result {
	a.t.Helper()
	return a.call("readback_target_state", object{"effect": e.ID, "wait": 40})
}

// ref finds a control, such as `button "Save"`, in the newest view that has it.
func (a *agent) ref(control string) string {
	a.t.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(control) + ` \[ref=(\w+)\]`).FindStringSubmatch(a.views)
	if found == nil {
		a.t.Fatalf("no %s in:\n%.4000s", control, a.views)
	}
	return found[1]
}

func (a *agent) on(kind, control string, more object) object {
	a.t.Helper()
	if more == nil {
		more = object{}
	}
	more["kind"], more["ref"] = kind, a.ref(control)
	return more
}

func (a *agent) click(control string) object {
	a.t.Helper()
	return a.on("click", control, nil)
}

func (a *agent) fill(control, text string) object {
	a.t.Helper()
	return a.on("fill", control, object{"text": text})
}

func waitFor(text string) object { return object{"kind": "wait", "text": text} }
