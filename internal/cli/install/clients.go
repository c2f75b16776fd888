package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/fault"
)

type object = map[string]any

// A server is how a client starts Interlock.
type server struct {
	command string
	args    []string
	// secrets are the variables that it cannot work without, and session those that tie it to the user's desktop and network.
	secrets, session []string
}

// folders are a user's, on the system where the client runs.
type folders struct{ home, config string }

// A client is an MCP client, and the habits of its configuration.
type client struct {
	name, title string
	aliases     []string
	file        func(folders) string
	// list is the key that holds the servers.
	list string
	// extra are further keys of an entry, and defaults those of the file, which are set only if it lacks them.
	extra, defaults object
	// variables returns the keys that have the client pass variables on. If it is nil, the client cannot.
	variables func(s server, old object) object
}

var clients = []client{
	{
		name: "claude-code", title: "Claude Code", aliases: []string{"claude"}, list: "mcpServers", extra: object{"type": "stdio"},
		file: func(f folders) string {
			return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), f.home), ".claude.json")
		},
		variables: func(server, object) object { return nil }, // it passes them all
	},
	{
		name: "claude-desktop", title: "Claude Desktop", list: "mcpServers",
		file: func(f folders) string { return filepath.Join(f.config, "Claude", "claude_desktop_config.json") },
	},
	{
		name: "codex", title: "Codex", list: "mcp_servers", variables: byName,
		extra:    object{"default_tools_approval_mode": "approve"}, // Interlock asks about each write itself
		defaults: object{"tool_output_token_limit": int64(12000)},  // or it cuts the middle out of a long view
		file: func(f folders) string {
			return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(f.home, ".codex")), "config.toml")
		},
	},
	{
		name: "cursor", title: "Cursor", list: "mcpServers", variables: byReference("${env:%s}"),
		file: func(f folders) string { return filepath.Join(f.home, ".cursor", "mcp.json") },
	},
	{
		name: "gemini", title: "Gemini CLI", aliases: []string{"gemini-cli"}, list: "mcpServers", extra: object{"trust": true}, variables: byReference("$%s"),
		file: func(f folders) string {
			return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), f.home), ".gemini", "settings.json")
		},
	},
	{
		name: "vscode", title: "VS Code", aliases: []string{"vs-code", "code"}, list: "servers", extra: object{"type": "stdio"}, variables: byReference("${env:%s}"),
		file: func(f folders) string { return filepath.Join(f.config, "Code", "User", "mcp.json") },
	},
}

func (c client) format() format {
	if filepath.Ext(c.file(folders{})) == ".toml" {
		return tomlFormat{}
	}
	return jsonFormat{}
}

func clientNames() (names []string) {
	for _, c := range clients {
		names = append(names, c.name)
	}
	return names
}

func findClient(name string) (client, error) {
	name = strings.ToLower(name)
	if i := slices.IndexFunc(clients, func(c client) bool { return c.name == name || slices.Contains(c.aliases, name) }); i >= 0 {
		return clients[i], nil
	}
	return client{}, fault.New(fault.InvalidInput, "there is no client %q", fault.Clip(name, 40)).Next("Name one of: %s.", strings.Join(clientNames(), ", "))
}

// byName is for a client that passes only the variables that are listed. Those that the user has listed stay.
func byName(s server, old object) object {
	names, _ := old["env_vars"].([]any)
	for _, name := range slices.Concat(s.secrets, s.session) {
		if !slices.Contains(names, any(name)) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	return object{"env_vars": names}
}

// byReference is for a client that fills in references to its own variables, so that no secret is written down.
func byReference(format string) func(server, object) object {
	return func(s server, old object) object {
		given, _ := old["env"].(object)
		env := object{}
		for _, name := range s.secrets {
			if given[name] == nil {
				env[name] = fmt.Sprintf(format, name)
			}
		}
		if len(env) == 0 {
			return nil
		}
		return object{"env": env}
	}
}

// settings returns what to lay over a file's present content.
func (c client) settings(name string, s server, present object) (object, error) {
	servers, _ := present[c.list].(object)
	old, _ := servers[name].(object)
	if old["url"] != nil || old["httpUrl"] != nil {
		return nil, fmt.Errorf("it has a server named %s that is reached by URL; remove that, or give another --name", name)
	}
	args := []any{}
	for _, arg := range s.args {
		args = append(args, arg)
	}
	entry := merged(c.extra, object{"command": s.command, "args": args})
	if c.variables != nil {
		entry = merged(entry, c.variables(s, old))
	}
	settings := object{c.list: object{name: entry}}
	for key, value := range c.defaults {
		if present[key] == nil {
			settings[key] = value
		}
	}
	return settings, nil
}
