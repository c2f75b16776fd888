package sandbox

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// StartUnsealed runs a program on the host, with nothing to hold it to its exit or its scratch
// folder. Argv is told where they are. Files become its descriptors from 3 up.
func StartUnsealed(argv func(exitAddress, scratch string) []string, files []*os.File) (_ *Box, err error) {
	attributes, parent := childAttributes(), ""
	if attributes.Credential != nil {
		parent = Scratch // that user may not be able to reach TMPDIR
	}
	b := &Box{done: make(chan struct{})}
	if b.Scratch, err = os.MkdirTemp(parent, "interlock-unsealed-"); err != nil {
		return nil, err
	}
	if b.scratch, err = os.OpenRoot(b.Scratch); err == nil && attributes.Credential != nil {
		err = os.Chown(b.Scratch, nobody, nobody)
	}
	if err == nil {
		b.Exit, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(b.Scratch))
	}
	b.ExitAddress = b.Exit.Addr().String()
	words := argv(b.ExitAddress, b.Scratch)
	b.cmd = exec.Command(words[0], words[1:]...)
	b.cmd.Env = []string{"HOME=" + b.Scratch, "TMPDIR=" + b.Scratch, "LANG=C.UTF-8", "TZ=" + Zone()}
	b.cmd.Dir, b.cmd.ExtraFiles, b.cmd.SysProcAttr, b.cmd.Stderr, b.cmd.WaitDelay = b.Scratch, files, attributes, &b.stderr, 2*time.Second
	if err := b.run(false, b.cmd.Start); err != nil {
		return nil, errors.Join(err, b.Exit.Close(), b.scratch.Close(), os.Remove(b.Scratch))
	}
	b.tidy = sync.OnceFunc(func() {
		_ = syscall.Kill(-b.cmd.Process.Pid, syscall.SIGKILL)
		_ = os.RemoveAll(b.Scratch)
	})
	return b, nil
}
