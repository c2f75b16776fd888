package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/node"
	"interlock/internal/policy"
)

// An openStore is what a command works on.
type openStore struct {
	*node.Storage
	*core.Core
}

// administer makes a command that works on the store, with the owner's proof if it needs that. Do returns its report for --json, and in words.
func (o *options) administer(use, short string, args cobra.PositionalArgs, do func(context.Context, openStore, identity.Actor, []string) (any, string, error)) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		s, err := o.openExisting(cmd.Context())
		if err != nil {
			return err
		}
		defer s.Close()
		p := &policy.Policy{}
		if cmd.Annotations["policy"] != "" { // a broken file must not keep anyone from a kill switch
			if p, err = o.loadPolicy(); err != nil {
				return err
			}
		}
		var report any
		var text string
		err = o.asOwner(cmd.Context(), s, func(admin identity.Actor) (err error) {
			report, text, err = do(cmd.Context(), openStore{s, s.Core(p)}, admin, args)
			return err
		})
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
