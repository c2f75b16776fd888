package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// Features are what a browser session may do only if its target says so.
type Features struct {
	Assets     []string `yaml:"assets"`
	Popups     bool     `yaml:"popups"`
	Downloads  bool     `yaml:"downloads"`
	Uploads    string   `yaml:"uploads"`
	Clipboard  string   `yaml:"clipboard"`
	WebSockets []string `yaml:"websockets"`
	GraphQL    string   `yaml:"graphql"`
	Mask       []string `yaml:"mask"`

	assets     []origin
	webSockets []pathPattern
	graphQL    pathPattern
}

func (f *Features) check(at place, level Level) {
	f.assets = parseOrigins(at.key("assets"), f.Assets)
	for i, path := range f.WebSockets {
		f.webSockets = append(f.webSockets, parsePath(at.key("websockets").index(i), path))
	}
	if len(f.WebSockets) > 0 && level < Execute {
		at.key("websockets").fail("websockets needs level 3, since what is sent on one cannot be held")
	}
	if f.GraphQL != "" {
		f.graphQL = parsePath(at.key("graphql"), f.GraphQL)
	}
	if f.Uploads != "" && !filepath.IsAbs(f.Uploads) {
		at.key("uploads").fail("uploads must be the absolute path of a folder")
	}
	if !slices.Contains([]string{"", "read", "copy"}, f.Clipboard) {
		at.key("clipboard").fail("clipboard must be read (the agent may copy) or copy (and paste too)")
	}
	for i, selector := range f.Mask {
		if strings.TrimSpace(selector) == "" {
			at.key("mask").index(i).fail(`a mask is a CSS selector; put quotes around one that starts with #, as in "#iban"`)
		}
	}
}

// allowFeature refuses an action whose feature is off, and names the line that would admit it.
func (f *Features) allowFeature(kind string) error {
	var line string
	switch {
	case kind == "upload" && f.Uploads == "":
		return fault.New(fault.LevelDenied, "upload is off for this target").
			Next("In the policy, `uploads: /path/of/a/folder` would admit it; with --allow, --allow-uploads DIR would.")
	case kind == "copy" && f.Clipboard == "":
		line = "clipboard: read"
	case kind == "paste" && f.Clipboard != "copy":
		line = "clipboard: copy"
	default:
		return nil
	}
	return fault.New(fault.LevelDenied, "%s is off for this target", kind).Next("In the policy, `%s` would admit it.", line)
}

// RuleAsset passes a request to an asset origin, which must get no cookies.
const RuleAsset = "assets"

// These pass a WebSocket and a raw connection, which can write.
const (
	RuleSocket  = "websockets"
	RuleConnect = "connect"
)

func isPlainRead(r wire.Request, c change.Change) bool {
	return r.IsSafeMethod() && !r.IsNavigation() && !r.IsUpgrade() && c.Override == ""
}

// decideSocket lets a WebSocket open, since what the server says only informs. Unless the policy passes it whole, each message is judged.
func (t *Target) decideSocket(c change.Change) Decision {
	if t.Strict() {
		return dropped(RuleSocket, "a WebSocket to %s was dropped, since this target's profile admits none", fault.Clip(c.Path, 100))
	}
	if slices.ContainsFunc(t.webSockets, func(p pathPattern) bool { return p.exactly(c.Path) }) {
		return Decision{Verdict: Pass, Rule: RuleSocket}
	}
	return Decision{Verdict: Pass, Rule: RuleMessages}
}

// RuleMessages opens a WebSocket whose messages are judged one by one.
const RuleMessages = "socket"

// PassesSockets reports whether a page could write on a WebSocket with no approval.
func (f *Features) PassesSockets() bool { return len(f.webSockets) > 0 }

// AllowFile returns a fault if a file to upload or download is a program.
func AllowFile(name string, data []byte) error {
	if signs.IsProgram(name, data) {
		return fault.New(fault.Prohibited, "%q is a program", fault.Clip(name, 100)).Next("No policy admits executables.")
	}
	return nil
}
