package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/console"
	"interlock/internal/demo"
	"interlock/internal/effect"
	"interlock/internal/identity"
	"interlock/internal/mcp"
)

func (o *options) demoCommand() *cobra.Command {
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
			return o.runDemo(cmd.Context(), approve)
		},
	}
	cmd.Flags().BoolVar(&approve, "approve", false, "play the person too, then exit")
	return cmd
}

func (o *options) runDemo(ctx context.Context, approve bool) error {
	shop, err := demo.OpenShop()
	if err != nil {
		return err
	}
	defer shop.Close()
	p, err := shop.Policy(o.tenant)
	if err != nil {
		return err
	}
	n, err := o.startNode(ctx, p, true)
	if err != nil {
		return err
	}
	defer n.stop()
	person := identity.Owner(o.tenant)
	ask := func(held effect.View) error {
		code, err := n.directory.IssueCode(ctx, person)
		if err == nil {
			link := console.SignInURL(n.engine.ConsoleURL, code, "/effects/"+held.ID)
			say("\nYour turn. Open this link, change a value if you like, and press \"Approve & Submit\":\n\n    %s\n", link)
			openInBrowser(link)
		}
		return err
	}
	if approve {
		person.Name = "demo --approve"
		ask = func(held effect.View) error {
			say("person  approves it (played by --approve)")
			_, err := n.engine.Approve(ctx, person, held.ID, held.Digest, nil)
			return err
		}
	}
	server := mcp.NewServer(version(), mcp.WithOwnSession(n.caller(identity.StdioAgent(o.tenant))))
	id, err := demo.Play(ctx, server, shop, ask, say)
	if !approve && id != "" {
		defer time.Sleep(2 * time.Second) // the person's page still needs the console, to show the outcome
	}
	if err != nil {
		return err
	}
	receipt, err := n.engine.Receipt(ctx, person, id)
	if err != nil {
		return err
	}
	reports, err := n.log.Verify(ctx, "")
	if err == nil {
		err = damage(reports)
	}
	if err != nil {
		return err
	}
	r := receipt.Statement
	say("\nReceipt\n  effect       %s\n  operation    %s %s\n  approved by  %s, with %d edits\n  sent         %s, digest %.16s…\n"+
		"  readback     %s: %s\n  audit log    record %d; the log verifies\n  signed by    %s\n  state        %s",
		r.Effect, r.Operation, r.OperationID, r.Approval.By.Name, len(r.Approval.Edits), r.Summary, r.SentDigest,
		r.Readback.Result, r.Readback.Query, r.Audit.Record, receipt.PublicKey, r.State)
	return nil
}
