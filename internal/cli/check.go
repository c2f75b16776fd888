package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/policy"
)

func checkCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "check FILE", Short: "Check a policy file", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := o.readPolicy(args[0])
			problems, malformed := errors.AsType[policy.Problems](err)
			switch {
			case o.json && malformed:
				return errors.Join(printJSON(map[string]any{"ok": false, "problems": problems}), errReported)
			case err != nil:
				return err
			case o.json:
				return printJSON(map[string]any{"ok": true, "problems": []any{}, "warnings": append(policy.Problems{}, p.Warnings()...), "targets": slices.Sorted(maps.Keys(p.Targets))})
			}
			if warnings := p.Warnings(); len(warnings) > 0 {
				fmt.Fprintln(os.Stderr, printable(warnings.Error()))
			}
			say("%s: ok", args[0])
			for _, name := range slices.Sorted(maps.Keys(p.Targets)) {
				t := p.Targets[name]
				say("  %s: level %d on %s; rules: %d; operations: %d", name, t.Level, strings.Join(t.Reaches(), ", "), len(t.Requests), len(t.Operations))
				if t.Surface != policy.Browser {
					say("    Its folder and programs were not looked for; `interlock doctor --policy` does that.")
				}
			}
			return nil
		},
	}
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the policy file's JSON Schema, for an editor", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return printJSON(policy.Schema()) },
	}
}
