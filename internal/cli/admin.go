package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"interlock/internal/effect"
	"interlock/internal/identity"
	"interlock/internal/policy"
)

// administer makes a command that the data folder's owner runs on the store. Do returns its report for --json, and in words.
func (o *options) administer(use, short string, args cobra.PositionalArgs, do func(context.Context, *effect.Engine, identity.Actor, []string) (any, string, error)) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		s, err := o.openExisting(cmd.Context())
		if err != nil {
			return err
		}
		defer s.close()
		p := &policy.Policy{}
		if cmd.Annotations["policy"] != "" { // a broken file must not keep anyone from a kill switch
			if p, err = o.loadPolicy(); err != nil {
				return err
			}
		}
		report, text, err := do(cmd.Context(), s.newEngine(p), identity.Owner(o.tenant), args)
		switch {
		case err != nil:
			return err
		case o.json:
			return printJSON(report)
		case text != "":
			say("%s", strings.TrimRight(text, "\n"))
		}
		return nil
	}}
}

func withPolicy(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{"policy": "needed"}
	return cmd
}

// table lays out a line for each item under a header, whose cells are parted by tabs.
func table[T any](items []T, none, header string, cells func(T) []string) string {
	if len(items) == 0 {
		return none
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, header)
	for _, item := range items {
		row := cells(item)
		for i := range row {
			row[i] = strings.Join(strings.Fields(row[i]), " ")
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
	return text.String()
}
