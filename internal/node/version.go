package node

import (
	"debug/elf"
	"os"

	"interlock/internal/change"
	"interlock/internal/lib/version"
)

// Version returns the version of this binary.
func Version() string { return version.String() }

// buildID differs between any two builds that differ. The linker has already
// hashed the binary, so on Linux it need not be read whole.
func buildID() string {
	file, err := elf.Open("/proc/self/exe")
	if err != nil { // as on macOS
		path, _ := os.Executable()
		whole, _ := os.ReadFile(path)
		return change.Hash(Version(), string(whole))
	}
	defer func() { _ = file.Close() }()
	var note []byte
	if section := file.Section(".note.go.buildid"); section != nil {
		note, _ = section.Data()
	}
	return change.Hash(Version(), string(note))
}
