//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An npmKit is a copy of examples/clients, with all that apps/clients.sh installs.
type npmKit struct {
	t   *testing.T
	dir string
	env []string
}

func newNPMKit(t *testing.T) *npmKit {
	home, path, _ := strings.Cut(installKit(t, "clients"), "\n")
	// Nothing is inherited, so that no SDK finds a real key or address.
	k := &npmKit{t, t.TempDir(), []string{"PATH=" + path, "HOME=" + t.TempDir(), "npm_config_update_notifier=false"}}
	for _, file := range slices.Concat(must(filepath.Glob("../examples/clients/*.ts")), must(filepath.Glob("../examples/clients/*.json"))) {
		write(t, filepath.Join(k.dir, filepath.Base(file)), string(must(os.ReadFile(file))))
	}
	if err := os.Symlink(filepath.Join(home, "node_modules"), filepath.Join(k.dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return k
}

func (k *npmKit) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(k.t.Context(), "env", args...)
	cmd.Dir, cmd.Env = k.dir, k.env
	return cmd
}

// start returns the function that waits for the command to succeed, and gives what it printed.
func (k *npmKit) start(args ...string) func() string {
	var out syncBuffer
	cmd := k.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		k.t.Fatal(err)
	}
	return func() string {
		k.t.Helper()
		if err := cmd.Wait(); err != nil {
			k.t.Fatalf("%v: %v: %.6000s", args, err, out.String())
		}
		return out.String()
	}
}

func (k *npmKit) run(args ...string) string {
	k.t.Helper()
	return k.start(args...)()
}

func (k *npmKit) use(n *node) {
	k.env = append(k.env, "INTERLOCK_SERVER="+n.url, "INTERLOCK_KEY="+n.key("agent"))
}

// vendorTypes gives, by route, the SDK's types for a model's output and for what it is sent next.
var vendorTypes = map[string][2]string{
	"anthropic":           {"Anthropic.ContentBlockParam", "Anthropic.ContentBlockParam"},
	"openai":              {"OpenAI.Responses.ResponseOutputItem", "OpenAI.Responses.ResponseInputItem"},
	"gemini":              {"Part", "Part"},
	"gemini_interactions": {"Interactions.FunctionCallStep", "Interactions.FunctionResultStep | Interactions.ImageContent"},
}

func TestAppGeneratedClientAndVendorsTypes(t *testing.T) {
	k, s := newNPMKit(t), newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	k.use(n)
	k.run("npm", "run", "generate")

	shapes := `import type Anthropic from "@anthropic-ai/sdk"; import type OpenAI from "openai"; import type { Interactions, Part } from "@google/genai";` + "\n"
	for _, c := range vendorScripts {
		m, heard := c.playOrder(t)
		types := vendorTypes[c.vendor]
		shapes += fmt.Sprintf("void ([%s] satisfies (%s)[]);\n", strings.Trim(c.order+","+c.checked, ","), types[0])
		for _, reply := range []string{heard, m.turn(""), m.turn(strings.ReplaceAll(c.order, "click", "clack"))} {
			shapes += fmt.Sprintf("void (%s satisfies (%s)[]);\n", reply, types[1])
		}
	}
	write(t, filepath.Join(k.dir, "shapes.ts"), shapes+`// @ts-expect-error: the check can fail
		void ([{"type": "tool_result", "tool_id": "t1"}] satisfies Anthropic.ContentBlockParam[]);
		import { interlock } from "./interlock.ts";
		// @ts-expect-error: and the client is typed
		void interlock.POST("/v1/tools/stage_interface_action", { body: { actions: [{ kind: "evaluate" }] } });`)
	k.run("npm", "run", "check")

	finish := k.start("node", "form.ts", "Save", "Reference=a=b", "Quantity=3")
	e := n.awaitPending()
	s.want(0, "POST")
	n.approve(e)
	wantText(t, finish(), e.ApprovalURL, "effect_unknown; sent yes")
	s.wantBody("ref=a%3Db&qty=3&prio=1&csrf=t0k")
}

// standIns gives, for each example loop, its script, and how the vendor's API wraps the model's output and its last words.
var standIns = map[string]struct{ script, wrap, done string }{
	"anthropic": {"anthropic toolset", `{"id": "m1", "type": "message", "role": "assistant", "content": [%s]}`, `{"type": "text", "text": "It was sent."}`},
	"openai":    {"openai", `{"id": "r1", "object": "response", "output": [%s]}`, `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "It was sent."}]}`},
	"gemini":    {"gemini", `{"candidates": [{"content": {"role": "model", "parts": [%s]}}]}`, `{"text": "It was sent."}`},
}

