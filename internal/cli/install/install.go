// Package install is `interlock install`, which adds Interlock to an MCP client's configuration.
// It changes only its own keys, and builds for Windows too.
package install

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"interlock/internal/cli/screen"
	"interlock/internal/fault"
)

// FromEnvironment is the annotation of a flag whose value came from its variable.
const FromEnvironment = "from-environment"

// Local checks that Interlock could serve on this machine as the flags say. It returns
// the data folder, and the variables that the policy's secrets are in.
type Local func() (data string, variables []string, err error)

type request struct {
	name, file, host, serverURL, program string
	wsl, yes, dryRun                     bool
	inherited                            *pflag.FlagSet
	more                                 []string
	local                                Local
	// prepare, if not nil, runs once the change is agreed.
	prepare func() error
}

// Command passes its parent's flags on to `interlock mcp`. The parent must have --allow, --policy and --listen.
func Command(local Local) *cobra.Command {
	r := &request{local: local}
	cmd := &cobra.Command{
		Use: "install CLIENT [-- FLAGS OF mcp]", Short: "Add Interlock to an MCP client", ValidArgs: clientNames(),
		Long: "Add Interlock to an MCP client, with the flags given here. It shows the change, and keeps a copy of the file.\n\nCLIENT is " + strings.Join(clientNames(), ", ") + ".",
		Example: "  interlock install claude-code --allow https://app.example.com\n  interlock install codex --policy policy.yaml\n" +
			"  interlock install claude-desktop --host me@linux.example.com --allow https://app.example.com",
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, r.more = args[:dash], args[dash:]
			}
			if r.inherited = cmd.InheritedFlags(); len(args) != 1 {
				return fmt.Errorf("name one client: %s", strings.Join(clientNames(), ", "))
			}
			return r.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.host, "host", "", "run Interlock on this Linux `HOST`, through ssh, and forward the console's port")
	flags.BoolVar(&r.wsl, "wsl", false, "run Interlock in WSL, for a client on Windows")
	flags.StringVar(&r.serverURL, "server", "", "connect to the `URL` of a running interlock serve, with the key in INTERLOCK_KEY")
	flags.StringVar(&r.program, "program", "", "the `PATH` of interlock where it will run (default: this one, or the one on that machine's PATH)")
	flags.StringVar(&r.name, "name", "interlock", "the server's `NAME` in the client")
	flags.StringVar(&r.file, "file", "", "the configuration `FILE` to change (default: the user's own)")
	flags.BoolVarP(&r.yes, "yes", "y", false, "do not ask, even at a terminal")
	flags.BoolVar(&r.dryRun, "dry-run", false, "only show the change")
	cmd.MarkFlagsMutuallyExclusive("host", "wsl", "server")
	return cmd
}

var plainName = regexp.MustCompile(`^[\w-]{1,64}$`)

func (r *request) check() error {
	admits := slices.ContainsFunc([]string{"allow", "policy", "profile", "workspace"}, r.inherited.Changed)
	switch {
	case !plainName.MatchString(r.name):
		return fault.New(fault.InvalidInput, "--name %q cannot name a server", fault.Clip(r.name, 80)).Next("Use letters, digits, dashes and underscores.")
	case admits && r.serverURL != "":
		return fault.New(fault.InvalidInput, "with --server, the policy is the server's").Next("Give --allow and --policy to `interlock serve` instead.")
	case !admits && r.serverURL == "":
		return fault.New(fault.InvalidInput, "nothing is admitted").Next("Add --allow ORIGIN, such as --allow https://app.example.com, or --workspace DIR, or --policy FILE.")
	case r.wsl && runtime.GOOS != "windows" && os.Getenv("WSL_DISTRO_NAME") == "":
		return fault.New(fault.InvalidInput, "--wsl is for Windows, and this is not WSL").Next("Run it on Windows or inside WSL, or leave it out.")
	}
	return nil
}

func (r *request) run(ctx context.Context, clientName string) error {
	c, err := findClient(clientName)
	if err != nil {
		return err
	}
	if err := r.check(); err != nil {
		return err
	}
	s, err := r.server()
	if err != nil {
		return err
	}
	if c.variables == nil && s.secrets != nil {
		screen.Warn("%s passes no variables on. Keep secrets in a file: or a command:, or add %s under this server's env", c.title, strings.Join(s.secrets, ", "))
	}
	if r.file == "" {
		in, err := r.folders()
		if err != nil {
			return err
		}
		r.file = c.file(in)
	}
	if done, err := r.apply(ctx, c, s); !done || err != nil {
		return err
	}
	screen.Say("Restart %s, and ask it to work in your app.", c.title)
	switch {
	case r.host != "":
		screen.Say("ssh must reach %s with no password, and the policy's files and secrets must be there. To open the console: ssh -t %[1]s interlock console", r.host)
	case r.wsl:
		screen.Say("The policy's secrets must be in a file: or a command: in WSL. To open the console, run there: interlock console")
	case c.variables != nil && s.secrets != nil:
		screen.Say("Start it where these are set: %s", strings.Join(s.secrets, ", "))
	}
	return nil
}

// apply reports whether the file now has the server.
func (r *request) apply(ctx context.Context, c client, s server) (done bool, err error) {
	f := c.format()
	settings := func(present object) (object, error) { return c.settings(r.name, s, present) }
	refuse := func(cause error) error {
		alone, _, _ := edit(f, "", settings) // an empty file takes anything
		return fault.New(fault.InvalidInput, "%s was not changed: %v", r.file, cause).Next("Put that right and try again, or add this by hand:\n\n%s", alone)
	}
	old, err := readFile(r.file)
	if err != nil {
		return false, refuse(err)
	}
	text, changes, err := edit(f, old.text, settings)
	if err != nil {
		return false, refuse(err)
	}
	if text == old.text {
		screen.Say("%s already has this.", r.file)
	} else {
		screen.Say("To set in %s:%s", r.file, changes)
	}
	if r.dryRun || text != old.text && !r.yes && screen.IsInteractive() && !screen.Confirm(ctx, "Make this change?") {
		screen.Say("Nothing was changed.")
		return false, nil
	}
	if r.prepare != nil {
		if err := r.prepare(); err != nil {
			return false, refuse(err)
		}
	}
	if text == old.text {
		return true, nil
	}
	backup, err := old.replace(text)
	if err != nil {
		return false, refuse(err)
	}
	if screen.Say("Changed %s.", r.file); backup != "" {
		screen.Say("The old one is kept as %s.", backup)
	}
	return true, nil
}
