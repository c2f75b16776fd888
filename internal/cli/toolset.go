package cli

import (
	"github.com/spf13/pflag"

	"interlock/internal/fault"
	"interlock/internal/node"
)

// mcpTools says which tools MCP offers.
type mcpTools struct{ name, target string }

func (t *mcpTools) register(flags *pflag.FlagSet) {
	flags.StringVar(&t.name, "tools", "interlock", "the `SET` of tools that MCP offers: interlock, or playwright for Playwright MCP's names")
	flags.StringVar(&t.target, "target", "", "with --tools playwright, the `TARGET` to work in, if there are several")
}

func (t mcpTools) chosen() node.Tools {
	return node.Tools{Playwright: t.name == "playwright", Target: t.target}
}

func (t mcpTools) check() error {
	switch {
	case t.chosen().Playwright:
	case t.name != "interlock":
		return fault.New(fault.InvalidInput, "there is no set of tools %q", fault.Clip(t.name, 40)).Next("Give --tools interlock or --tools playwright.")
	case t.target != "":
		return fault.New(fault.InvalidInput, "--target goes with --tools playwright").Next("With Interlock's own tools, the agent names it in open_session.")
	}
	return nil
}
