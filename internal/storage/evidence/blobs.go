package evidence

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A blobStore holds sealed bytes under names of the form tenant/session/handle.
type blobStore interface {
	put(ctx context.Context, name string, sealed []byte) error
	// get returns fs.ErrNotExist for what is not there.
	get(ctx context.Context, name string) ([]byte, error)
	// remove deletes a session's blobs whose names begin with prefix.
	remove(ctx context.Context, prefix string) error
}

// A folder is a blobStore on disk.
type folder string

func (f folder) put(_ context.Context, name string, sealed []byte) error {
	file := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, sealed, 0o600)
}

func (f folder) get(_ context.Context, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(f), name))
}

func (f folder) remove(_ context.Context, prefix string) (err error) {
	session, start := path.Split(prefix)
	dir := filepath.Join(string(f), session)
	if start == "" {
		return os.RemoveAll(dir)
	}
	entries, _ := os.ReadDir(dir) // they may be on another node
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
