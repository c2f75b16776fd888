package cli

import (
	"os"

	"github.com/spf13/cobra"

	"interlock/internal/fault"
	"interlock/internal/storage/backup"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func backupCommand(o *options) *cobra.Command {
	var withKey bool
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Copy the store and its evidence to one new file, while Interlock runs", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.database != "" {
				return fault.New(fault.InvalidInput, "this command backs up SQLite, and --database names PostgreSQL").
					Next("Use pg_dump. After pg_restore, run `interlock restore --in-place` before anything starts.")
			}
			if exists(args[0]) {
				return fault.New(fault.Conflict, "%s already exists", args[0]).Next("Name a new file.")
			}
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			packedKey := ""
			if withKey {
				packedKey = s.MasterKey
			}
			evidence, err := backup.Write(cmd.Context(), args[0], s.DB, s.Dir, packedKey)
			switch {
			case err != nil:
				return fault.New(fault.Unavailable, "no backup was made: %v", err).Next("Check that this user may write there, and that there is room for the store twice over.")
			case withKey:
				warn("it holds the master key, so whoever has it can read everything and sign receipts")
			default:
				warn("it cannot be restored without %s; keep a copy of that somewhere else", s.MasterKey)
			}
			if o.json {
				return printJSON(map[string]any{"file": args[0], "evidence": evidence, "master_key": withKey})
			}
			say("wrote %s: the store, and %d files of evidence", args[0], evidence)
			return nil
		},
	}
	cmd.Flags().BoolVar(&withKey, "with-master-key", false, "put the master key in it too")
	return cmd
}
