package program

import (
	"os"
	"syscall"
)

func stampOf(info os.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{uint64(s.Dev), s.Ino, s.Size, s.Mtimespec, s.Ctimespec}
}
