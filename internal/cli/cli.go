// Package cli is the interlock command: its flags, and what it prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/policy"
)

// errReported is returned by a command that has already said why it failed.
var errReported = errors.New("reported")

// Main runs a command and returns its exit status.
func Main(args []string) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop)                            // a second signal kills
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a client that vanishes must not cut a send short

	o := &options{}
	root := &cobra.Command{
		Use: "interlock", Version: node.Version(), SilenceErrors: true, SilenceUsage: true,
		Short: "Let an agent work in a web app, with every write approved, sent once and verified",
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(fromEnvironment(cmd.Flags()), checkValues(cmd.Flags()))
			o.warnIfUnsealed()
			return err
		},
	}
	o.register(root.PersistentFlags())
	root.SetUsageTemplate(usageWith("--data, --policy, --tenant, --json and the rest of those in `interlock --help`"))
	for _, server := range []*cobra.Command{mcpCommand(o), serveCommand(o)} {
		server.SetUsageTemplate(fullUsage)
		root.AddCommand(server)
	}
	root.AddCommand(toolCommand(o), schemaCommand(), consoleCommand(o), demoCommand(o), runCommand(o), suggestCommand(o),
		group("receipt", "Get and check receipts", receiptGetCommand(o), receiptVerifyCommand(o)),
		ownerCommand(o), keyCommand(o), sessionCommand(o), switchCommand(o), releaseCommand(o), originCommand(o), grantCommand(o), reportCommand(o),
		checkCommand(o), explainCommand(o), evalCommand(o),
		group("audit", "Work with the audit log", verifyCommand(o), checkpointCommand(o), publicKeyCommand(o), exportCommand(o)),
		retentionCommand(o), masterKeyCommand(o), backupCommand(o), restoreCommand(o), doctorCommand(o))
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		fmt.Fprintln(os.Stderr, printable(problems.Error()))
	} else if f, ok := errors.AsType[*fault.Error](err); ok {
		fmt.Fprintf(os.Stderr, "interlock: %s\n%s\n", printable(f.Message), printable(f.Hint))
	} else if !errors.Is(err, errReported) {
		fmt.Fprintf(os.Stderr, "interlock: %s\nUsage: %s\nSee `%s --help`.\n", printable(err.Error()), cmd.UseLine(), cmd.CommandPath())
	}
	return 1
}

var fullUsage = new(cobra.Command).UsageTemplate()

// usageWith puts one line in place of the global flags, most of which are for running a server.
func usageWith(globalFlags string) string {
	return strings.Replace(fullUsage, "{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}", "      "+globalFlags, 1)
}

// group fails on an unknown subcommand, where cobra would print help and succeed.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return fmt.Errorf("%s needs a subcommand, such as %s", name, commands[0].Name())
	}}
	cmd.AddCommand(commands...)
	return cmd
}
