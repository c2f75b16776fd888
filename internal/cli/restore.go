package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/core/incident"
	"interlock/internal/fault"
	"interlock/internal/storage/backup"
)

func restoreCommand(o *options) *cobra.Command {
	var inPlace bool
	cmd := &cobra.Command{
		Use: "restore (FILE | --in-place)", Short: "Restore a backup, with writes switched off and unfinished effects unknown", Args: cobra.MaximumNArgs(1),
		Example: "  interlock restore monday.tar.gz --data new-folder --master-key master.key\n  interlock restore --in-place --database postgres://…",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var done []incident.Restoration
			switch {
			case inPlace == (len(args) == 1):
				return fault.New(fault.InvalidInput, "restore takes either a file or --in-place").
					Next("Name a file from `interlock backup`, or pass --in-place for a store that other tools have restored.")
			case inPlace:
				done, err = makeSafe(cmd.Context(), o)
			default:
				done, err = restoreFile(cmd.Context(), o, args[0])
			}
			if o.json && err == nil {
				return printJSON(map[string]any{"tenants": done})
			}
			if err == nil {
				say("The store is restored.")
			}
			for _, r := range done {
				say("tenant %s: writes are off; %d unfinished effects are unknown; %d approvals ahead are withdrawn", r.Tenant, len(r.Unknown), len(r.Withdrawn))
				say("  Find what was sent, erased, revoked and switched off since the backup. Then: interlock switch lift %s --tenant %s%s", r.Switch, r.Tenant, o.storeFlags())
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&inPlace, "in-place", false, "give that safe start to a store that other tools have restored, or to a promoted replica")
	return cmd
}

// makeSafe comes before the check of the logs, so that even a damaged store has its writes off.
func makeSafe(ctx context.Context, o *options) ([]incident.Restoration, error) {
	s, err := o.openExisting(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if len(s.Tenants) == 0 && o.database != "" {
		return nil, fault.New(fault.NotFound, "that database holds nothing of Interlock's").Next("Check --database, and restore it first.")
	}
	tenants := slices.Compact(slices.Sorted(slices.Values(append(s.Tenants, o.tenant))))
	c, done := s.Core(nil), make([]incident.Restoration, len(tenants))
	for i, tenant := range tenants {
		var failed error
		done[i], failed = c.Incidents.AfterRestore(ctx, identity.Owner(tenant))
		err = keepFirst(err, failed)
	}
	if err != nil {
		return nil, err
	}
	reports, err := s.Log.Verify(ctx, "", nil)
	return done, cmp.Or(err, damage(reports), s.DB.Purge(ctx))
}

// restoreFile works beside the data folder's files, and puts the database in place last, so none can start before it is safe.
func restoreFile(ctx context.Context, o *options, file string) ([]incident.Restoration, error) {
	dir, err := o.dataDir()
	if err != nil {
		return nil, err
	}
	if o.database != "" {
		return nil, fault.New(fault.InvalidInput, "a backup file restores to SQLite, and --database names PostgreSQL").Next("Use pg_restore, and then `interlock restore --in-place`.")
	}
	for _, name := range []string{backup.Database, backup.Database + "-wal", backup.Evidence} {
		if exists(filepath.Join(dir, name)) {
			return nil, fault.New(fault.Conflict, "%s already holds %s", dir, name).
				Next("Nothing was changed. Name a new folder with --data, and keep this one: it may know what was sent after the backup.")
		}
	}
	staged := *o
	if err = os.MkdirAll(dir, 0o700); err == nil {
		staged.data, err = os.MkdirTemp(dir, ".restore-")
	}
	if err == nil {
		defer func() { _ = os.RemoveAll(staged.data) }()
		err = backup.Unpack(ctx, file, staged.data)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "cannot unpack %s: %v", file, err).Next("Nothing was restored. Name a whole file from `interlock backup`, and a folder with room for it.")
	}
	moving := []string{backup.Evidence, backup.MasterKey, backup.Database}
	if own := filepath.Join(dir, backup.MasterKey); o.masterKey != "" || exists(own) {
		staged.masterKey, moving = cmp.Or(o.masterKey, own), []string{backup.Evidence, backup.Database}
	} else if !exists(filepath.Join(staged.data, backup.MasterKey)) {
		return nil, fault.New(fault.InvalidInput, "%s holds no master key", file).Next("Nothing was restored. Give the old data folder's master.key with --master-key.")
	}
	done, err := makeSafe(ctx, &staged)
	for _, name := range moving {
		if from := filepath.Join(staged.data, name); err == nil && exists(from) {
			err = backup.Move(from, filepath.Join(dir, name))
		}
	}
	if err != nil {
		return nil, err
	}
	return done, nil
}

// storeFlags are those by which a later command finds this store. A database's address is left out, since it may hold a password.
func (o *options) storeFlags() (flags string) {
	for _, flag := range [][2]string{{"data", o.data}, {"master-key", o.masterKey}} {
		if flag[1] != "" {
			flags += " --" + flag[0] + " '" + strings.ReplaceAll(flag[1], "'", `'\''`) + "'"
		}
	}
	if o.database != "" {
		flags += " --database URL"
	}
	return flags
}
