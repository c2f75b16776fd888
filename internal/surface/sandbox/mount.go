package sandbox

// A Mount puts one of the host's paths in a sandbox. One that the host lacks is left out.
type Mount struct {
	Source string `json:"-"`
	Path   string
	Mode   Mode
	// Own is set for the user's own files. If that is root, they are shown as the sandbox's user's.
	Own bool
}

// A Mode is what a program may do with a mount.
type Mode int

// The modes.
const (
	ReadOnly Mode = iota
	// Layered puts a folder under a writable layer in memory. The host's files never change.
	Layered
	// Writable lets a program change the host's folder.
	Writable
)

// A layout is what the init mounts, since bubblewrap before 0.11 cannot, in this order.
type layout struct {
	// Memory are empty, writable folders. Each holds Size bytes, and so do all layers together.
	Memory []string
	Size   uint64
	Mounts []Mount
	// Covers are paths that must look empty.
	Covers []string
}
