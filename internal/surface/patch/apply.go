package patch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// StagingPrefix begins the name of the folder in which a patch's new files wait. While it holds no
// mark, nothing has changed; once it does, what a crash has left is finished by the readback.
const (
	StagingPrefix = ".interlock-"
	mark          = "/committed"
)

func (p Patch) staging() string { return StagingPrefix + p.ID }

func (p Patch) staged(i int) string { return p.staging() + "/" + strconv.Itoa(i) }

// Changed is the fault for originals that are no longer what a patch was made from.
func Changed(paths ...string) error {
	var differences []fault.Difference
	for _, name := range paths {
		differences = append(differences, fault.Difference{Kind: fault.OfRecord, Name: fault.Clip(name, 200), Expected: "as it was", Seen: "different"})
	}
	return fault.From(fault.Drifted("the host's files have changed meanwhile", differences...)).Next("Nothing was applied. Open a new session, which copies them as they are now.")
}

// check does all that can fail before anything is written.
func (p Patch) check(f *folder) error {
	var changed []string
	for _, file := range p.Files {
		if seen := f.hash(file.Path); seen != file.Old.Hash() {
			changed = append(changed, file.Path)
		}
	}
	if changed != nil {
		return Changed(changed...)
	}
	var top, own unix.Stat_t
	for _, file := range p.Files {
		dir := path.Join(p.Root, f.nearest(file.Path))
		err := errors.Join(unix.Stat(p.Root, &top), unix.Stat(dir, &own), unix.Access(p.Root, unix.W_OK), unix.Access(dir, unix.W_OK))
		if err == nil && own.Dev != top.Dev {
			err = errors.New("it is on another file system than the root")
		}
		if err != nil {
			return fault.New(fault.Unavailable, "%s cannot be written: %v", file.Path, err).Next("Nothing was changed. Mend that, and approve again.")
		}
	}
	return nil
}

func (p Patch) apply(f *folder) error {
	if err := p.check(f); err != nil {
		return err
	}
	if err := f.Mkdir(p.staging(), 0o700); err != nil {
		return err
	}
	var err error
	for i, file := range p.Files {
		if err == nil && file.New != nil {
			err = f.stage(p.staged(i), file)
		}
	}
	if err == nil {
		err = errors.Join(f.sync(p.staging()), f.sync("."))
	}
	if err == nil {
		err = errors.Join(f.WriteFile(p.staging()+mark, nil, 0o600), f.sync(p.staging()))
	}
	if err != nil {
		return errors.Join(err, f.RemoveAll(p.staging()))
	}
	return p.finish(f)
}

// stage writes a file's new content, with the owner and permissions of what it replaces.
func (f *folder) stage(name string, file File) error {
	mode, model := fs.FileMode(0o644), f.nearest(file.Path)
	if file.Old != nil {
		model = file.Path
	}
	info, err := f.Lstat(model)
	if err != nil {
		return err
	}
	if file.Old != nil {
		mode = info.Mode().Perm()
	} else if file.New.Private {
		mode = 0o600
	}
	if !file.New.Executable {
		mode &^= 0o111
	} else if mode&0o100 == 0 {
		mode |= 0o100 | mode&0o444>>2
	}
	out, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	_ = out.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
	_, err = out.Write(file.New.Data)
	return errors.Join(err, out.Chmod(mode), out.Sync(), out.Close())
}

// finish moves each staged file into place, unless someone has changed the original meanwhile. It may be repeated.
func (p Patch) finish(f *folder) (err error) {
	touched := map[string]bool{}
	for i, file := range p.Files {
		if f.hash(file.Path) != file.Old.Hash() {
			continue
		}
		if file.New == nil {
			err = errors.Join(err, f.Remove(file.Path))
			f.prune(path.Dir(file.Path))
		} else if _, moved := f.Lstat(p.staged(i)); moved == nil {
			err = errors.Join(err, f.makeParents(file.Path), f.Rename(p.staged(i), file.Path))
		}
		touched[f.nearest(file.Path)] = true
	}
	for dir := range touched {
		if failed := f.sync(dir); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return errors.Join(err, f.Remove(p.staging()+mark), f.RemoveAll(p.staging()))
}

// makeParents gives new folders the owner of the one that they are made in.
func (f *folder) makeParents(name string) error {
	top := f.nearest(name)
	info, err := f.Lstat(top)
	if err != nil {
		return err
	}
	if err := f.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != top; dir = path.Dir(dir) {
		owner := info.Sys().(*syscall.Stat_t)
		_ = f.Lchown(dir, int(owner.Uid), int(owner.Gid)) // as for a file
		err = errors.Join(err, f.sync(path.Dir(dir)))
	}
	return err
}

// prune removes the folders that a deletion has emptied.
func (f *folder) prune(dir string) {
	for dir != "." && f.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
}

// Examine reads a patch's files back, having first finished or cleared away what a crash left of it.
func Examine(ctx context.Context, w change.Check) (files []any, finding error) {
	var p Patch
	if err := json.Unmarshal(w.Data, &p); err != nil {
		return nil, err
	}
	f, err := lock(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	defer f.unlock()
	if _, err := f.Lstat(p.staging() + mark); err == nil {
		finding = p.finish(f)
	} else {
		finding = f.RemoveAll(p.staging())
	}
	for _, file := range p.Files {
		seen := f.hash(file.Path)
		files = append(files, map[string]any{"path": file.Path, "sha256": seen})
		if seen != file.New.Hash() {
			finding = cmp.Or(finding, fmt.Errorf("%s is not as the patch leaves it", file.Path))
		}
	}
	return files, finding
}
