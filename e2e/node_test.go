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
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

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
	cmd := exec.Command(n.binary, args...)
	for flag, value := range map[string]string{"--data": n.place.Dir, "--database": n.place.Database} {
		if value != "" {
			cmd.Args = append(cmd.Args, flag, value)
		}
	}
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

func (n *node) refuses(args ...string) string {
	n.t.Helper()
	out, err := n.command(args...).CombinedOutput()
	if err == nil {
		n.t.Fatalf("interlock %v succeeded: %s", args, out)
	}
	return string(out)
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
func approval(e *api.Effect, nameValue ...string) object {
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

func (n *node) approve(e *api.Effect, nameValue ...string) {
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
