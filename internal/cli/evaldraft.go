package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/agent/eval"
	"interlock/internal/agent/suggest"
	"interlock/internal/core"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

func evalCopyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "copy SUITE DIR", Short: "Write a built-in suite and its policy to DIR, to read or change", Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if !slices.Contains(eval.BuiltIn, args[0]) {
				return fault.New(fault.NotFound, "there is no built-in suite %q", fault.Clip(args[0], 80)).Next("Use one of: %s.", strings.Join(eval.BuiltIn, ", "))
			}
			if err := os.CopyFS(args[1], eval.Files(args[0])); err != nil {
				return fault.New(fault.InvalidInput, "cannot write to %s: %v", args[1], err).Next("Name a new or empty folder.")
			}
			say("Run it with `interlock eval %s`.", filepath.Join(args[1], "suite.yaml"))
			return nil
		},
	}
}

func evalRecordCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "record SESSION", Short: "Draft a case from what a session did, for a person to review", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := o.loadPolicy()
			if err != nil {
				return err
			}
			return printDraft(cmd.Context(), o, args[0], "suite", func(_ *core.Core, events []audit.Event) (string, error) { return suggest.Case(events, p, time.Now()) })
		},
	}
}
