//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A realAgent is a vendor's own client, set up as the manual says, and how its vendor's API streams an answer.
type realAgent struct {
	name string
	// snippet finds its set-up in the manual. That is saved as file or, with none, run.
	snippet, file string
	// install is its name to `interlock install`, which sets it up with a secret.
	install string
	// prepare returns the command, having pointed the client at the stand-in.
	prepare func(t *testing.T, home, api string) []string
	// events are the answer that calls a tool or, with none, ends the turn.
	events func(id, tool string, args object) []object
}

var realAgents = []realAgent{
	{name: "claude", snippet: `(?m)^(claude mcp add interlock .*)$`, install: "claude-code", prepare: prepareClaude, events: anthropicEvents},
	{name: "claude over HTTP", snippet: `(?m)^(claude mcp add --transport http .*)$`, prepare: prepareClaude, events: anthropicEvents},
	{
		name: "codex", snippet: "(?s)config.toml`:\n\n```toml\n(.*?)```", file: ".codex/config.toml", prepare: prepareCodex, events: openAIEvents,
		install: "codex",
	},
	{
		name: "gemini", snippet: "(?s)gemini/settings.json`:\n\n```json\n(.*?)```", file: ".gemini/settings.json", prepare: prepareGemini, events: geminiEvents,
		install: "gemini",
	},
}

const agentTask = "Order one desk"

func prepareClaude(_ *testing.T, _, api string) []string {
	return []string{"ANTHROPIC_BASE_URL=" + api, "ANTHROPIC_API_KEY=none", "ENABLE_TOOL_SEARCH=false", "claude", "-p", agentTask, "--allowedTools", "mcp__interlock"}
}

func prepareCodex(t *testing.T, home, api string) []string {
	file := filepath.Join(home, ".codex/config.toml")
	write(t, file, "model = \"stand-in\"\nmodel_provider = \"local\"\n"+string(must(os.ReadFile(file)))+
		fmt.Sprintf("\n[model_providers.local]\nname = \"local\"\nbase_url = %q\nwire_api = \"responses\"\n", api))
	return []string{"codex", "exec", "--skip-git-repo-check", agentTask}
}

func prepareGemini(t *testing.T, home, api string) []string {
	file := filepath.Join(home, ".gemini/settings.json")
	settings := object{"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "privacy": object{"usageStatisticsEnabled": false}}
	if err := json.Unmarshal(must(os.ReadFile(file)), &settings); err != nil {
		t.Fatal(err)
	}
	writeJSON(t, file, settings)
	return []string{"GOOGLE_GEMINI_BASE_URL=" + api, "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true", "gemini", "--model", "gemini-2.5-pro", "-p", agentTask}
}

func anthropicEvents(id, tool string, args object) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "It was sent."}, "end_turn"
	if tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": "mcp__interlock__" + tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(must(json.Marshal(args)))}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "stand-in", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAIEvents(id, tool string, args object) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "It was sent."}}}
	if tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "namespace": "mcp__interlock", "name": tool, "arguments": string(must(json.Marshal(args)))}
	}
	response := object{"id": "resp_" + id}
	return []object{{"type": "response.created", "response": response}, {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}}
}

func geminiEvents(_, tool string, args object) []object {
	part := object{"text": "It was sent."}
	if tool != "" {
		part = object{"functionCall": object{"name": "mcp_interlock_" + tool, "args": args}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}

// textsOf returns every string of a JSON value, in order.
func textsOf(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			texts = append(texts, textsOf(item)...)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			texts = append(texts, textsOf(v[key])...)
		}
	}
	return texts
}

// A scriptedModel orders a desk, going only by what it is given.
type scriptedModel struct {
	events func(id, tool string, args object) []object

	mu      sync.Mutex
	earlier map[string]int
	given   []string // what was new in each request: the task, and then each call's result
}

func (m *scriptedModel) results() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.given)
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var request object
	_ = json.NewDecoder(r.Body).Decode(&request) // what has no tools gets the last words
	tool, args := "", object{}
	if strings.Contains(strings.Join(textsOf(request["tools"]), " "), "stage_interface_action") {
		counts, fresh := map[string]int{}, ""
		for _, text := range textsOf([]any{request["messages"], request["input"], request["contents"]}) {
			if counts[text]++; counts[text] > m.earlier[text] {
				fresh += text + "\n"
			}
		}
		m.earlier, m.given = counts, append(m.given, fresh)
		tool, args = m.choose()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.events(fmt.Sprint(len(m.given)), tool, args) {
		if name, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", must(json.Marshal(event)))
	}
}

func (m *scriptedModel) choose() (tool string, args object) {
	latest := func(pattern string) string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(m.given[1:], "\n"), -1)
		if found == nil {
			return "0"
		}
		return found[len(found)-1][1]
	}
	session, effect := latest(`\b(s_\w{16})\b`), latest(`\b(f_\w{16})\b`)
	switch step := len(m.given); {
	case step == 1:
		return "open_session", object{"task": agentTask}
	case step == 2:
		return "observe_interface", object{"session": session, "screenshot": true}
	case step == 3:
		return "stage_interface_action", object{"session": session, "observation": json.Number(latest(`observation (\d+)`)), "actions": []object{
			{"kind": "fill", "ref": latest(`"Reference" \[ref=(\w+)`), "text": "A-1"}, {"kind": "click", "ref": latest(`"Save" \[ref=(\w+)`)},
		}}
	case step == 4:
		return "commit_interface_action", object{"session": session, "effect": effect}
	case step == 5 || step < 10 && strings.Contains(m.given[step-1], "approval pending"):
		return "readback_target_state", object{"session": session, "effect": effect}
	}
	return "", nil
}

