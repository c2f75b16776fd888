package install

import (
	"strings"
	"testing"
)

func add(t *testing.T, clientName, text string) (string, error) {
	c, err := findClient(clientName)
	if err != nil {
		t.Fatal(err)
	}
	s := server{command: `C:\Program Files\"in" <é>.exe`, args: []string{"mcp"}, secrets: []string{"PW"}}
	edited, _, err := edit(c.format(), text, func(present object) (object, error) { return c.settings("interlock", s, present) })
	return edited, err
}

// keeps reports whether all of before is in after, in order.
func keeps(before, after string) bool {
	for _, r := range before {
		var found bool
		if _, after, found = strings.Cut(after, string(r)); !found {
			return false
		}
	}
	return true
}

func TestAFileKeepsAllThatItHad(t *testing.T) {
	for client, texts := range map[string][]string{
		"cursor": {
			"", "{}", `{"mcpServers":{"other":{"command":"x"}},"big":12345678901234567890}`, "// mine\n{\n\t\"a\": 1 // last\n}\n// end",
			"{\n    \"mcpServers\": { // none yet\n    },\n}\n", "{\n  \"mcpServers\": {\n    \"b\": {} /* old */,\n    // \"c\": {}\n  }\n}\n",
			"{\n  \"mcpServers\": {\"interlock\": {\"timeout\": 5, \"env\": {\"MINE\": \"1\"}}}\n}\n",
		},
		"codex": {
			"", `model = "x" # mine`, "# top\n\n[mcp_servers.other]\ncommand = 'x'\nnote = '''\n[mcp_servers.interlock]\n'''\n",
			"tool_output_token_limit = 5\n[[hooks]]\na = [\n  1, # one\n]\n", "[mcp_servers.\"interlock\"] # mine\nenv_vars = [\"MINE\"] # too\n\n[mcp_servers.interlock.env]\nA = \"b\"\n",
		},
	} {
		for _, plain := range texts {
			for _, text := range []string{plain, bom + strings.ReplaceAll(plain+"\n", "\n", "\r\n")} {
				once, err := add(t, client, text)
				twice, _ := add(t, client, once)
				mixed := strings.Contains(text, "\r") && strings.Count(once, "\r\n") != strings.Count(once, "\n")
				if err != nil || !keeps(text, once) || !strings.Contains(once, "PW") || twice != once || mixed || strings.HasPrefix(text, bom) != strings.HasPrefix(once, bom) {
					t.Errorf("%q became, with error %v:\n%s", text, err, once)
				}
			}
		}
	}
}

func TestAnOldEntryIsChangedInPlace(t *testing.T) {
	for client, text := range map[string]string{
		"cursor": `{"mcpServers": {"interlock": {"command": "old" /* kept */, "args": ["old"]}}}`,
		"codex":  "[mcp_servers.interlock]\ncommand = 'old' # kept\nargs = [\n  'old',\n]\n",
	} {
		if got, err := add(t, client, text); err != nil || strings.Contains(got, "old") || !strings.Contains(got, "kept") {
			t.Errorf("got %v:\n%s", err, got)
		}
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", "{\n\"a\": }", "line 2"},
		{"cursor", "[]", "not a JSON object"},
		{"cursor", "null", "not a JSON object"},
		{"cursor", `{"mcpServers": []}`, "mcpServers is not"},
		{"cursor", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"cursor", `{"mcpServers": {"interlock": {"url": "https://interlock.test"}}}`, "--name"},
		{"codex", "a = 1\n[b", "line 2"},
		{"codex", "mcp_servers = {other = {command = 'x'}}", "inline table"},
	} {
		if got, err := add(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %q, %v", c[1], got, err)
		}
	}
}

func TestWhatIsShownHasNothingOfAnotherServer(t *testing.T) {
	c, _ := findClient("cursor")
	_, shown, _ := edit(c.format(), bom+`{"mcpServers":{"other":{"env":{"TOKEN":"hunter2"}}}}`, func(present object) (object, error) {
		return c.settings("interlock", server{command: "/bin/interlock"}, present)
	})
	if !strings.Contains(shown, "mcpServers.interlock = ") || !strings.Contains(shown, "/bin/interlock") || strings.Contains(shown, "hunter2") {
		t.Errorf("got %s", shown)
	}
}
