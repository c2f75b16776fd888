package cli

import (
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"interlock/internal/console"
	"interlock/internal/fault"
	"interlock/internal/identity"
)

func (o *options) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "console", Short: "Print a link that signs you in to the console, and open it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := o.dataDir()
			if err != nil {
				return err
			}
			urls := liveNodes(dir)
			if len(urls) == 0 {
				return fault.New(fault.Unavailable, "no Interlock is running on the data folder %s", dir).
					Next("Start your MCP client or `interlock serve`. If that has --data, give the same here.")
			}
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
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
