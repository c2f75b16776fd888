package surface

import (
	"regexp"
	"time"

	"interlock/internal/fault"
)

// A Setup is the folder and the programs of a workspace, a terminal or a desktop.
type Setup struct {
	// Root is the host's folder that is copied in, if any.
	Root string
	// ReadOnly lists more of the host's paths. A relative one is below Root.
	ReadOnly []string
	// Hidden are the host's paths that are never copied in or changed, even if they lie below Root.
	Hidden []string
	// Verify must pass on a patch before it is proposed.
	Verify []string
	// Caches is the host's folder for build caches, and CacheKey names this setup's. Without either, there is none.
	Caches, CacheKey string
	// Pins are the SHA-256 that programs must have, by name.
	Pins   map[string]string
	Limits Limits
	// Rules are those of the whole target, under which Verify runs.
	Rules Rules
	// Apps are by name. A workspace has one, with no name and no Argv.
	Apps map[string]App
}

// Limits bound a sandbox. Sizes are in bytes.
type Limits struct {
	Memory, Disk, Output, Processes uint64
	Command                         time.Duration
}

// An App is a program, and all that it may reach.
type App struct {
	Argv []string
	// Commands are what else may run with it, each by a program's name and then the words that it takes.
	Commands []string
	Env      map[string]string
	// Connect is the one host and port that it may open a raw connection to.
	Connect string
	// Volatile matches text that changes by itself, such as a clock.
	Volatile []*regexp.Regexp
	Rules    Rules
	// Entering is called between the end of the last app and the start of this one.
	Entering func()
}

// Rules answer for one app. Paths are relative to the root.
type Rules interface {
	// Shows reports whether a file or folder is copied in.
	Shows(path string, isDir bool) bool
	// IsSecret reports whether a file stays out all the same, by its name or, unless that is nil, its content. A folder's path ends in a slash.
	IsSecret(path string, content []byte) bool
	// AllowsSecret reports whether the policy admits a path whatever it holds.
	AllowsSecret(path string) bool
	// Ignores reports whether changes to it are left out of a patch.
	Ignores(path string) bool
	// MayChange returns a fault unless a patch may change it.
	MayChange(path string, deletes bool) error
	// Submits reports whether a key is a write on a screen, given whether it usually is. Untouched is that screen before any typing.
	Submits(key string, usually bool, screen, untouched []string) bool
}

// NoPath is the fault for a look at a path on a surface that shows a screen.
var NoPath = fault.New(fault.UnsupportedAction, "only a workspace is observed by path").Next("Observe with no path, or with find.")
