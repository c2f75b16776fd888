package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/api"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// connectAs connects a client that speaks one revision of the protocol.
func connectAs(t *testing.T, transport sdk.Transport, revision string, options *sdk.ClientOptions) *agent {
	t.Helper()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	if got := client.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("the server speaks %s, not %s", got, revision)
	}
	return &agent{t: t, client: client}
}

// startOver starts Interlock, and connects over stdio or HTTP.
func startOver(t *testing.T, s setup, way, revision string, options *sdk.ClientOptions) *node {
	t.Helper()
	if way == "http" {
		n := serve(t, s)
		n.agent = connectAs(t, n.overHTTP("agent"), revision, options)
		return n
	}
	n := prepareNode(t, s, "mcp")
	n.agent = connectAs(t, &sdk.CommandTransport{Command: n.cmd}, revision, options)
	n.awaitURL()
	return n
}

func (n *node) overHTTP(who string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: n.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(n.key(who))}}
}

// awaitPending returns the write that waits for a person, once there is one.
func (n *node) awaitPending() (e *api.Effect) {
	n.t.Helper()
	eventually(n.t, "a write waits for approval", func() bool {
		var list struct{ Effects []api.Effect }
		_ = json.Unmarshal([]byte(n.wantStatus(200, "approver", "GET /v1/effects?limit=1", nil)), &list)
		if len(list.Effects) > 0 && list.Effects[0].Approval == api.ApprovalPending {
			e = &list.Effects[0]
		}
		return e != nil
	})
	return e
}

func opensPages(answer func(*sdk.ElicitParams) (string, error)) *sdk.ClientOptions {
	return &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}},
		ElicitationHandler: func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			action, err := answer(request.Params)
			return &sdk.ElicitResult{Action: action}, err
		},
	}
}

func TestEachRevisionListsHonestTools(t *testing.T) {
	t.Parallel()
	server := serve(t, setup{})
	for _, revision := range []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"} {
		for _, a := range []*agent{startOver(t, setup{flags: []string{"--allow", server.url}}, "stdio", revision, nil).agent, connectAs(t, server.overHTTP("agent"), revision, nil)} {
			wantText(t, a.client.InitializeResult().Instructions, "commit_interface_action", "untrusted")
			hints := map[string][]string{}
			for _, tool := range must(a.client.ListTools(t.Context(), nil)).Tools {
				for hint, set := range map[string]bool{"reads": tool.Annotations.ReadOnlyHint, "destroys": *tool.Annotations.DestructiveHint, "is unsafe to repeat": !tool.Annotations.IdempotentHint} {
					if verb, _, _ := strings.Cut(tool.Name, "_"); set {
						hints[hint] = append(hints[hint], verb)
					}
				}
			}
			wantText(t, string(must(json.Marshal(hints))), `{"destroys":["commit"],"is unsafe to repeat":["open","stage"],"reads":["observe","readback"]}`)
			a.try("commit_interface_action", object{"effect": "f_none"}).fails("not_found")
		}
	}
}

func TestElicitationLeadsToTheApprovalPageAndApprovesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{{"stdio", "2026-07-28"}, {"http", "2026-07-28"}, {"stdio", "2025-11-25"}} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			var action atomic.Value
			var ticks atomic.Int32
			asked := make(chan *sdk.ElicitParams, 3)
			options := opensPages(func(prompt *sdk.ElicitParams) (string, error) {
				if asked <- prompt; action.Load() == "fail" {
					return "", errors.New("there is no browser here")
				}
				return action.Load().(string), nil
			})
			options.ProgressNotificationHandler = func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
				if r.Params.ProgressToken == "commit" {
					ticks.Add(1)
				}
			}
			n := startOver(t, setup{flags: []string{"--allow", s.URL}}, c[0], c[1], options)
			n.session = n.call("open_session", object{}).Session
			e := n.order(s.page("/new", orderForm), "A-1", "3").held()

			action.Store("decline")
			e = n.commit(e)
			if prompt := <-asked; prompt.Mode != "url" || prompt.URL != e.ApprovalURL || e.Approval != api.ApprovalPending {
				t.Fatalf("asked %+v about %+v", prompt, e)
			}
			if c[1] == "2025-11-25" { // later, a client that fails does not call again
				action.Store("fail")
				n.call("commit_interface_action", object{"effect": e.ID}).says("approval pending", e.ApprovalURL)
			}

			action.Store("accept")
			answered := make(chan string, 1)
			go func() {
				reply, err := n.client.CallTool(t.Context(), &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "commit"}, Name: "commit_interface_action", Arguments: object{"effect": e.ID}})
				answered <- string(must(json.Marshal([]any{reply, err})))
			}()
			eventually(t, "the call reports that it is still waiting", func() bool { return ticks.Load() > 0 })
			s.want(0, "POST")
			n.approve(e)
			wantText(t, <-answered, "sent yes", "Thank you")
			s.want(1, "POST")
		})
	}
}

func TestAHintThatQuotesThePageIsFenced(t *testing.T) {
	t.Parallel()
	s, chosenByPage := newSite(t), newSite(t).URL
	n := allow(t, s.URL)
	n.navigate(s.page("/new", `<a href="`+chosenByPage+`">Go</a>`)).ok()
	r := n.stage(n.click(`link "Go"`)).fails("destination_denied")
	wantText(t, r.Error.Hint, chosenByPage)
	fence := regexp.MustCompile(`(?s)<untrusted-\w+>.*</untrusted-\w+>`)
	wantText(t, fence.FindString(r.text), r.Error.Hint)
	wantText(t, fence.ReplaceAllString(r.text, ""), "error destination_denied", "Only the user can allow this.", "!"+chosenByPage)
}

func TestMCPChecksHostAndOrigin(t *testing.T) {
	t.Parallel()
	n := serve(t, setup{flags: []string{"--public-url", "https://interlock.example"}})
	for _, c := range []struct {
		host, origin string
		want         int
	}{{"", "", 200}, {"interlock.example", "", 200}, {"rebound.example", "", 403}, {"", "https://other.example", 403}} {
		request := must(http.NewRequest(http.MethodPost, n.url+"/mcp", jsonBody(object{"jsonrpc": "2.0", "id": 1, "method": "tools/list"})))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if request.Host = c.host; c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response := must(bearer(n.key("agent")).RoundTrip(request))
		if body := must(io.ReadAll(response.Body)); response.StatusCode != c.want {
			t.Errorf("%+v: got %d: %.200s", c, response.StatusCode, body)
		}
		_ = response.Body.Close()
	}
}

func TestTheManualsConfigurationsStartAServer(t *testing.T) {
	t.Parallel()
	manual := strings.ReplaceAll(string(must(os.ReadFile("../docs/agents.md"))), "https://app.example.com", newSite(t).URL)
	snippets := regexp.MustCompile(`(?m)^\{"(mcpS|s)ervers".*`).FindAllString(manual, -1)
	if len(snippets) == 0 {
		t.Fatal("the manual has none")
	}
	for _, snippet := range snippets {
		var config map[string]map[string]struct{ Args []string }
		if err := json.Unmarshal([]byte(snippet), &config); err != nil {
			t.Fatalf("%s: %v", snippet, err)
		}
		for _, servers := range config {
			for _, server := range servers {
				start(t, setup{flags: server.Args[slices.Index(server.Args, "mcp")+1:]})
			}
		}
	}
}
