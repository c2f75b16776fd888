package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type object = map[string]any

// A peer does each thing by its cheapest route. Open and click also observe. All panic on failure.
type peer interface {
	open(url string) string
	snapshot() string
	find(text string) string
	fill(refs []string, text string) string
	click(ref string) string
	toolListSize() int
}

type driver struct {
	name  string
	waits bool // its first view after a click must show the result
	start func(setting) peer
}

// Each peer runs with the fastest settings that it documents.
var drivers = []driver{
	{"interlock", true, startInterlock},
	{waitingPeer, true, func(s setting) peer {
		return playwright{s.node("@playwright/mcp/cli.js", "--headless", "--no-sandbox", "--executable-path", s.chromium, "--viewport-size", "1280x720",
			"--isolated", "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none", "--no-webmcp")}
	}},
	{"chrome-devtools-mcp", false, func(s setting) peer {
		return devtools{s.node(".bin/chrome-devtools-mcp", "--headless", "--no-usage-statistics", "--no-performance-crux", "--chromeArg=--no-sandbox",
			"--executablePath", s.chromium, "--viewport", "1280x720", "--isolated", "--no-source-maps",
			"--no-category-emulation", "--no-category-performance", "--no-category-network", "--no-category-memory")}
	}},
	{"agent-browser", false, func(s setting) peer { return agentBrowser{s} }},
}

type setting struct{ home, chromium, origin string }

func (s setting) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(must(filepath.Abs(program)), args...)
	cmd.Dir, cmd.Env = s.home, []string{
		"INTERLOCK_TRUST_DATA_FOLDER=true",
		"PATH=/usr/bin:/bin", "HOME=" + s.home, "TMPDIR=" + s.home, "INTERLOCK_BROWSER=" + s.chromium,
		"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "AGENT_BROWSER_NO_VERSION_CHECK=1",
		"AGENT_BROWSER_NO_WEBMCP=1", "AGENT_BROWSER_ARGS=--no-sandbox", "AGENT_BROWSER_EXECUTABLE_PATH=" + s.chromium,
	}
	return cmd
}

func (s setting) node(script string, args ...string) *client {
	script = must(filepath.EvalSymlinks(filepath.Join(*peersDir, "node_modules", script)))
	return connect(s.command(filepath.Join(*peersDir, "node24/bin/node"), append([]string{script}, args...)...))
}

type client struct {
	*sdk.ClientSession
	structured object
	process    *os.Process
}

func connect(cmd *exec.Cmd) *client {
	session := must(sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: cmd}, nil))
	return &client{ClientSession: session, process: cmd.Process}
}

func (c *client) call(tool string, args object) (text string) {
	result := must(c.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: args}))
	for _, block := range result.Content {
		if block, ok := block.(*sdk.TextContent); ok {
			text += block.Text
		}
	}
	if c.structured, _ = result.StructuredContent.(object); result.IsError {
		panic(fmt.Errorf("%s: %.300s", tool, text))
	}
	return text
}

func (c *client) toolListSize() int {
	return len(must(json.Marshal(must(c.ListTools(context.Background(), nil)).Tools)))
}

func each(refs []string, item func(ref string) any) (items []any) {
	for _, ref := range refs {
		items = append(items, item(ref))
	}
	return items
}

// guarded is Interlock, with every guard and the whole trail on. The form's write is held, committed
// and approved, and that time counts. The app's POST stands for one that only reads, and passes by rule.
type guarded struct {
	*client
	setting
	address, key string
	waited       time.Duration // for the approver
}

func startInterlock(s setting) peer {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	_ = listener.Close()
	policy := `{version: 1, targets: {site: {origins: ["` + s.origin + `"], level: 2, requests: [{match: POST /api, fields: {v: any}, then: pass}]}}}`
	if err := os.WriteFile(filepath.Join(s.home, "policy.yaml"), []byte(policy), 0o600); err != nil {
		panic(err)
	}
	address := listener.Addr().String()
	return &guarded{client: connect(s.command(*interlock, "mcp", "--policy", "policy.yaml", "--listen", address)), setting: s, address: address}
}

