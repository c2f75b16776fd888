package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/server/console"
)

func ownerCommand(o *options) *cobra.Command {
	withStore := func(use, short string, do func(context.Context, *node.Storage) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			return do(cmd.Context(), s)
		}}
	}
	return group("owner", "Set or reset the person who owns this Interlock",
		withStore("setup", "Print a link at which you set a passkey or a passphrase, and so become the owner", o.printSetupLink),
		withStore("reset", "Forget the owner; this ends all sessions, kept sign-ins and waiting writes", o.resetOwner))
}

func (o *options) printSetupLink(ctx context.Context, s *node.Storage) error {
	address, _, err := o.findConsole(s.Dir)
	if err != nil {
		return err
	}
	if err := checkOwnTerminal(node.Running(s.Dir)); err != nil {
		return err
	}
	code, err := s.Directory.IssueSetupCode(ctx, o.tenant)
	if err != nil {
		return err
	}
	return o.showLink(console.SetupURL(address, code, ""), "open that link within 10 minutes, to set a passkey or a passphrase; keep it from the agent")
}

func (o *options) resetOwner(ctx context.Context, s *node.Storage) error {
	if err := checkOwnTerminal(node.Running(s.Dir)); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, "In every tenant, this ends all live sessions, destroys kept sign-ins, and voids all that waits to be sent.\n"+
		"Everyone is signed out, and people's keys stop deciding. Type reset to go on: ")
	if typed, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(typed) != "reset" {
		return fault.New(fault.InvalidInput, "nothing was reset").Next("Type the word reset to confirm.")
	}
	if err := s.Core(nil).Incidents.ResetOwner(ctx); err != nil {
		return err
	}
	say("The owner has been reset.")
	if len(node.Running(s.Dir)) == 0 {
		say("Start Interlock, and run `interlock owner setup`.")
		return nil
	}
	return o.printSetupLink(ctx, s)
}
