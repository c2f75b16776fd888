// Package windows is the interlock command on Windows, where nothing can be sealed. It only
// connects a client to an Interlock on Linux. It builds everywhere, so that it can be tested.
package windows

import (
	"cmp"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"interlock/internal/cli/install"
	"interlock/internal/cli/screen"
	"interlock/internal/fault"
	"interlock/internal/lib/version"
)

var errNeedsLinux = fault.New(fault.Unavailable, "on Windows, Interlock can only connect to one that runs on Linux").
	Next("Use `interlock install CLIENT` with --wsl, --host HOST or --server URL.")

// Main runs a command and returns its exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use: "interlock", Version: version.String(), SilenceErrors: true, SilenceUsage: true,
		Short: "Connect an agent to an Interlock that runs in WSL or on a Linux machine. The other commands are there",
	}
	flags := root.PersistentFlags()
	flags.StringSlice("allow", nil, "admit an `ORIGIN` with no policy file; a person approves every write (repeatable)")
	flags.String("policy", "", "the policy `FILE`, on Linux")
	flags.String("workspace", "", "admit the project in `DIR`, on Linux")
	flags.String("listen", "", "the `ADDR` of the console there")
	root.AddCommand(install.Command(func() (string, []string, error) { return "", nil, errNeedsLinux }), mcpCommand())
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err != nil {
		screen.Explain(err, cmd.UseLine(), cmd.CommandPath())
		return 1
	}
	return 0
}

func mcpCommand() *cobra.Command {
	var server, key string
	cmd := &cobra.Command{
		Use: "mcp --server URL", Short: "Serve MCP on standard input, as a bridge to a running interlock serve", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, key = cmp.Or(server, os.Getenv("INTERLOCK_SERVER")), cmp.Or(key, os.Getenv("INTERLOCK_KEY"))
			switch {
			case server == "" || cmd.Flags().Changed("allow") || cmd.Flags().Changed("policy"):
				return errNeedsLinux
			case key == "":
				return fault.New(fault.InvalidInput, "--server needs an agent's key").Next("Make one there with `interlock key create --name NAME --role agent`, and set INTERLOCK_KEY.")
			}
			return (&bridge{server: server, key: key}).run(cmd.Context(), &sdk.StdioTransport{})
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "the `URL` of a running interlock serve")
	cmd.Flags().StringVar(&key, "key", "", "an agent's `KEY`; INTERLOCK_KEY keeps it out of the process list")
	return cmd
}
