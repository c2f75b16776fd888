package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"interlock/internal/console"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/mcp"
	"interlock/internal/policy"
	"interlock/internal/surface/browser"
)

func (o *options) mcpCommand() *cobra.Command {
	var server, key string
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input, with the console and the API on --listen", Args: cobra.NoArgs,
		Example: "  interlock mcp --allow http://127.0.0.1:8080\n  INTERLOCK_KEY=ilk_… interlock mcp --server http://127.0.0.1:7744",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.tools.check(); err != nil {
				return err
			}
			if server != "" {
				return o.bridge(cmd.Context(), server, key)
			}
			if !o.hasPolicy() {
				return fault.New(fault.InvalidInput, "nothing is admitted").Next("Add --allow ORIGIN, such as --allow http://127.0.0.1:8080, or --policy FILE.")
			}
			n, err := o.startWithPolicy(cmd.Context(), true)
			if err != nil {
				return err
			}
			defer n.stop()
			warn("an agent with a shell as this user can read %s and approve its own writes; for such agents, run "+
				"`interlock serve` as another user and connect with `interlock mcp --server URL`", n.dir)
			return o.serveStdio(cmd.Context(), n.caller(identity.StdioAgent(o.tenant)), n.host.Close)
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "be a bridge to the `URL` of a running interlock serve")
	cmd.Flags().StringVar(&key, "key", "", "an agent's `KEY` for --server; INTERLOCK_KEY keeps it out of the process list")
	o.tools.register(cmd.Flags())
	return cmd
}

func (o *options) bridge(ctx context.Context, server, key string) error {
	if key == "" {
		return needsKey("--server")
	}
	if o.hasPolicy() {
		return fault.New(fault.InvalidInput, "with --server, the policy is the server's").Next("Give --allow and --policy to `interlock serve` instead.")
	}
	call, closeOpened := mcp.Closing(mcp.Remote(server, key))
	return o.serveStdio(ctx, call, closeOpened)
}

func needsKey(what string) error {
	return fault.New(fault.InvalidInput, "%s needs an agent's key", what).
		Next("Make one there with `interlock key create --name NAME --role agent`, and set INTERLOCK_KEY.")
}

// serveStdio calls hangUp as soon as the client has gone, which also ends the calls that it left running.
func (o *options) serveStdio(ctx context.Context, call mcp.Caller, hangUp func()) error {
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	err := o.tools.stdioServer(call).Run(ctx, &sdk.StdioTransport{})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fault.New(fault.InvalidInput, "the MCP connection failed: %v", err).Next("Start `interlock mcp` from an MCP client.")
}

func (o *options) startWithPolicy(ctx context.Context, anyPort bool) (*node, error) {
	p, err := o.loadPolicy()
	if err != nil {
		return nil, err
	}
	n, err := o.startNode(ctx, p, anyPort)
	if err != nil {
		return nil, err
	}
	warn("the console is at %s%s; sign in with `interlock console`", n.url, console.Path)
	if len(p.Targets) == 0 {
		warn("nothing is admitted, so no session can open; add --allow ORIGIN or --policy FILE")
	} else if _, err := browser.Find(o.browser); err != nil && p.Has(policy.Browser) {
		warn("%s", fault.From(err).Notice().Message)
	}
	return n, nil
}

func (o *options) serveCommand() *cobra.Command {
	var patience time.Duration
	var keepWarm bool
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the console, the API, and MCP over HTTP at /mcp", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.tools.check(); err != nil {
				return err
			}
			o.warm = keepWarm
			terminated := make(chan os.Signal, 1)
			signal.Notify(terminated, syscall.SIGTERM)
			n, err := o.startWithPolicy(cmd.Context(), false)
			if err != nil {
				return err
			}
			defer n.stop()
			<-cmd.Context().Done()
			if signal.Stop(terminated); len(terminated) > 0 { // whoever presses Ctrl-C does not want to wait
				n.drain(patience)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&patience, "drain", 20*time.Second, "the `TIME` that live sessions get to finish after SIGTERM")
	cmd.Flags().BoolVar(&keepWarm, "warm", true, "keep one never-used browser ready for the next session")
	o.oidc.register(cmd.Flags())
	o.tools.register(cmd.Flags())
	return cmd
}

func (o *options) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "console", Short: "Print a link that signs you in to the console, and open it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openStorage(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
			urls := liveNodes(s.dir)
			if len(urls) == 0 {
				return fault.New(fault.Unavailable, "no Interlock is running on the data folder %s", s.dir).
					Next("Start your MCP client or `interlock serve`. If that has --data, give the same here.")
			}
			url := urls[max(0, slices.IndexFunc(urls, func(url string) bool { return addressOf(url) == o.listen }))]
			if public, err := o.publicAddress(); err != nil {
				return err
			} else if public != nil {
				url = public.String()
			}
			code, err := s.directory.IssueCode(cmd.Context(), identity.Owner(o.tenant))
			if err != nil {
				return err
			}
			link := console.SignInURL(url+console.Path, code, "")
			if o.json {
				return printJSON(map[string]string{"url": link})
			}
			say("%s", link)
			warn("that link signs you in once, within 10 minutes; keep it from the agent")
			openInBrowser(link)
			return nil
		},
	}
}

// openInBrowser is for a person at a desktop. A script that reads the link would find it used.
func openInBrowser(link string) {
	info, err := os.Stdout.Stat()
	if err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		_ = exec.Command("xdg-open", link).Start()
	}
}
