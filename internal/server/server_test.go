// Package server_test drives the ways in with a plain HTTP client, on a node with a fake surface.
package server_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/node/nodetest"
	"interlock/internal/surface/surfacetest"
)

type rig struct {
	*node.Node
	t    *testing.T
	app  *surfacetest.App
	keys map[identity.Role]string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, app: surfacetest.NewApp(t), keys: map[identity.Role]string{}}
	r.Node = nodetest.Start(t, r.app, nil)
	for _, role := range []identity.Role{identity.Agent, identity.User, identity.Approver, identity.Auditor, identity.Admin} {
		r.keys[role] = must(r.Directory.CreateKey(t.Context(), "local", identity.KeySpec{Name: string(role), Role: role}))
	}
	return r
}

func do(client *http.Client, request *http.Request) (status int, body string) {
	response := must(client.Do(request))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// call makes a request to the API with a role's key.
func (r *rig) call(role identity.Role, route string, body any) (status int, reply string) {
	method, path, _ := strings.Cut(route, " ")
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(must(json.Marshal(body)))
	}
	request := must(http.NewRequest(method, r.URL+path, content))
	request.Header.Set("Authorization", "Bearer "+r.keys[role])
	return do(http.DefaultClient, request)
}

// hold has an agent save a note in a new session, over the API, and returns the write.
func (r *rig) hold(note string) api.Effect {
	ctx := r.t.Context()
	agent := driver.New(func(_ context.Context, tool string, args json.RawMessage) *api.Result {
		_, reply := r.call(identity.Agent, "POST /v1/tools/"+tool, args)
		result := &api.Result{}
		result.Error = cmp.Or(fault.From(json.Unmarshal([]byte(reply), result)), result.Error)
		return result
	})
	must(agent.Open(ctx, api.OpenArgs{Task: "Save <b>a note</b>"}))
	must(agent.Stage(ctx, api.Action{Kind: "fill", Ref: "note", Text: &note}, api.Action{Kind: "click", Ref: "save"}))
	return *must(agent.Commit(ctx)).Effect
}

func (r *rig) wantWrites(want ...string) {
	r.t.Helper()
	if got := r.app.Got("POST"); !slices.Equal(got, want) {
		r.t.Errorf("the app got %q, want %q", got, want)
	}
}

func TestSeveralWritesAreApprovedAtOnceAndSentInThatOrder(t *testing.T) {
	r := newRig(t)
	a, b := r.hold("first"), r.hold("second")
	approve := func(role identity.Role, digestOfA string) (int, string) {
		return r.call(role, "POST /v1/approvals", map[string]any{"effects": []map[string]string{{"id": b.ID, "digest": b.Digest}, {"id": a.ID, "digest": digestOfA}}})
	}
	if status, reply := approve(identity.Agent, a.Digest); status != http.StatusForbidden {
		t.Errorf("the agent got %d: %s", status, reply)
	}
	if status, reply := approve(identity.Approver, b.Digest); status != http.StatusConflict {
		t.Errorf("a wrong digest got %d: %s", status, reply)
	}
	r.wantWrites()
	if status, reply := approve(identity.Approver, a.Digest); status != http.StatusOK || strings.Count(reply, `"sent":"yes"`) != 2 {
		t.Errorf("got %d: %s", status, reply)
	}
	r.wantWrites("POST /save note=second", "POST /save note=first")
}

func TestTheConsoleShowsAWriteAsTextAndSendsItAsEdited(t *testing.T) {
	r := newRig(t)
	held := r.hold("<script>x</script>")
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	post := func(path string, form url.Values, site string) (int, string) {
		request := must(http.NewRequest(http.MethodPost, r.ConsoleURL+path, strings.NewReader(form.Encode())))
		request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Site": {site}}
		return do(browser, request)
	}
	post("/signin", url.Values{"key": {r.keys[identity.Approver]}}, "same-origin")
	for _, path := range []string{"/", "/effects/" + held.ID, "/sessions", "/sessions/" + held.Session, "/reconcile", "/controls"} {
		if status, page := do(browser, must(http.NewRequest(http.MethodGet, r.ConsoleURL+path, nil))); status != http.StatusOK || strings.Contains(page, "<script>x") || strings.Contains(page, "<b>a note") {
			t.Errorf("%s gave %d: %s", path, status, page)
		}
	}
	approval := url.Values{"digest": {held.Digest}, "set." + held.Fields[0].ID: {"corrected"}}
	if status, _ := post("/effects/"+held.ID+"/approve", approval, "same-site"); status != http.StatusForbidden {
		t.Errorf("a page on another port got %d", status)
	}
	r.wantWrites()
	if status, page := post("/effects/"+held.ID+"/approve", approval, "same-origin"); status != http.StatusOK || !strings.Contains(page, "Did it work?") {
		t.Errorf("approving gave %d: %s", status, page)
	}
	r.wantWrites("POST /save note=corrected")
}

type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPFencesThePageAndIsOnlyForAgents(t *testing.T) {
	r := newRig(t)
	connect := func(role identity.Role) (*sdk.ClientSession, error) {
		transport := &sdk.StreamableClientTransport{Endpoint: r.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(r.keys[role])}}
		return sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	}
	if _, err := connect(identity.Admin); err == nil {
		t.Error("an admin's key was let in")
	}
	client := must(connect(identity.Agent))
	defer func() { _ = client.Close() }()
	text := must(client.CallTool(t.Context(), &sdk.CallToolParams{Name: api.ToolOpen})).Content[0].(*sdk.TextContent).Text
	if !regexp.MustCompile(`(?s)<untrusted-\w+>.*button "Save".*</untrusted-\w+>$`).MatchString(text) {
		t.Errorf("got %s", text)
	}
}
