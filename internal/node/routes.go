package node

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/agent/teach"
	"interlock/internal/core/identity"
	"interlock/internal/report/stats"
	"interlock/internal/server/console"
	"interlock/internal/server/fleet"
	"interlock/internal/server/mcp"
	"interlock/internal/server/playwright"
	"interlock/internal/server/rest"
	"interlock/internal/server/toolset"
)

// Tools says which tools MCP offers.
type Tools struct {
	// Playwright offers Playwright MCP's names in place of Interlock's own. Those name no target, so Target does.
	Playwright bool
	Target     string
}

// StdioServer returns the MCP server for one client on standard input. Setup is nil for a bridge.
func (t Tools) StdioServer(call toolset.Caller, setup mcp.OwnerSetup) *mcp.Server {
	if t.Playwright {
		return mcp.NewStdioServer(playwright.Set(), Version(), setup, mcp.WithLimits(playwright.Connect(call, t.Target)))
	}
	return mcp.NewStdioServer(toolset.Own(), Version(), setup, mcp.WithLimits(mcp.WithOwnSession(call)))
}

// Caller returns how an agent calls the tools through this node.
func (n *Node) Caller(agent identity.Actor) toolset.Caller {
	return func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return n.fleet.Call(ctx, agent, tool, args)
	}
}

func (n *Node) routes() http.Handler {
	mux, c, totals := http.NewServeMux(), n.config, stats.NewSource(n.DB, n.Core.Authority)
	teacher := teach.Teacher{Core: n.Core, Host: n.Host}
	routes := &rest.API{Teacher: teacher, Version: Version(), Directory: n.Directory, Core: n.Core, Stats: totals, Fleet: n.fleet, Ready: n.Host.Ready}
	routes.Register(mux)
	(&console.Console{
		Teacher: teacher, URL: n.ConsoleURL, Directory: n.Directory, Core: n.Core, Stats: totals, Fleet: n.fleet, Provider: c.Provider, Public: c.Public, Tenant: c.Tenant, OpenSetup: n.Setup.Open,
	}).Register(mux)
	mux.Handle("/mcp", routes.Guard(n.mcpHandler(), identity.UseTools))
	mux.Handle(fleet.Route, n.fleet)
	return mux
}

// mcpHandler gives each key one browser under Playwright's names, since its tools name no session and HTTP has none.
func (n *Node) mcpHandler() http.Handler {
	tools := n.config.Tools
	n.fleet.Connect = func(call toolset.Caller) toolset.Caller { return playwright.Connect(call, tools.Target) }
	return mcp.Handler(n.config.Public, func(r *http.Request) *sdk.Server {
		agent := rest.ActorOf(r.Context())
		if !tools.Playwright {
			return mcp.NewServer(Version(), n.Caller(agent))
		}
		return mcp.NewServerOf(playwright.Set(), Version(), nil, func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
			return n.fleet.CallOwn(ctx, agent, tool, args)
		})
	})
}
