package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
)

func keyCommand(o *options) *cobra.Command {
	list := o.administer("list", "List the keys that are still good", cobra.NoArgs,
		func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
			keys, err := s.Directory.Keys(ctx, owner)
			return map[string]any{"keys": keys}, table(keys, "no keys", "NAME\tID\tROLE\tEXPIRES\tREACH\tMADE FROM", func(k identity.Key) []string {
				reach, _ := json.Marshal(k.Reach) // plain data
				return []string{k.Name, k.ID, string(k.Role), cmp.Or(k.Expires, "never"), string(reach), madeFrom(k)}
			}), err
		})
	revoke := o.administer("revoke NAME", "End a key, its sign-ins, its sessions and its unsent approvals", cobra.ExactArgs(1),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			revoked, err := s.Authority.Revoke(ctx, owner, args[0])
			return revoked, "revoked the key of " + revoked.Name, err
		})
	return group("key", "Manage keys", keyCreateCommand(o), list, revoke)
}

// parseLife reads a Go duration, or a number of days as in 90d.
func parseLife(text string) (time.Duration, error) {
	life, err := time.ParseDuration(text)
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 15)
		life = time.Duration(count) * 24 * time.Hour
	}
	if text != "" && (err != nil || life <= 0) {
		return 0, fault.New(fault.InvalidInput, "%q is not a length of time", fault.Clip(text, 40)).Next("Give one such as 12h or 90d.")
	}
	return life, nil
}

func keyCreateCommand(o *options) *cobra.Command {
	var spec identity.KeySpec
	var role, expires string
	var level int
	cmd := &cobra.Command{
		Use: "create --name NAME --role ROLE", Short: "Make a key and print it; it cannot be shown again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openStorage(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			if spec.Role = identity.Role(role); cmd.Flags().Changed("level") {
				spec.Reach.Level = &level
			}
			if spec.Life, err = parseLife(expires); err != nil {
				return err
			}
			if spec.Proven, err = proveForKey(cmd.Context(), o, s, spec.Role); err != nil {
				return err
			}
			key, err := s.Directory.CreateKey(cmd.Context(), o.tenant, spec)
			if err != nil {
				return err
			}
			if len(s.Tenants) == 0 {
				warn("this began a new store; if Interlock already has one, give the --data and --database that it runs with")
			}
			if o.json {
				return printJSON(map[string]string{"key": key, "name": spec.Name, "role": role, "tenant": o.tenant})
			}
			say("%s", key)
			return nil
		},
	}
	cmd.Flags().StringVar(&spec.Name, "name", "", "who holds it, as records will name them")
	cmd.Flags().StringVar(&role, "role", "", "agent, approver, auditor, admin, or user for one who only has agents act for them")
	cmd.Flags().StringSliceVar(&spec.Reach.Targets, "target", nil, "reach only this `TARGET` (repeatable)")
	cmd.Flags().StringSliceVar(&spec.Reach.Operations, "operation", nil, "reach only this `OPERATION`, and no ad hoc write (repeatable)")
	cmd.Flags().IntVar(&level, "level", 4, "reach no higher `LEVEL`")
	cmd.Flags().StringArrayVar(&spec.Reach.For, "for", nil, "let the agent act only for the person with the key of this `NAME` (repeatable)")
	cmd.Flags().StringVar(&expires, "expires", "", "how long it lasts, a `TIME` such as 12h or 90d (default: until revoked)")
	neverEmpty(cmd.Flags(), "target", "operation", "for", "expires")
	return cmd
}

func madeFrom(k identity.Key) string {
	switch {
	case k.Role == identity.Agent:
		return ""
	case k.FromFolder:
		return "the data folder"
	}
	return "the owner's proof"
}

// proveForKey reports whether the owner asks for the key. Once there is an owner, only they make one that can decide.
func proveForKey(ctx context.Context, o *options, s *node.Storage, role identity.Role) (bool, error) {
	ownership, err := s.Directory.Ownership(ctx)
	if err != nil || role == identity.Agent {
		return false, err
	}
	if decides := role == identity.Approver || role == identity.Admin; ownership.Exists() && (decides || o.canProve()) {
		_, err := o.prove(ctx, s, "a key with the role "+string(role))
		return err == nil, err
	}
	if ownership.Required {
		warn("this key is made without the owner, so it can only read and stop things, except on a process that trusts the data folder")
	}
	return false, nil
}