func (g *guarded) stage(actions ...any) string {
	return g.call("stage_interface_action", object{"observation": g.structured["observation"], "actions": actions})
}

// toolListSize is untimed, so the approver's key is made here.
func (g *guarded) toolListSize() int {
	g.key = strings.TrimSpace(string(must(g.command(*interlock, "key", "create", "--name", "bench", "--role", "approver").Output())))
	return g.client.toolListSize()
}

func (g *guarded) open(url string) string  { return g.stage(object{"kind": "navigate", "url": url}) }
func (g *guarded) snapshot() string        { return g.call("observe_interface", object{}) }
func (g *guarded) find(text string) string { return g.call("observe_interface", object{"find": text}) }

func (g *guarded) fill(refs []string, text string) string {
	return g.stage(each(refs, func(ref string) any { return object{"kind": "fill", "ref": ref, "text": text} })...)
}

func (g *guarded) click(ref string) string {
	view := g.stage(object{"kind": "click", "ref": ref})
	held, isWrite := g.structured["effect"].(object)
	if !isWrite {
		return view
	}
	return g.send(held)
}

// send commits and approves a held write, and returns the view after it.
func (g *guarded) send(held object) string {
	g.call("commit_interface_action", object{"effect": held["id"]})
	committed := time.Now()
	time.Sleep(turnTime)
	g.waited = time.Since(committed)
	approval := must(http.NewRequest(http.MethodPost, fmt.Sprintf("http://%s/v1/effects/%s/approve", g.address, held["id"]),
		bytes.NewReader(must(json.Marshal(object{"digest": held["digest"]})))))
	approval.Header.Set("Authorization", "Bearer "+g.key)
	_ = must(http.DefaultClient.Do(approval)).Body.Close()
	return g.call("readback_target_state", object{"effect": held["id"]})
}

type playwright struct{ *client }

func (p playwright) open(url string) string {
	return p.call("browser_navigate", object{"url": url}) + p.snapshot()
}
func (p playwright) snapshot() string        { return p.call("browser_snapshot", object{}) }
func (p playwright) find(text string) string { return p.call("browser_find", object{"text": text}) }
func (p playwright) click(ref string) string {
	return p.call("browser_click", object{"target": ref}) + p.snapshot()
}

func (p playwright) fill(refs []string, text string) string {
	return p.call("browser_fill_form", object{"fields": each(refs, func(ref string) any {
		return object{"target": ref, "name": ref, "type": "textbox", "value": text}
	})})
}

type devtools struct{ *client }

func (d devtools) open(url string) string {
	return d.call("navigate_page", object{"pageId": 1, "url": url}) + d.snapshot()
}
func (d devtools) snapshot() string   { return d.call("take_snapshot", object{"pageId": 1}) }
func (d devtools) find(string) string { return d.snapshot() }

func (d devtools) click(ref string) string {
	return d.call("click", object{"pageId": 1, "uid": ref, "includeSnapshot": true})
}

func (d devtools) fill(refs []string, text string) string {
	return d.call("fill_form", object{"pageId": 1, "elements": each(refs, func(ref string) any { return object{"uid": ref, "value": text} })})
}

// agentBrowser is its native command, given batches, with snapshots of the controls alone.
type agentBrowser struct{ setting }

func (a agentBrowser) batch(commands ...any) string {
	cmd := a.command(filepath.Join(*peersDir, "node_modules/agent-browser/bin/agent-browser-linux-x64"), "batch", "--bail")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(commands)))
	return string(must(cmd.Output()))
}

var controlsOnly = []string{"snapshot", "-i"}

func (a agentBrowser) open(url string) string { return a.batch([]string{"open", url}, controlsOnly) }
func (a agentBrowser) snapshot() string       { return a.batch(controlsOnly) }
func (a agentBrowser) find(string) string     { return a.snapshot() }
func (a agentBrowser) click(ref string) string {
	return a.batch([]string{"click", "@" + ref}, controlsOnly)
}
func (agentBrowser) toolListSize() int { return 0 }

func (a agentBrowser) fill(refs []string, text string) string {
	return a.batch(each(refs, func(ref string) any { return []string{"fill", "@" + ref, text} })...)
}
