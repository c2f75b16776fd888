package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/sandbox"
)

// An Overlay is the disposable copy of a host's folder. A copy, unlike a mount, can leave out what must
// not be seen, has a size limit, and does not shift when the host's files do.
type Overlay struct {
	// Files is the copy. Use it within sandbox.AsInside.
	Files   *os.Root
	rules   surface.Rules
	hidden  []string // below the root
	bound   []string // likewise; mounted read-only, and so not copied
	secrets []string // likewise; left out
	placed  map[string]placed
	ignored ignoreRules
	// touched is set once a file has been put in it, or a program has started.
	touched atomic.Bool
}

// A placed is a file as Interlock put it there.
type placed struct {
	hash  string
	stamp stamp
}

const linkMark = "link to "

func newOverlay(ctx context.Context, setup surface.Setup, rules surface.Rules, files *os.Root, builtAt time.Time) (*Overlay, error) {
	o := &Overlay{Files: files, rules: rules, bound: setup.ReadOnly, placed: map[string]placed{}}
	if setup.Root == "" {
		return o, nil
	}
	host, err := os.OpenRoot(setup.Root)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot open the target's root: %v", err).Next("Check root in the policy.")
	}
	defer func() { _ = host.Close() }()
	for _, hidden := range setup.Hidden {
		if below, err := filepath.Rel(realPath(setup.Root), realPath(hidden)); err == nil {
			o.hidden = append(o.hidden, below)
		}
	}
	err = (&copier{Overlay: o, host: host, builtAt: builtAt}).copyAll(ctx)
	if errors.Is(err, syscall.ENOSPC) {
		return nil, fault.New(fault.LimitReached, "%s does not fit in the sandbox", setup.Root).Next("In the policy, narrow folders, put large ones under read_only, or raise limits.disk.")
	} else if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot copy %s: %v", setup.Root, err).Next("Make it readable, or leave it out with folders in the policy.")
	}
	return o, nil
}

func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// Shows reports whether a path is one that the session may see.
func (o *Overlay) Shows(name string, isDir bool) bool {
	return o.rules.Shows(name, isDir) && !isWithin(name, o.hidden...) && !isWithin(".", o.hidden...) && !o.IsLeftOut(name)
}

// MayChange returns a fault unless a patch may change a path.
func (o *Overlay) MayChange(name string, deletes bool) error {
	if isWithin(name, o.hidden...) {
		return fault.New(fault.ForbiddenTarget, "%s is one of Interlock's own files", fault.Clip(name, 200)).Next("Only the user can change it.")
	}
	if o.IsLeftOut(name) {
		return fault.New(fault.Prohibited, "%s seems to hold secrets, and is left out of the copy", fault.Clip(name, 200)).
			Next("Work without it, or ask the user to list it under allow_secret_files in the policy.")
	}
	return o.rules.MayChange(name, deletes)
}

// Put writes a file in the copy or, with no content, removes it. It follows no link.
func (o *Overlay) Put(name string, content *patch.Content) error {
	o.touched.Store(true)
	return sandbox.AsInside(func() error {
		if err := patch.CheckParents(o.Files, name); err != nil {
			return err
		}
		if info, err := o.Files.Lstat(name); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder", name)
		}
		if content == nil {
			if err := o.Files.Remove(name); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		}
		mode, fresh := fs.FileMode(0o644), path.Join(path.Dir(name), patch.StagingPrefix+"new")
		if content.Executable {
			mode = 0o755
		}
		// Beside it first, so that a full disk loses nothing.
		defer func() { _ = o.Files.RemoveAll(fresh) }()
		if err := o.Files.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := o.Files.RemoveAll(fresh); err != nil {
			return err
		}
		if err := o.Files.WriteFile(fresh, content.Data, mode); err != nil {
			return err
		}
		return o.Files.Rename(fresh, name)
	})
}

// place puts edits in the copy as if it had been made with them.
func (o *Overlay) place(edits map[string]edit) error {
	for name, e := range edits {
		if !o.Shows(name, false) {
			continue
		}
		if err := o.Put(name, e.content); err != nil {
			return err
		}
		o.accept(name, e.content)
	}
	return nil
}

// Had reports whether this is the content that a file was copied with.
func (o *Overlay) Had(name string, content *patch.Content) bool {
	return o.placed[name].hash == content.Hash()
}

// accept makes content what a file is compared with.
func (o *Overlay) accept(name string, content *patch.Content) {
	if delete(o.placed, name); content != nil && o.Shows(name, false) {
		o.placed[name] = placed{hash: content.Hash()}
	}
}
