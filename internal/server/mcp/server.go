// Package mcp offers a set of tools over the Model Context Protocol. It translates, and decides nothing.
package mcp

import (
	"context"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/server/toolset"
	"interlock/internal/session/fit"
)

// A Caller runs a tool for one agent, here or on another node.
type Caller = toolset.Caller

// NewServer returns a server of the session's own tools.
func NewServer(version string, call Caller) *sdk.Server {
	return NewServerOf(toolset.Own(), version, nil, call)
}

// NewServerOf returns a server of a set of tools, all of which call must know. Setup is nil unless the client is on this machine.
func NewServerOf(set *toolset.Set, version string, setup OwnerSetup, call Caller) *sdk.Server {
	return newServer(set, version, setup, call, false).Server
}

// A Server offers a set of tools, and one for each operation.
type Server struct {
	*sdk.Server
	set   *toolset.Set
	setup OwnerSetup
	call  Caller

	mu      sync.Mutex
	offered map[string]api.Offer // by tool
}

// NewStdioServer is NewServerOf for one lasting connection, whose client can be told that the tools have changed.
func NewStdioServer(set *toolset.Set, version string, setup OwnerSetup, call Caller) *Server {
	return newServer(set, version, setup, call, true)
}

func newServer(set *toolset.Set, version string, setup OwnerSetup, call Caller, lasts bool) *Server {
	s := &Server{set: set, setup: setup, call: call}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "interlock", Title: "Interlock", Version: version},
		&sdk.ServerOptions{Instructions: set.Instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: lasts}}})
	for _, tool := range set.Tools {
		s.add(tool)
	}
	s.AddReceivingMiddleware(s.refreshFirst)
	return s
}

func (s *Server) add(tool toolset.Tool) {
	s.AddTool(&sdk.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.Schema,
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: tool.ReadOnly, DestructiveHint: &tool.Sends, IdempotentHint: tool.Idempotent, OpenWorldHint: new(!tool.Closed),
		},
	}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return exchange{s.set, s.setup, s.call, request}.run(ctx, tool), nil
	})
}

// An exchange is one request to call a tool.
type exchange struct {
	set     *toolset.Set
	setup   OwnerSetup
	call    Caller
	request *sdk.CallToolRequest
}

func (x exchange) run(ctx context.Context, tool toolset.Tool) *sdk.CallToolResult {
	defer x.reportProgress(ctx, tool)()
	if x.request.Params.RequestState != "" { // the tool has run already, and a click must not run twice
		return x.reply(x.resume(ctx))
	}
	r := x.call(ctx, tool.Name, x.request.Params.Arguments)
	if tool.Asks && x.canElicit(r) {
		return x.elicit(ctx, r)
	}
	x.askForOwner(ctx, r, !tool.ReadOnly)
	return x.reply(r)
}

func (x exchange) reply(r *api.Result) *sdk.CallToolResult {
	fit.Joined(r)
	result := &sdk.CallToolResult{IsError: r.Error != nil, Content: []sdk.Content{&sdk.TextContent{Text: x.set.Text(toolset.Lean(x.request.Params.Name, x.request.Params.Arguments, r))}}}
	if shot := r.Screenshot; shot != nil {
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: shot.Type, Data: shot.Data})
		r.Screenshot = nil // or a model would be made to read it as base64
	}
	if r.Error != nil {
		r.Error = r.Error.Next("%s", x.set.Reword(r.Error.Hint))
	}
	if !x.needsTextOnly() {
		result.StructuredContent = struct {
			Guidance string `json:"guidance"`
			*api.Result
		}{x.set.Guidance(r), r}
	}
	return result
}

// textOnlyClients give their model structuredContent in place of the text, and so lose its fence and the screenshot.
var textOnlyClients = []string{"claude-code", "codex-mcp-client"}

// needsTextOnly reports whether the client is one of those. Before 2026, a call over HTTP names it only in User-Agent.
func (x exchange) needsTextOnly() bool {
	var names []string
	if client := x.request.ClientInfo(); client != nil {
		names = append(names, client.Name)
	}
	if extra := x.request.Extra; extra != nil {
		product, _, _ := strings.Cut(extra.Header.Get("User-Agent"), "/")
		names = append(names, product)
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(textOnlyClients, name) })
}
