package cli

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/server/console"
)

func consoleCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "console", Short: "Print a link to the console, and open it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return openConsole(cmd.Context(), o) },
	}
}

func openConsole(ctx context.Context, o *options) error {
	dir, err := o.dataDir()
	if err != nil {
		return err
	}
	address, found, err := o.findConsole(dir)
	if err != nil {
		return err
	}
	s, err := o.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if trusts, err := found.Trust.Holds(s.DB.Read(ctx, o.tenant)); err != nil {
		return err
	} else if trusts {
		code, err := s.Directory.IssueCode(ctx, identity.Owner(o.tenant))
		if err != nil {
			return err
		}
		return o.showLink(console.SignInURL(address, code, ""), "that link signs you in once, within 10 minutes; keep it from the agent")
	}
	ownership, err := s.Directory.Ownership(ctx)
	switch {
	case err != nil:
		return err
	case ownership.Exists() && o.tenant != identity.DefaultTenant:
		return o.showLink(address+"/signin?"+url.Values{"tenant": {o.tenant}}.Encode(), "sign in there as the owner, or with your key")
	case ownership.Exists():
		return o.showLink(address+"/", "sign in there as the owner, or with your key")
	case checkOwnTerminal(node.Running(dir)) != nil:
		return o.showLink(address+"/", "Interlock has no owner yet; to become it, open that page, or run this in a terminal of your own")
	}
	return o.printSetupLink(ctx, s)
}

// findConsole picks the node of --listen, or else the oldest `interlock mcp` that distrusts the folder, or else the oldest.
func (o *options) findConsole(dir string) (address string, found node.Announcement, err error) {
	nodes := node.Running(dir)
	if len(nodes) == 0 {
		return "", found, fault.New(fault.Unavailable, "no Interlock is running on the data folder %s", dir).
			Next("Start your MCP client or `interlock serve`. If that has --data, give the same here. If it does not pass XDG_STATE_HOME on, unset that here.")
	}
	i := slices.IndexFunc(nodes, func(a node.Announcement) bool { return a.Address() == o.listen })
	if i < 0 {
		i = slices.IndexFunc(nodes, func(a node.Announcement) bool { return a.Trust == identity.TrustNever })
	}
	found = nodes[max(0, i)]
	public, err := o.publicAddress()
	if public != nil {
		return public.String() + console.Path, found, err
	}
	return found.URL + console.Path, found, err
}

func (o *options) showLink(link, note string) error {
	if o.json {
		return printJSON(map[string]string{"url": link})
	}
	say("%s", link)
	warn("%s", note)
	openForReader(link)
	return nil
}

// openForReader opens a link that has just been printed for a person. A script that reads it would find it used.
func openForReader(link string) {
	if isTerminal(os.Stdout) {
		openBrowser(link)
	}
}

// openBrowser reports whether it started one.
func openBrowser(link string) bool {
	program := os.Getenv("BROWSER")
	switch {
	case program != "":
	case runtime.GOOS == "darwin":
		program = "open"
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		program = "xdg-open"
	default:
		return false
	}
	cmd := exec.Command(program, link)
	if cmd.Start() != nil {
		return false
	}
	go func() { _ = cmd.Wait() }()
	return true
}
