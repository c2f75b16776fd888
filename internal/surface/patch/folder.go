package patch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/surface/sandbox"
)

// Read returns a file below root, or nil if there is none. A link anywhere on its path is an
// error, since it could give a protected file a second name.
func Read(root *os.Root, name string, limit int64) (*Content, error) {
	info, err := lstat(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	data, err := sandbox.ReadFile(root, name, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return contentOf(data, info.Mode()), nil
}

// CheckParents fails unless each folder on the way to a file is a real one, or is yet to be made.
func CheckParents(root *os.Root, name string) error {
	dir := path.Dir(name)
	if dir == "." {
		return nil
	}
	info, err := lstat(root, dir)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a link or a file, not a folder", dir)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func lstat(root *os.Root, name string) (fs.FileInfo, error) {
	if err := CheckParents(root, name); err != nil {
		return nil, err
	}
	return root.Lstat(name)
}

// A folder is a patch's root, locked against every other Interlock process.
type folder struct {
	*os.Root
	self *os.File
}

func lock(ctx context.Context, dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot open %s: %v", dir, err).Next("Check root in the policy.")
	}
	f := &folder{Root: root}
	if f.self, err = root.Open("."); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for unix.Flock(int(f.self.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		if !pulse.Sleep(ctx, 10*time.Millisecond) {
			f.unlock()
			return nil, fault.New(fault.Conflict, "%s is locked by another process", dir).Next("Try again once that has finished.")
		}
	}
	return f, nil
}

func (f *folder) unlock() { _, _ = f.self.Close(), f.Close() }

// hash returns a file's hash, or else a text that equals no hash.
func (f *folder) hash(name string) string {
	content, err := Read(f.Root, name, MaxSize)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return content.Hash()
}

// nearest returns the deepest folder on the way to a file that exists.
func (f *folder) nearest(name string) string {
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if _, err := f.Lstat(name); err == nil {
			break
		}
	}
	return name
}

func (f *folder) sync(name string) error {
	dir, err := f.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
