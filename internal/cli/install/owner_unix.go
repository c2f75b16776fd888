//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner matters under sudo, where the client could not read a file that had become root's.
func copyOwner(to *os.File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return to.Chown(int(stat.Uid), int(stat.Gid))
}
