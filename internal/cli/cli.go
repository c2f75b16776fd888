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

	"interlock/internal/cli/install"
	"interlock/internal/cli/screen"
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

	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE) {
		return 1 // the reader, such as head, has all that it wants
	}
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		fmt.Fprintln(os.Stderr, printable(problems.Error()))
	} else if !errors.Is(err, errReported) {
		screen.Explain(err, cmd.UseLine(), cmd.CommandPath())
	}
	return 1
}

func rootCommand() *cobra.Command {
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
	root.SetUsageTemplate(shortUsage)
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			if cmd.Name() == "mcp" || cmd.Name() == "serve" {
				cmd.SetUsageTemplate(fullUsage)
			}
		}
		root.AddCommand(commands...)
	}
	cobra.EnableCommandSorting = false
	section("Start here", demoCommand(o), install.Command(o.installHere), consoleCommand(o))
	section("Serve agents", mcpCommand(o), serveCommand(o), toolCommand(o), doctorCommand(o))
	section("Repeat a change with no model", runCommand(o), suggestCommand(o))
	section("Write a policy", checkCommand(o), explainCommand(o), schemaCommand(), evalCommand(o))
	section("Decide who may do what", ownerCommand(o), keyCommand(o), switchCommand(o), originCommand(o), grantCommand(o), releaseCommand(o))
	section("See what happened", sessionCommand(o), group("receipt", "Get and check receipts", receiptGetCommand(o), receiptVerifyCommand(o)), reportCommand(o),
		group("audit", "Work with the audit log", verifyCommand(o), checkpointCommand(o), publicKeyCommand(o), exportCommand(o)))
	section("Look after the data", backupCommand(o), restoreCommand(o), retentionCommand(o), masterKeyCommand(o))
	return root
}

// Most of the global flags are for running a server, so only its help lists them.
const globalFlags = "--allow, --policy, --data, --tenant, --json and the rest of those in `interlock serve --help`"

var (
	fullUsage = new(cobra.Command).UsageTemplate()
	// To the root command, they are local.
	shortUsage = strings.Replace(usageWith(globalFlags), "{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}",
		"{{if .HasParent}}{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}{{else}}      --help, --version\n      "+globalFlags+"{{end}}", 1)
)

// usageWith puts one line in place of the global flags.
func usageWith(line string) string {
	return strings.Replace(fullUsage, "{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}", "      "+line, 1)
}

// group fails on an unknown subcommand, where cobra would print help and succeed.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return fmt.Errorf("%s needs a subcommand, such as %s", name, commands[0].Name())
	}}
	cmd.AddCommand(commands...)
	return cmd
}
