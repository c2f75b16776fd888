package cli

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/pflag"

	"interlock/internal/fault"
	"interlock/internal/server/mcp"
	"interlock/internal/server/playwright"
	"interlock/internal/server/toolset"
)

// mcpTools says which tools MCP offers.
type mcpTools struct{ name, target string }

func (t *mcpTools) register(flags *pflag.FlagSet) {
	flags.StringVar(&t.name, "tools", "interlock", "the `SET` of tools that MCP offers: interlock, or playwright for Playwright MCP's names")
	flags.StringVar(&t.target, "target", "", "with --tools playwright, the `TARGET` to work in, if there are several")
}

func (t mcpTools) isPlaywright() bool { return t.name == "playwright" }

func (t mcpTools) check() error {
	switch {
	case t.isPlaywright():
	case t.name != "interlock":
		return fault.New(fault.InvalidInput, "there is no set of tools %q", fault.Clip(t.name, 40)).Next("Give --tools interlock or --tools playwright.")
	case t.target != "":
		return fault.New(fault.InvalidInput, "--target goes with --tools playwright").Next("With Interlock's own tools, the agent names it in open_session.")
	}
	return nil
}

func (t mcpTools) stdioServer(call toolset.Caller, setup mcp.OwnerSetup) *sdk.Server {
	if t.isPlaywright() {
		return mcp.NewServerOf(playwright.Set(), version(), setup, mcp.WithLimits(playwright.Connect(call, t.target)))
	}
	return mcp.NewServerOf(toolset.Own(), version(), setup, mcp.WithLimits(mcp.WithOwnSession(call)))
}
