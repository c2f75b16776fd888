package keyring

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

const retiredMark = ".retired-"

// Retired lists the old keys that Rotate has left for the master key at path.
func Retired(path string) (files []string) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	beside, _ := os.ReadDir(dir) // what cannot be listed cannot be copied either
	for _, entry := range beside {
		if strings.HasPrefix(entry.Name(), name+retiredMark) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Rotate wraps every key under a new master key, while other processes run, and returns where it left
// the old file, which earlier backups need. Until it has finished, the file holds both, so it is safe to repeat.
func (k *Keyring) Rotate(ctx context.Context, db *store.Store) (retired string, err error) {
	path, err := filepath.EvalSymlinks(k.path) // renaming onto a link would replace the link
	if err != nil {
		return "", err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	defer func() { _ = dir.Close() }()
	if syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return "", fault.New(fault.Conflict, "another rotation is under way").Next("Wait for it to end.")
	}
	old, err := os.ReadFile(path)
	fresh, retired := newMaster(), path+retiredMark+time.Now().UTC().Format("20060102T150405.000")
	if err == nil {
		err = place(retired, string(old), os.Link)
	}
	if err == nil {
		err = place(path, fresh+string(old), os.Rename)
	}
	if err != nil {
		return "", fault.New(fault.Unavailable, "cannot write the master key: %v", err).Next("Nothing has changed. Check that this user may write beside it.")
	}
	tenants, err := db.Tenants(ctx)
	if err == nil {
		err = k.load()
	}
	for i := 0; i < len(tenants) && err == nil; i++ {
		err = k.rewrap(ctx, db, tenants[i])
	}
	if err != nil {
		return "", err
	}
	return retired, place(path, fresh, os.Rename)
}

// rewrap works in short transactions, so that sessions go on. A key made meanwhile is already under the new master key.
func (k *Keyring) rewrap(ctx context.Context, db *store.Store, tenant string) error {
	const batch = 500
	for after, more := (store.DataKey{}), true; more; {
		if err := db.Write(ctx, tenant, func(tx *store.Tx) error {
			keys, err := tx.DataKeys(after, batch)
			for i := 0; i < len(keys) && err == nil; i++ {
				var key []byte
				after = keys[i]
				context := contextOf(tx, after.Scope, after.Class)
				if key, err = k.unwrap(after.Wrapped, context); err == nil {
					after.Wrapped = k.wrap(key, context)
					err = tx.ReplaceDataKey(after)
				}
			}
			more = len(keys) == batch
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