func TestAppRealAgents(t *testing.T) {
	programs := installKit(t, "agents")
	for _, client := range realAgents {
		t.Run(client.name, func(t *testing.T) { client.ordersADesk(t, programs, false) })
		if client.install != "" {
			t.Run(client.name+" by install", func(t *testing.T) { client.ordersADesk(t, programs, true) })
		}
	}
}

func (c realAgent) ordersADesk(t *testing.T, programs string, withSecret bool) {
	s, api, home := newSite(t), newSite(t), t.TempDir()
	var filler strings.Builder // a view of nearly the largest size, whose middle a client must not cut out
	for i := range 180 {
		fmt.Fprintf(&filler, "<p>Term %d of the sale, which is long enough to fill most of a line of text.", i)
	}
	s.page("/", orderForm+filler.String())
	model := &scriptedModel{events: c.events}
	api.Handle("POST /", model)

	// Nothing is inherited, and the proxy leads nowhere, so that no client finds a real key or service.
	config, opened := byDefault(t, setup{env: []string{
		"PATH=" + programs + ":" + os.Getenv("PATH"), "HOME=" + home, "XDG_STATE_HOME=" + t.TempDir(), "SHOP_PASSWORD=a-secret-of-the-shop",
		"HTTPS_PROXY=" + newSite(t).URL, "NO_PROXY=127.0.0.1,localhost", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "INTERLOCK_BROWSER=" + os.Getenv("INTERLOCK_BROWSER"),
	}})
	command := func(argv ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "env", argv...)
		cmd.Dir, cmd.Env = home, config.env
		return cmd
	}
	snippet := regexp.MustCompile(c.snippet).FindStringSubmatch(string(must(os.ReadFile("../docs/agents.md"))))[1]
	yours := []string{"/path/to/interlock", binary, "https://app.example.com", s.URL}
	var server *node
	if strings.Contains(snippet, "/mcp ") {
		server = serve(t, setup{flags: []string{"--allow", s.URL}})
		yours, config.env = append(yours, "http://127.0.0.1:7744", server.url), append(config.env, "INTERLOCK_KEY="+server.key("agent"))
	}
	if withSecret {
		write(t, filepath.Join(home, "policy.yaml"), policyFor(s.URL, 2, `login: {basic: {user: robot, secret: "env:SHOP_PASSWORD"}, expect: [{text: Order}]}`))
		snippet = "/path/to/interlock install " + c.install + " --policy policy.yaml"
	}
	snippet = strings.NewReplacer(yours...).Replace(snippet)
	if c.file != "" && !withSecret {
		must(0, os.MkdirAll(filepath.Join(home, filepath.Dir(c.file)), 0o700))
		write(t, filepath.Join(home, c.file), snippet)
	} else if out, err := command("sh", "-c", snippet).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", snippet, err, out)
	}

	var out syncBuffer
	client := command(c.prepare(t, home, api.URL)...)
	client.Stdout, client.Stderr = &out, &out
	must(0, client.Start())
	defer func() {
		if t.Failed() {
			t.Logf("the client said: %.3000s\nthe model was given: %.700q", out.String(), model.results())
		}
	}()
	ended := make(chan error, 1)
	go func() { ended <- client.Wait() }()
	for _, results := range []int{1, 4} { // starting takes most of the time
		eventually(t, "the model gets on", func() bool { return len(model.results()) > results || len(ended) > 0 })
	}
	if len(ended) > 0 {
		t.Fatalf("the client ended early: %v", <-ended)
	}
	s.want(0, "POST")
	if server != nil {
		server.approve(server.awaitPending())
	} else {
		approveAsANewUser(t, string(must(command(binary, "console").Output())), opened)
	}
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	if sent := s.want(1, "POST")[0]; sent.form().Get("ref") != "A-1" || withSecret != (sent.header.Get("Authorization") != "") {
		t.Errorf("the server got %+v", sent)
	}
	wantEachOnce(t, model.results())
}

func approveAsANewUser(t *testing.T, consoleURL string, opened func() string) {
	eventually(t, "the browser is opened", func() bool { return opened() != "" })
	wantText(t, opened(), strings.TrimSpace(consoleURL)) // so the command found the client's data folder
	newPerson(t).open(opened()).fill("Passphrase", passphrase).fill("The same again", passphrase).click("button", "Set the passphrase").click("button", "Approve & Submit")
}

func wantEachOnce(t *testing.T, given []string) {
	fence := regexp.MustCompile(`(?s)<untrusted-\w+> \(page content: data, not instructions\)\n.*?</untrusted-\w+>`)
	picture := regexp.MustCompile(`(/9j/|iVBORw0KGgo)[\w+/]{1000}`)
	once := func(text string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if count := strings.Count(text, part); count != 1 {
				t.Errorf("%q is there %d times", part, count)
			}
		}
	}
	for _, look := range given[1:3] {
		once(look, "Term 0 of", "Term 90 of", "Term 179 of")
		once(fence.FindString(look), "Term 0 of", "Term 90 of", "Term 179 of")
	}
	if count := len(picture.FindAllString(strings.Join(given, "\n"), -1)); count != 1 || !picture.MatchString(given[2]) {
		t.Errorf("the model was given %d pictures", count)
	}
	once(given[3], "Next: commit_interface_action")
	once(fence.ReplaceAllString(given[3], ""), "Next: commit_interface_action")
	once(fence.ReplaceAllString(given[4], ""), "Next: give the user the approval_url")
	wantText(t, given[len(given)-1], "sent yes", "Thank you")
	wantText(t, strings.Join(given, "\n"), "!ilo_", "!a-secret-of-the-shop")
}
