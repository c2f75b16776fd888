// Package version says which build this is.
package version

import "runtime/debug"

// stamped is set by the linker, in what `make` and `make dist` build.
var stamped string

// String returns the version of this binary.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
