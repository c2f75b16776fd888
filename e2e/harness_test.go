// Package e2e tests the built binary from outside, with real Chromium. A guard
// is judged by what the server received.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/effect"
	"interlock/internal/session"
	"interlock/internal/store/storetest"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "interlock-e2e-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	defer storetest.Stop()
	binary = filepath.Join(dir, "interlock")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "../cmd/interlock").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !comesTrue(holds) {
		t.Fatalf("never saw that %s", what)
	}
}

// comesTrue asks less often as it waits, since asking takes the processor from what it waits for.
func comesTrue(holds func() bool) bool {
	for started := time.Now(); !holds(); {
		waited := time.Since(started)
		if waited > 40*time.Second {
			return false
		}
		<-time.After(min(10*time.Millisecond+waited/10, 250*time.Millisecond))
	}
	return true
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%.4000s", part, text)
		}
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// A setup says how to start Interlock.
type setup struct {
	place  storetest.Place
	policy string
	flags  []string
	env    []string
	// warm lets a server keep a spare browser, as it does by default. Most tests would never use it.
	warm bool
}

// A node is one Interlock process, and for `mcp` the agent at the other end.
type node struct {
	*agent
	setup
	t      *testing.T
	cmd    *exec.Cmd
	url    string
	stderr syncBuffer
	keys   map[string]string
	binary string
}

func prepareNode(t *testing.T, s setup, command string) *node {
	if s.place.Dir == "" {
		s.place.Dir = t.TempDir()
	}
	n := &node{setup: s, t: t, keys: map[string]string{}, binary: binary}
	args := append([]string{command, "--listen", "127.0.0.1:0"}, s.flags...)
	if s.policy != "" {
		file := filepath.Join(t.TempDir(), "policy.yaml")
		if err := os.WriteFile(file, []byte(s.policy), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, "--policy", file)
	}
	n.cmd = n.command(args...)
	n.cmd.Stderr = &n.stderr
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("stderr:", n.stderr.String())
		}
	})
	return n
}

func (n *node) command(args ...string) *exec.Cmd {
	cmd := exec.Command(n.binary, append(args, "--data", n.place.Dir, "--database", n.place.Database)...)
	cmd.Env = append(os.Environ(), n.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // an interrupted run leaves no server
	return cmd
}

func (n *node) awaitURL() {
	eventually(n.t, "Interlock listens", func() bool {
		n.url = regexp.MustCompile(`https?://127.0.0.1:\d+`).FindString(n.stderr.String())
		return n.url != ""
	})
}

// start runs `interlock mcp` under the official SDK's client.
func start(t *testing.T, s setup) *node {
	t.Helper()
	n := prepareNode(t, s, "mcp")
	n.agent = connect(t, &sdk.CommandTransport{Command: n.cmd})
	n.awaitURL()
	return n
}

func allow(t *testing.T, origin string) *node {
	t.Helper()
	return start(t, setup{flags: []string{"--allow", origin}})
}

func serve(t *testing.T, s setup) *node {
	t.Helper()
	n := prepareNode(t, s, "serve")
	if !s.warm {
		n.cmd.Args = append(n.cmd.Args, "--warm=false")
	}
	if err := n.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = n.cmd.Process.Signal(os.Interrupt), n.cmd.Wait() })
	n.awaitURL()
	return n
}

func (n *node) cli(args ...string) string {
	n.t.Helper()
	cmd := n.command(args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		n.t.Fatalf("interlock %v: %v: %s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// key returns a key for "role" or "role@tenant".
func (n *node) key(who string) string {
	if n.keys[who] == "" {
		role, tenant, _ := strings.Cut(who+"@local", "@")
		tenant, _, _ = strings.Cut(tenant, "@")
		n.keys[who] = n.cli("key", "create", "--name", fmt.Sprintf("%s %p", role, n), "--role", role, "--tenant", tenant)
	}
	return n.keys[who]
}

func jsonBody(body any) io.Reader { return bytes.NewReader(must(json.Marshal(body))) }

// api makes a request as who, or with no key if who is empty.
func (n *node) api(who, pattern string, body any) (int, string) {
	n.t.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	var payload io.Reader
	if body != nil {
		payload = jsonBody(body)
	}
	request := must(http.NewRequest(method, n.url+path, payload))
	if who != "" {
		request.Header.Set("Authorization", "Bearer "+n.key(who))
	}
	response := must(http.DefaultClient.Do(request))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (n *node) wantStatus(want int, who, pattern string, body any) string {
	n.t.Helper()
	status, text := n.api(who, pattern, body)
	if status != want {
		n.t.Fatalf("%s as %q: got %d, want %d: %s", pattern, who, status, want, text)
	}
	return text
}

// approval is the body that approves e, with fields set by name.
func approval(e *effect.View, nameValue ...string) object {
	edits := []object{}
	for _, f := range e.Fields {
		for i := 0; i < len(nameValue); i += 2 {
			if f.Name == nameValue[i] {
				edits = append(edits, object{"field": f.ID, "set": nameValue[i+1]})
			}
		}
	}
	return object{"digest": e.Digest, "edits": edits}
}

func (n *node) approve(e *effect.View, nameValue ...string) {
	n.t.Helper()
	n.wantStatus(200, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e, nameValue...))
}

// send commits and approves the write that r holds, and returns what the agent then learns.
func (n *node) send(r result) result {
	n.t.Helper()
	e := n.commit(r.held())
	n.approve(e)
	return n.readback(e)
}

func (n *node) trail(session string) string {
	return n.wantStatus(200, "auditor", "GET /v1/sessions/"+session+"/events", nil)
}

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
	session.Result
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

func (r result) held() *effect.View {
	r.t.Helper()
	return r.ok().is(effect.Staged).Effect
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

func (a *agent) commit(e *effect.View) *effect.View {
	a.t.Helper()
	return a.call("commit_interface_action", object{"effect": e.ID}).Effect
}

func (a *agent) readback(e *effect.View) result {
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