func TestAppExampleLoops(t *testing.T) {
	for vendor, standIn := range standIns {
		t.Run(vendor, func(t *testing.T) {
			k, s, api, c := newNPMKit(t), newSite(t), newSite(t), vendorScripts[standIn.script]
			s.page("/", placedForm)
			api.HandleFunc("POST /", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_, _ = fmt.Fprintf(w, standIn.wrap, []string{c.order, standIn.done, c.checked}[len(api.got("POST"))-1])
			})
			n := serve(t, setup{flags: []string{"--allow", s.URL}})
			k.use(n)
			k.env = append(k.env, "ANTHROPIC_BASE_URL="+api.URL, "OPENAI_BASE_URL="+api.URL, "GOOGLE_GEMINI_BASE_URL="+api.URL,
				"ANTHROPIC_API_KEY=none", "OPENAI_API_KEY=none", "GEMINI_API_KEY=none")

			finish := k.start("node", vendor+".ts", "stand-in", "Order one")
			e := n.awaitPending()
			s.want(0, "POST")
			n.approve(e)
			wantText(t, finish(), e.ApprovalURL, "It was sent.")
			requests := api.want(2, "POST")
			wantText(t, requests[0].body, "Order one", "image/jpeg", "computer")
			wantText(t, requests[1].body, "effect_unknown", "image/jpeg")
			wantText(t, n.wantStatus(200, "auditor", "GET /v1/sessions?state=live", nil), `"sessions":[]`)

			if c.checked != "" {
				out, _ := k.command("node", vendor+".ts", "stand-in", "Order another").CombinedOutput()
				wantText(t, string(out), "needs_person", "This places an order.")
				wantText(t, n.wantStatus(200, "auditor", "GET /v1/sessions?state=live", nil), `"state":"paused"`)
				api.want(3, "POST")
			}
			s.want(1, "POST")
			s.wantBody("ref=Zo%C3%AB+1")
		})
	}
}

func TestAppInspector(t *testing.T) {
	k, s := newNPMKit(t), newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	stdio := []string{binary, "mcp", "-e", "INTERLOCK_ALLOW=" + s.URL, "-e", "INTERLOCK_DATA=" + t.TempDir(), "-e", "INTERLOCK_LISTEN=127.0.0.1:0"}
	overHTTP := []string{n.url + "/mcp", "--transport", "http", "--header", "Authorization: Bearer " + n.key("agent")}
	for _, server := range [][]string{stdio, overHTTP} {
		inspect := func(args ...string) string {
			return k.run(slices.Concat([]string{"mcp-inspector", "--cli"}, server, args)...)
		}
		wantText(t, inspect("--method", "tools/list"), "stage_interface_action", "readOnlyHint")
		wantText(t, inspect("--method", "tools/call", "--tool-name", "open_session", "--tool-arg", "task=Look"), "Quantity", "structuredContent")
	}
}

// The suite's other scenarios call for MCP sessions, or for what only its own sample server offers.
func TestAppConformance(t *testing.T) {
	k, n := newNPMKit(t), serve(t, setup{})
	withKey := httputil.NewSingleHostReverseProxy(must(url.Parse(n.url))) // the suite cannot send one
	withKey.Transport = bearer(n.key("agent"))
	front := httptest.NewServer(withKey)
	defer front.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		wantText(t, k.run("conformance", "server", "--url", front.URL+"/mcp", "--scenario", scenario), " 0 failed", "!Passed: 0/")
	}
}

func TestAppPlaywrightsOwnSchemas(t *testing.T) {
	type schema struct {
		Type       any
		Properties map[string]*schema
		Items      *schema
		Required   []string
	}
	schemas := func(a *agent) map[string]*schema {
		all := map[string]*schema{}
		for _, tool := range must(a.client.ListTools(t.Context(), nil)).Tools {
			all[tool.Name] = &schema{}
			_ = json.Unmarshal(must(json.Marshal(tool.InputSchema)), all[tool.Name])
		}
		return all
	}
	var compare func(at string, theirs, ours *schema)
	compare = func(at string, theirs, ours *schema) {
		if ours == nil || theirs.Type != ours.Type && ours.Type != "integer" {
			t.Errorf("%s: Playwright has %+v, and we have %+v", at, theirs, ours)
			return
		}
		for _, name := range ours.Required {
			if !slices.Contains(theirs.Required, name) {
				t.Errorf("%s: only we require %s", at, name)
			}
		}
		for name, member := range theirs.Properties {
			compare(at+"."+name, member, ours.Properties[name])
		}
		if theirs.Items != nil {
			compare(at+"[]", theirs.Items, ours.Items)
		}
	}
	peer := newNPMKit(t).command("playwright-mcp", "--headless")
	peer.Stderr = io.Discard
	ours := schemas(start(t, asPlaywright(newSite(t).URL)).agent)
	var absent []string
	for name, theirs := range schemas(connect(t, &sdk.CommandTransport{Command: peer})) {
		if ours[name] == nil {
			absent = append(absent, strings.TrimPrefix(name, "browser_"))
		} else {
			compare(name, theirs, ours[name])
		}
		delete(ours, name)
	}
	slices.Sort(absent)
	if want := "console_messages drop emulate_media evaluate network_request network_requests resize run_code_unsafe"; strings.Join(absent, " ") != want || len(ours) != 1 {
		t.Errorf("we lack %v, and add %v", absent, ours)
	}
}
