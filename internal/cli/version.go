package cli

import (
	"debug/elf"
	"runtime/debug"

	"interlock/internal/change"
)

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// buildID differs between any two builds that differ. The linker has already
// hashed the binary, so it need not be read whole.
func buildID() string {
	file, err := elf.Open("/proc/self/exe")
	if err != nil {
		return version()
	}
	defer func() { _ = file.Close() }()
	var note []byte
	if section := file.Section(".note.go.buildid"); section != nil {
		note, _ = section.Data()
	}
	return change.Hash(version(), string(note))
}
