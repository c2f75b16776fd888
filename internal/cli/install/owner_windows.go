package install

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do, since a new file inherits its folder's access.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
