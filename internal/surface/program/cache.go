package program

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"interlock/internal/surface/sandbox"
)

// A cache is a host's folder with what building one root has left in ~/.cache. It has a folder for each generation.
// Only a warm-up writes to one, and then never again. Every other sandbox has it under a layer that ends with that sandbox.
type cache string

const (
	cachePath = sandbox.Scratch + "/.cache"
	// cacheLife is how long a cache is kept once its root is no longer opened.
	cacheLife = 30 * 24 * time.Hour
	stateFile = "state.json"
)

// A generation is locked against removal until it is closed.
type generation struct {
	*os.File
	cacheState
}

// A cacheState is written once a generation is finished.
type cacheState struct {
	// Source is the fingerprint of the files that it was built from, if that ran to its end.
	Source string
	// BuiltAt is a time before which no change to the host's files can have been missed.
	BuiltAt time.Time
	// Unused is set if the command passed, and cached nothing.
	Unused bool
}

func (g *generation) files() string { return filepath.Join(g.Name(), "files") }

func (g *generation) mount(path string, mode sandbox.Mode) sandbox.Mount {
	return sandbox.Mount{Source: g.files(), Path: path, Mode: mode, Own: true}
}

// release takes nil too.
func (g *generation) release() {
	if g != nil {
		_ = g.Close()
	}
}

func lockFolder(name string, how int) (*os.File, error) {
	folder, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), how|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// newest returns the last generation that was finished, or nil.
func (c cache) newest() *generation {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range slices.Backward(entries) {
		folder, err := lockFolder(filepath.Join(string(c), entry.Name()), unix.LOCK_SH)
		if err != nil {
			continue
		}
		g := &generation{File: folder}
		if text, err := os.ReadFile(filepath.Join(g.Name(), stateFile)); err == nil && json.Unmarshal(text, &g.cacheState) == nil {
			_ = os.Chtimes(string(c), time.Time{}, time.Now()) // it is in use
			return g
		}
		g.release()
	}
	return nil
}

// begin returns an empty generation, and the lock that keeps other sessions from building one meanwhile.
func (c cache) begin() (g *generation, lock *os.File, err error) {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return nil, nil, err
	}
	if lock, err = lockFolder(string(c), unix.LOCK_EX); err != nil {
		return nil, nil, err
	}
	name := filepath.Join(string(c), strconv.FormatInt(time.Now().UnixNano(), 10))
	g = &generation{}
	if err = os.Mkdir(name, 0o755); err == nil {
		g.File, err = lockFolder(name, unix.LOCK_SH)
	}
	if err == nil {
		err = sandbox.MakeFolder(g.files())
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close(), g.Close())
	}
	return g, lock, nil
}

func (g *generation) finish(state cacheState) error {
	text, _ := json.Marshal(state) // plain data
	return os.WriteFile(filepath.Join(g.Name(), stateFile), text, 0o600)
}

// prune removes the generations that are neither the newest nor in use, and the caches of roots that have been left.
func (c cache) prune() {
	defer c.newest().release()
	generations, _ := filepath.Glob(filepath.Join(filepath.Dir(string(c)), "*", "*"))
	for _, name := range generations {
		info, err := os.Stat(filepath.Dir(name))
		if err != nil || filepath.Dir(name) != string(c) && time.Since(info.ModTime()) < cacheLife {
			continue
		}
		if folder, err := lockFolder(name, unix.LOCK_EX); err == nil {
			_, _, _ = os.Remove(filepath.Join(name, stateFile)), os.RemoveAll(name), folder.Close() // what is left goes next time
		}
	}
}
