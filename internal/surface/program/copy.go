package program

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"interlock/internal/policy/signs"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/sandbox"
)

// A copier fills an overlay from the host's folder. It works by descriptors and on every core, since a checkout may have 100,000 files.
type copier struct {
	*Overlay
	host *os.Root
	// builtAt is when the sandbox's cache was built, if it has one. A file that has changed since must look newer than the cache.
	builtAt time.Time
	mu      sync.Mutex // guards the overlay, while batches are copied
}

// A batch is some of one folder's files. Root reads them as itself and writes them as nobody, and changes over once for all.
type batch struct {
	folder string
	names  []string
	// scans is set if a file that holds secrets is left out.
	scans bool
}

const (
	batchFiles = 128
	batchBytes = 4 << 20
)

// copyAll copies the files and then, once it knows which are secret, the repositories that may have committed them.
func (c *copier) copyAll(ctx context.Context) error {
	for tops := []string{"."}; len(tops) > 0; tops = tops[1:] {
		if top := tops[0]; top != "." && !c.rules.AllowsSecret(top) && c.tracksSecret(c.host, top) {
			c.leaveOut(top)
			continue
		}
		t := tree{top: tops[0]}
		if err := c.list(ctx, &t, t.top); err != nil {
			return err
		}
		copying, ctx := errgroup.WithContext(ctx)
		copying.SetLimit(runtime.GOMAXPROCS(0))
		for _, b := range t.batches {
			copying.Go(func() error { return c.copyBatch(ctx, b) })
		}
		if err := cmp.Or(copying.Wait(), c.keepTimes(t.folders)); err != nil {
			return err
		}
		tops = append(tops, t.repositories...)
	}
	slices.Sort(c.secrets)
	return nil
}

// A tree is what is to be copied from below one folder.
type tree struct {
	top                   string
	folders, repositories []string
	batches               []batch
}

// list makes a folder and its links in the copy, and notes its files. It leaves out pipes, sockets and devices.
func (c *copier) list(ctx context.Context, t *tree, folder string) error {
	dir, err := openFolder(c.host, folder)
	if err != nil {
		return err
	}
	entries, err := dir.ReadDir(-1)
	if err = cmp.Or(ctx.Err(), err, dir.Close(), sandbox.AsInside(func() error { return c.Files.MkdirAll(folder, 0o755) })); err != nil {
		return err
	}
	var files []string
	scans := t.top == "." // in a repository, a branch may be called secrets
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case !c.Shows(name, entry.IsDir()) || isWithin(name, c.bound...) || strings.HasPrefix(name, patch.StagingPrefix):
		case entry.Type().IsRegular():
			files = append(files, entry.Name())
		case entry.IsDir() && entry.Name() == ".git":
			t.repositories = append(t.repositories, name)
		case scans && (entry.IsDir() && c.rules.IsSecret(name+"/", nil) || !entry.IsDir() && c.rules.IsSecret(name, nil)):
			c.leaveOut(name)
		case entry.IsDir():
			err = c.list(ctx, t, name)
		case entry.Type() == fs.ModeSymlink:
			err = c.copyLink(name)
		}
		if err != nil {
			return err
		}
	}
	for names := range slices.Chunk(files, batchFiles) {
		t.batches = append(t.batches, batch{folder, names, scans})
	}
	t.folders = append(t.folders, folder)
	return nil
}

