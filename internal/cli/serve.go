package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/policy"
	"interlock/internal/server/console"
	"interlock/internal/surface/browser"
)

func (o *options) startWithPolicy(ctx context.Context, anyPort bool) (*node.Node, error) {
	node.ScheduleAsBatch()
	p, err := o.loadPolicy()
	if err != nil {
		return nil, err
	}
	n, err := o.startNode(ctx, p, anyPort)
	if err != nil {
		return nil, err
	}
	warn("the console is at %s%s; sign in with `interlock console`", n.URL, console.Path)
	if len(p.Targets) == 0 {
		warn("nothing is admitted, so no session can open; add --allow ORIGIN or --policy FILE")
	} else if _, err := browser.Find(o.browser); err != nil && p.Has(policy.Browser) {
		warn("%s", fault.From(err).Notice().Message)
	}
	return n, nil
}

func serveCommand(o *options) *cobra.Command {
	var drainTime time.Duration
	var keepWarm bool
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the console, the API, and MCP over HTTP at /mcp", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.tools.check(); err != nil {
				return err
			}
			o.warm, o.playsQueue = keepWarm, true
			terminated := make(chan os.Signal, 1)
			signal.Notify(terminated, syscall.SIGTERM)
			n, err := o.startWithPolicy(cmd.Context(), false)
			if err != nil {
				return err
			}
			defer n.Stop()
			<-cmd.Context().Done()
			if signal.Stop(terminated); len(terminated) > 0 { // whoever presses Ctrl-C does not want to wait
				warn("draining: live sessions have %s to finish; a second signal kills", drainTime)
				n.Drain(drainTime)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&drainTime, "drain", 20*time.Second, "the `TIME` that live sessions get to finish after SIGTERM")
	cmd.Flags().BoolVar(&keepWarm, "warm", true, "keep one never-used browser ready for the next session")
	o.oidc.register(cmd.Flags())
	o.tools.register(cmd.Flags())
	return cmd
}
