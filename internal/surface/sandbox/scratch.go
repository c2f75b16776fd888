package sandbox

import (
	"errors"
	"io"
	"os"
	"path"
	"syscall"
)

// Scratch is the sandbox's folder for temporary files. It is in memory, and ends with it.
const Scratch = "/tmp"

// ErrTooLarge reports a file over the limit that it was read with.
var ErrTooLarge = errors.New("it is too large")

// ReadFile reads a regular file below root. No link leads out of root, and no pipe can stall it.
func ReadFile(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return nil, errors.New("it is not a plain file with one name")
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// Take reads and removes a file that the program wrote, by its path below Scratch.
func (b *Box) Take(name string, limit int64) (data []byte, err error) {
	err = AsInside(func() (err error) {
		data, err = ReadFile(b.scratch, name, limit)
		return errors.Join(err, b.scratch.Remove(name))
	})
	return data, err
}

// Give writes a file for the program, by its path below Scratch.
func (b *Box) Give(name string, data []byte) error {
	return AsInside(func() error {
		if err := b.scratch.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		file, err := b.scratch.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Close())
	})
}

// MakeFolder makes a folder on the host that a sandbox can be given to write to.
func MakeFolder(name string) error {
	if err := os.Mkdir(name, 0o755); err != nil || os.Geteuid() != 0 {
		return err
	}
	return os.Chown(name, nobody, nobody)
}