// openFolder returns a folder whose entries can be listed without each being examined, as a Root would have them.
func openFolder(root *os.Root, name string) (*os.File, error) {
	inRoot, err := root.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = inRoot.Close() }()
	fd, err := unix.FcntlInt(inRoot.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (c *copier) copyLink(name string) error {
	target, err := c.host.Readlink(name)
	if err != nil {
		return err
	}
	c.placed[name] = placed{hash: linkMark + target}
	return sandbox.AsInside(func() error { return c.Files.Symlink(target, name) })
}

// keepTimes gives folders the host's times, by which Go tells that a test need not run again.
func (c *copier) keepTimes(folders []string) error {
	for _, name := range folders {
		info, err := c.host.Stat(name)
		if err == nil {
			err = sandbox.AsInside(func() error { return c.Files.Chtimes(name, time.Time{}, info.ModTime()) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A source is a host's file on its way in.
type source struct {
	name string
	stat unix.Stat_t
	head []byte
	rest *os.File // nil unless it is longer
}

func (c *copier) copyBatch(ctx context.Context, b batch) error {
	from, err := openFolder(c.host, b.folder)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	var waiting []source
	size := 0
	for i, base := range b.names {
		s, admitted, err := c.read(int(from.Fd()), path.Join(b.folder, base), b.scans)
		if admitted {
			waiting, size = append(waiting, s), size+len(s.head)
		}
		if err == nil && (size > batchBytes || s.rest != nil || i == len(b.names)-1) {
			err = sandbox.AsInside(func() error { return c.write(b.folder, waiting) })
			waiting, size = waiting[:0], 0
		}
		if s.rest != nil {
			_ = s.rest.Close()
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return &fs.PathError{Op: "copy", Path: path.Join(b.folder, base), Err: err}
		}
	}
	return nil
}

var (
	gitConfig = regexp.MustCompile(`(^|/)\.git/(.*/)?config$`)
	// gitCredential matches the two ways in which a checkout keeps a token.
	gitCredential = regexp.MustCompile(`(?im)(https?://)[^/\s]*@|^\s*extraheader\s*=.*$`)
)

// read does not admit a file with a second name, which may be one from elsewhere.
func (c *copier) read(folder int, name string, scans bool) (s source, admitted bool, err error) {
	s.name = name
	fd, err := unix.Openat(folder, path.Base(name), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		if scans && c.isSecret(name, nil) { // another user's key, say
			err = nil
		}
		return s, false, err
	}
	if err = unix.Fstat(fd, &s.stat); s.stat.Size > signs.SecretScanSize {
		s.rest = os.NewFile(uintptr(fd), name)
	} else {
		defer func() { _ = unix.Close(fd) }()
	}
	isGitObject := !scans && strings.Contains("/"+name, "/.git/objects/") // which a local clone shares with its origin
	if err != nil || s.stat.Mode&unix.S_IFMT != unix.S_IFREG || s.stat.Nlink > 1 && !isGitObject {
		return s, false, err
	}
	s.head = make([]byte, min(s.stat.Size, signs.SecretScanSize))
	if _, err := io.ReadFull(descriptor(fd), s.head); err != nil || scans && c.isSecret(name, s.head) {
		return s, false, err
	}
	if strings.HasSuffix(name, "config") && gitConfig.MatchString(name) {
		s.head = gitCredential.ReplaceAll(s.head, []byte("$1"))
		return s, s.rest == nil, nil
	}
	return s, true, nil
}

// isSecret notes a file that is.
func (c *copier) isSecret(name string, head []byte) bool {
	if !c.rules.IsSecret(name, head) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leaveOut(name)
	return true
}

func (c *copier) write(folder string, sources []source) error {
	to, err := openFolder(c.Files, folder)
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }()
	for _, s := range sources {
		p, err := c.writeFile(int(to.Fd()), s)
		if err != nil {
			return err
		}
		c.mu.Lock()
		c.placed[s.name] = p
		c.mu.Unlock()
	}
	return nil
}

func (c *copier) writeFile(folder int, s source) (p placed, err error) {
	base := path.Base(s.name)
	fd, err := unix.Openat(folder, base, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(s.stat.Mode&0o777|0o600)) //nolint:unconvert // it is narrower on macOS
	if err != nil {
		return p, err
	}
	hash := sha256.New()
	both := io.MultiWriter(descriptor(fd), hash)
	if _, err = bytes.NewReader(s.head).WriteTo(both); err == nil && s.rest != nil {
		_, err = io.Copy(both, s.rest)
	}
	if err == nil && (c.builtAt.IsZero() || time.Unix(s.stat.Ctim.Unix()).Before(c.builtAt)) {
		err = unix.UtimesNanoAt(folder, base, []unix.Timespec{s.stat.Mtim, s.stat.Mtim}, unix.AT_SYMLINK_NOFOLLOW)
	}
	var copied unix.Stat_t
	err = errors.Join(err, unix.Fstat(fd, &copied), unix.Close(fd))
	return placed{patch.HashOf(hash.Sum(nil), s.stat.Mode&0o100 != 0), stampOf(&copied)}, err
}

// A descriptor is a plain file, without what an os.File costs to make.
type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	n, err := unix.Read(int(d), p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Write(p []byte) (written int, err error) {
	for n := 0; written < len(p) && err == nil; written += max(n, 0) {
		n, err = unix.Write(int(d), p[written:])
	}
	return written, err
}
