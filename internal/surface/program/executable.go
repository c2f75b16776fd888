package program

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// An Executable is a listed program. One that lies in the workspace has no Digest, since the agent may change it.
type Executable struct {
	// Found is where its name leads, and Path the file itself.
	Found, Path string
	Digest      string
}

// Find returns the executable that a name stands for. It passes over the user's home,
// which no sandbox has, unless readOnly admits that part of it.
func Find(name string, readOnly []string) (Executable, error) { return find(name, "", readOnly) }

// find looks in the folders of first before any others.
func find(name, first string, readOnly []string) (e Executable, err error) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		home, _ := os.UserHomeDir()
		for _, dir := range filepath.SplitList(first + ":" + os.Getenv("PATH") + ":" + systemPath + ":/usr/libexec:/usr/lib/at-spi2-core") {
			if filepath.IsAbs(dir) && (len(home) < 2 || !isWithin(dir, home) || isWithin(dir, readOnly...)) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	} else if !filepath.IsAbs(name) {
		return Executable{Found: name, Path: name}, nil
	}
	for _, e.Found = range candidates {
		if _, err = exec.LookPath(e.Found); err != nil {
			continue
		}
		if e.Path, err = filepath.EvalSymlinks(e.Found); err == nil {
			e.Digest, err = digestOf(e.Path)
		}
		return e, err
	}
	return e, fault.New(fault.Unavailable, "the program %s was not found", name).
		Next("Install it, or give its absolute path in the policy. One in your home also needs its folder under read_only.")
}

func isWithin(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		below, within := strings.CutPrefix(path, folder)
		return within && (below == "" || below[0] == '/')
	})
}

// digests are kept by the file's identity and change time, which no writer can put back.
var digests sync.Map

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var info unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &info); err != nil {
		return "", err
	}
	if known, ok := digests.Load(stampOf(&info)); ok {
		return known.(string), nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	digest := fmt.Sprintf("%x", hash.Sum(nil))
	digests.Store(stampOf(&info), digest)
	return digest, nil
}

// A stamp differs once a file has been touched.
type stamp struct {
	device, inode     uint64
	size              int64
	modified, changed unix.Timespec
}

func stampOf(s *unix.Stat_t) stamp {
	return stamp{uint64(s.Dev), s.Ino, s.Size, s.Mtim, s.Ctim} //nolint:unconvert // it is narrower on macOS
}

func programsOf(setup surface.Setup, app surface.App) []string {
	names := slices.Concat(app.Argv[:min(1, len(app.Argv))], setup.Verify[:min(1, len(setup.Verify))])
	for _, command := range app.Commands {
		names = append(names, strings.Fields(command)[0])
	}
	return names
}

func resolveAll(setup surface.Setup, names []string) (map[string]Executable, error) {
	for _, app := range setup.Apps {
		names = slices.Concat(names, programsOf(setup, app))
	}
	programs := map[string]Executable{}
	for _, name := range names {
		found, err := find(name, setup.Apps[""].Env["PATH"], setup.ReadOnly)
		if programs[name] = found; err != nil {
			return nil, err
		}
	}
	for name, pin := range setup.Pins {
		if found := programs[name]; found.Digest != pin {
			return nil, fault.New(fault.Prohibited, "the SHA-256 of %s is %q, and the policy pins %s", name, found.Digest, pin).
				Next("Nothing was run. Check that the policy lists it by that name; if it was upgraded, correct its sha256 there.")
		}
	}
	return programs, nil
}

// check fails if the file is no longer the one that the session opened with.
func (e Executable) check() error {
	if e.Digest == "" {
		return nil
	}
	if now, err := digestOf(e.Path); err != nil || now != e.Digest {
		return fault.New(fault.Prohibited, "%s has been replaced since the session opened", e.Path).Next("Nothing was run. Open a new session.")
	}
	return nil
}

// Digest returns the SHA-256 of a listed program.
func (b *Base) Digest(name string) string { return b.programs[name].Digest }

// IsListed reports whether an executable, by its path inside the sandbox, is one of the present app's.
func (b *Base) IsListed(path string) bool {
	return slices.ContainsFunc(programsOf(surface.Setup{}, b.App()), func(name string) bool {
		return b.programs[name].Digest != "" && (b.programs[name].Path == path || b.programs[name].Found == path)
	})
}
