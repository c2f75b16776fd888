package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/agent/demo"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/server/console"
	"interlock/internal/server/mcp"
)

func demoCommand(o *options) *cobra.Command {
	var approve bool
	cmd := &cobra.Command{
		Use: "demo", Short: "Watch an agent enter an order in a built-in shop, and approve it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.data == "" && o.database == "" {
				dir, err := os.MkdirTemp("", "interlock-demo-")
				if err != nil {
					return err
				}
				defer func() { _ = os.RemoveAll(dir) }()
				o.data = dir
			}
			return runDemo(cmd.Context(), o, approve)
		},
	}
	cmd.Flags().BoolVar(&approve, "approve", false, "play the person too, then exit")
	cmd.AddCommand(demoShopCommand(o))
	return cmd
}

func runDemo(ctx context.Context, o *options, approve bool) error {
	shop, err := demo.OpenShop()
	if err != nil {
		return err
	}
	defer shop.Close()
	p, err := shop.Policy(o.tenant)
	if err != nil {
		return err
	}
	o.trust = identity.TrustForOwnWork
	n, err := o.startNode(ctx, p, true)
	if err != nil {
		return err
	}
	defer n.Stop()
	person := identity.Owner(o.tenant)
	ask := func(held api.Effect) error {
		code, err := n.Directory.IssueCode(ctx, person)
		if err == nil {
			link := console.SignInURL(n.ConsoleURL, code, "/effects/"+held.ID)
			say("\nYour turn. Open this link, change a value if you like, and press \"Approve & Submit\":\n\n    %s\n", link)
			openForReader(link)
		}
		return err
	}
	if approve {
		person.Name = "demo --approve"
		ask = func(held api.Effect) error {
			say("person  approves it (played by --approve)")
			_, err := n.Core.Inbox.Approve(ctx, person, held.ID, held.Digest, nil)
			return err
		}
	}
	server := mcp.NewServer(node.Version(), mcp.WithOwnSession(n.Caller(identity.StdioAgent(o.tenant))))
	id, err := demo.Play(ctx, server, shop, ask, say)
	if err != nil {
		if !approve && id != "" {
			time.Sleep(outcomeTime)
		}
		return err
	}
	receipt, err := n.Core.Effects.Receipt(ctx, person, id)
	if err != nil {
		return err
	}
	reports, err := n.Log.Verify(ctx, "", nil)
	if err == nil {
		err = damage(reports)
	}
	if err != nil {
		return err
	}
	say("\nThe log verifies. Receipt:\n%s", describeReceipt(receipt))
	if !approve {
		keepConsole(ctx, n.ConsoleURL+"/effects/"+id+"/receipt")
	}
	return nil
}

// outcomeTime lets the person's page show the outcome before the console stops.
const outcomeTime = 2 * time.Second

// keepConsole lets someone at a terminal look around for as long as they like. A script is not kept waiting.
func keepConsole(ctx context.Context, receiptURL string) {
	if !isTerminal(os.Stdin) {
		time.Sleep(outcomeTime)
		return
	}
	say("\nRead the receipt, and look around the console:\n\n    %s\n\nPress Enter to end the demo.", receiptURL)
	pressed := make(chan struct{})
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1)) // its end ends the demo too
		close(pressed)
	}()
	select {
	case <-pressed:
	case <-ctx.Done():
	}
}

func demoShopCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "shop DIR", Short: "Serve the demo's shop on --listen until stopped, and put a policy and a CSV file for it in DIR", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			shop, err := demo.OpenShopAt(cmp.Or(o.listen, demo.AnyPort))
			if err != nil {
				return fault.New(fault.InvalidInput, "the shop cannot listen: %v", err).Next("Give --listen a free address of this machine, such as 127.0.0.1:8080.")
			}
			defer shop.Close()
			if err := shop.WriteKit(args[0]); err != nil {
				return fault.New(fault.InvalidInput, "cannot write to %s: %v", args[0], err).Next("Name a new or empty folder.")
			}
			say("The shop is at %s; its orders are at %[1]s/api/orders. In another terminal:\n\n    interlock run shop create_order --policy %s --csv %s --id-column reference",
				shop.URL, filepath.Join(args[0], "policy.yaml"), filepath.Join(args[0], "orders.csv"))
			<-cmd.Context().Done()
			return nil
		},
	}
}
