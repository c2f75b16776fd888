package program

import (
	"os"
	"syscall"
)

func stampOf(info os.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{s.Dev, s.Ino, s.Size, s.Mtim, s.Ctim}
}
