package cli

import (
	"context"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/server/mcp"
)

func mcpCommand(o *options) *cobra.Command {
	var server, key string
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input, with the console and the API on --listen", Args: cobra.NoArgs,
		Example: "  interlock mcp --allow http://127.0.0.1:8080\n  INTERLOCK_KEY=ilk_… interlock mcp --server http://127.0.0.1:7744",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.tools.check(); err != nil {
				return err
			}
			if server != "" {
				return bridge(cmd.Context(), o, server, key)
			}
			if !o.hasPolicy() {
				return fault.New(fault.InvalidInput, "nothing is admitted").Next("Add --allow ORIGIN, such as --allow http://127.0.0.1:8080, or --workspace DIR, or --policy FILE.")
			}
			o.trust, o.agent, o.playsQueue = identity.TrustNever, clientProcess(), true
			n, err := o.startWithPolicy(cmd.Context(), true)
			if err != nil {
				return err
			}
			defer n.Stop()
			if o.trustFolder {
				warn("--trust-data-folder: an agent with a shell as this user can approve its own writes")
			}
			return serveStdio(cmd.Context(), o, n.Caller(identity.StdioAgent(o.tenant)), n.Setup, n.Host.Close)
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "be a bridge to the `URL` of a running interlock serve")
	cmd.Flags().StringVar(&key, "key", "", "an agent's `KEY` for --server; INTERLOCK_KEY keeps it out of the process list")
	o.tools.register(cmd.Flags())
	return cmd
}

func bridge(ctx context.Context, o *options, server, key string) error {
	if key == "" {
		return needsKey("--server")
	}
	if o.hasPolicy() {
		return fault.New(fault.InvalidInput, "with --server, the policy is the server's").Next("Give --allow and --policy to `interlock serve` instead.")
	}
	call, closeOpened := mcp.Closing(mcp.Remote(server, key))
	return serveStdio(ctx, o, call, nil, closeOpened)
}

func needsKey(what string) error {
	return fault.New(fault.InvalidInput, "%s needs an agent's key", what).
		Next("Make one there with `interlock key create --name NAME --role agent`, and set INTERLOCK_KEY.")
}

// serveStdio calls hangUp as soon as the client has gone, which also ends the calls that it left running.
func serveStdio(ctx context.Context, o *options, call mcp.Caller, setup mcp.OwnerSetup, hangUp func()) error {
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	err := o.tools.chosen().StdioServer(call, setup).Run(ctx, &sdk.StdioTransport{})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fault.New(fault.InvalidInput, "the MCP connection failed: %v", err).Next("Start `interlock mcp` from an MCP client.")
}
