package policy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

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
		line = "uploads: /path/of/a/folder"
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

func (f *Features) decideSocket(c change.Change) Decision {
	if slices.ContainsFunc(f.webSockets, func(p pathPattern) bool { return p.exactly(c.Path) }) {
		return Decision{Verdict: Pass, Rule: RuleSocket}
	}
	d := dropped("websocket", "a WebSocket was dropped, since its messages could not be held")
	d.Fault.Hint = "At level 3, `websockets: [" + fault.Clip(c.Path, 100) + "]` would admit it."
	return d
}

// graphQLField names what a request may hold, alone or in a batch. A persisted query's id is not
// among them, since the server may run that in place of the text.
var graphQLField = regexp.MustCompile(`^(\[\d+\]\.)?(query|operationName|variables($|[.\[].*)|extensions\.clientLibrary\..*)$`)

const maxGraphQLTokens = 20_000

// decideGraphQL passes a request only if every document in it holds queries alone.
func (f *Features) decideGraphQL(c change.Change) Decision {
	hasQuery := map[string]bool{}
	for _, field := range c.Fields {
		if field.In == change.InHeader {
			continue
		}
		parts := graphQLField.FindStringSubmatch(field.Name)
		if parts == nil || parts[2] == "query" && !onlyQueries(field.Value) {
			return Decision{Verdict: Hold, Rule: "graphql"}
		}
		hasQuery[parts[1]] = hasQuery[parts[1]] || parts[2] == "query"
	}
	reads := c.Override == "" && (len(hasQuery) > 0 && c.Method == "POST" || c.Method == "GET" || c.Method == "OPTIONS")
	for _, has := range hasQuery {
		reads = reads && has
	}
	if reads {
		return Decision{Verdict: Pass, Rule: "graphql"}
	}
	return Decision{Verdict: Hold, Rule: "graphql"}
}

func onlyQueries(text string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	return err == nil && len(document.Operations) > 0 &&
		!slices.ContainsFunc(document.Operations, func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query })
}

// AllowFile returns a fault if a file to upload or download is a program.
func AllowFile(name string, data []byte) error {
	if signs.IsProgram(name, data) {
		return fault.New(fault.Prohibited, "%q is a program", fault.Clip(name, 100)).Next("No policy admits executables.")
	}
	return nil
}
