package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

const maxReceipt = 64 << 20

func receiptGetCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "get EFFECT", Short: "Print the signed receipt of an effect that was sent", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			receipt, err := s.Core(nil).Effects.Receipt(cmd.Context(), identity.Owner(o.tenant), args[0])
			if err != nil {
				return err
			}
			return printJSON(receipt)
		},
	}
}

func receiptVerifyCommand(o *options) *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use: "verify FILE", Short: "Check a receipt's signature and its place in the log, offline", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := readFile(args[0], "the receipt", maxReceipt)
			if err != nil {
				return err
			}
			receipt, err := effect.OpenReceipt(data, key)
			if err != nil {
				return err
			}
			if key == "" {
				warn("the key came from the receipt itself; to know who signed it, pass --public-key with what the issuer's `interlock audit key` prints")
			}
			if o.json {
				return printJSON(map[string]any{"ok": true, "key_pinned": key != "", "public_key": receipt.PublicKey, "receipt": receipt.Statement})
			}
			say("ok: the receipt is whole and signed\n%s", describeReceipt(receipt))
			return nil
		},
	}
	cmd.Flags().StringVar(&key, "public-key", "", "the `KEY` that must have signed it")
	neverEmpty(cmd.Flags(), "public-key")
	return cmd
}

func describeReceipt(receipt *effect.Receipt) string {
	r, approval := receipt.Statement, "no one: the policy lets it run unattended"
	if r.Approval != nil {
		approval = fmt.Sprintf("%s, with %d edits", r.Approval.By.Name, len(r.Approval.Edits))
	}
	for _, edit := range r.Edits {
		approval += fmt.Sprintf("\n  %-12s %s", "edited", fault.Clip(edit.String(), 300))
	}
	var text strings.Builder
	if r.Unsealed {
		text.WriteString("  UNSEALED     the browser ran with no sandbox\n")
	}
	for _, line := range [][2]string{
		{"effect", r.Effect},
		{"asked by", r.Actor.Name + ", in tenant " + r.Tenant},
		{"operation", cmp.Or(strings.TrimSpace(r.Operation+" "+r.OperationID), "ad hoc")},
		{"approved by", approval},
		{"sent", fmt.Sprintf("%s, digest %.16s…", r.Summary, r.SentDigest)},
		{"readback", strings.TrimSuffix(r.Readback.Result+": "+r.Readback.Query, ": ")},
		{"audit log", fmt.Sprintf("record %d", r.Audit.Record)},
		{"signed by", receipt.PublicKey},
		{"state", r.State},
	} {
		fmt.Fprintf(&text, "  %-12s %s\n", line[0], line[1])
	}
	return strings.TrimSuffix(text.String(), "\n")
}
