package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
)

func verifyLogs(o *options, cmd *cobra.Command, kept string) ([]audit.Report, error) {
	s, err := o.openExisting(cmd.Context())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	const worthShowing = 50_000
	bars := map[string]func(int){}
	return s.Log.Verify(cmd.Context(), kept, func(tenant string, done, total int64) {
		if bars[tenant] == nil {
			bars[tenant] = progress(int(total), "records")
		}
		if total >= worthShowing {
			bars[tenant](int(done))
		}
	})
}

func damage(reports []audit.Report) error {
	var problems []string
	for _, r := range reports {
		if r.Problem != "" {
			problems = append(problems, "the log of tenant "+r.Tenant+" is damaged: "+r.Problem)
		}
	}
	if problems == nil {
		return nil
	}
	return fault.New(fault.Conflict, "%s", strings.Join(problems, "\n")).Next("Keep a copy of the store as evidence, and restore it from a backup.")
}

func verifyCommand(o *options) *cobra.Command {
	var keptFile string
	cmd := &cobra.Command{
		Use: "verify", Short: "Check that no record has been changed, removed or reordered", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var kept []byte
			if keptFile != "" {
				var err error
				if kept, err = os.ReadFile(keptFile); err != nil || len(kept) == 0 {
					return fault.New(fault.InvalidInput, "cannot read a checkpoint from %s", keptFile).Next("Give a file written by `interlock audit checkpoint`.")
				}
			}
			reports, err := verifyLogs(o, cmd, string(kept))
			if err != nil {
				return err
			}
			if o.json {
				return errors.Join(printJSON(map[string]any{"ok": damage(reports) == nil, "logs": reports}), damage(reports))
			}
			if len(reports) == 0 {
				say("ok: nothing has been recorded yet")
			}
			for _, r := range reports {
				if r.Problem == "" {
					say("ok: tenant %s: %d records, %d of them erased, under a signed checkpoint", r.Tenant, r.Records, r.Erased)
				}
			}
			if err = damage(reports); err != nil && keptFile != "" {
				return fault.From(err).Next("Run it without --checkpoint. If that passes, the store was restored since the checkpoint, or rewritten. Keep a copy of it as evidence.")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&keptFile, "checkpoint", "", "a `FILE` from \"audit checkpoint\" that the log must still begin with")
	neverEmpty(cmd.Flags(), "checkpoint")
	return cmd
}

func checkpointCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "checkpoint", Short: "Verify the log and print its signed head, to keep elsewhere", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reports, err := verifyLogs(o, cmd, "")
			if err := errors.Join(err, damage(reports)); err != nil {
				return err
			}
			i := slices.IndexFunc(reports, func(r audit.Report) bool { return r.Tenant == o.tenant })
			switch {
			case i < 0:
				return fault.New(fault.NotFound, "tenant %q has no records", o.tenant).Next("Check --tenant and --data.")
			case o.json:
				return printJSON(reports[i])
			}
			_, err = os.Stdout.WriteString(reports[i].Checkpoint)
			return err
		},
	}
}

func publicKeyCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "key", Short: "Print the public key that signs the tenant's receipts and checkpoints", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			signer, err := s.Keys.Identity(s.DB.Read(cmd.Context(), o.tenant), false)
			switch {
			case errors.Is(err, keyring.ErrDestroyed):
				return fault.New(fault.NotFound, "tenant %q has no records", o.tenant).Next("Check --tenant and --data.")
			case err != nil:
				return err
			case o.json:
				return printJSON(map[string]string{"public_key": signer.PublicKey})
			}
			say("%s", signer.PublicKey)
			return nil
		},
	}
}
