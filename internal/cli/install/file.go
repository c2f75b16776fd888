package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const maxFile = 64 << 20

// A file is a client's configuration as it was read. Its path is the one behind any link, so that the link stays.
type file struct {
	path, text string
	mode       fs.FileMode
	info       fs.FileInfo // nil if there is no file yet
}

func readFile(path string) (f file, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return file{path: path, mode: 0o600}, nil
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return f, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return f, err
	case !info.Mode().IsRegular() || info.Size() > maxFile:
		return f, fmt.Errorf("it is not a plain file of at most %d MiB", maxFile>>20)
	case info.Mode()&0o200 == 0:
		return f, errors.New("it is read-only")
	}
	text, err := os.ReadFile(path)
	return file{path: path, text: string(text), mode: info.Mode().Perm(), info: info}, err
}

// replace keeps a copy of the file, and then gives it the new text.
func (f file) replace(text string) (backup string, err error) {
	if now, err := readFile(f.path); err != nil || now.text != f.text {
		return "", errors.New("another program has just changed it")
	}
	if f.info != nil {
		if backup, err = writeNew(f.path+time.Now().Format(".20060102-150405")+"-*.bak", []byte(f.text), 0o600, f.info); err != nil {
			return "", err
		}
	}
	return backup, writeWhole(f.path, []byte(text), f.mode, f.info)
}

// writeWhole leaves the old file or the new one, and never a part.
func writeWhole(path string, data []byte, mode fs.FileMode, like fs.FileInfo) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary, err := writeNew(path+".*.tmp", data, mode, like)
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// writeNew makes a file whose name has a number in place of the pattern's star. It gets the owner of like, unless that is nil.
func writeNew(pattern string, data []byte, mode fs.FileMode, like fs.FileInfo) (path string, err error) {
	created, err := os.CreateTemp(filepath.Dir(pattern), filepath.Base(pattern))
	if err != nil {
		return "", err
	}
	if _, err = created.Write(data); err == nil && like != nil {
		err = copyOwner(created, like)
	}
	if err = errors.Join(err, created.Chmod(mode), created.Sync(), created.Close()); err != nil {
		return "", errors.Join(err, os.Remove(created.Name()))
	}
	return created.Name(), nil
}
