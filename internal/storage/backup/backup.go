// Package backup packs a data folder into one gzipped tar file, and unpacks it again.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"interlock/internal/storage/store"
)

// The names in a data folder.
const (
	Database  = store.FileName
	MasterKey = "master.key"
	Evidence  = "evidence"
)

// snapshot is the database's name in a backup. It differs, so that what tar unpacks cannot start with writes on.
const snapshot = "snapshot.sqlite"

// Write backs up the store and the evidence in dir while they are in use, and the master key if
// its path is given. The file appears only once it is whole. It returns how much evidence it holds.
func Write(ctx context.Context, file string, db *store.Store, dir, masterKey string) (evidence int, err error) {
	work, err := os.MkdirTemp(filepath.Dir(file), ".backup-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	// The rows come first: evidence is written before its row, so no row will lack its file.
	if err := db.Snapshot(ctx, filepath.Join(work, snapshot)); err != nil {
		return 0, err
	}
	out, err := os.OpenFile(filepath.Join(work, "backup"), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return 0, err
	}
	zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // most of it is encrypted, and will not shrink
	archive := tar.NewWriter(zipped)
	if err = add(archive, snapshot, filepath.Join(work, snapshot)); err == nil && masterKey != "" {
		err = add(archive, MasterKey, masterKey)
	}
	if err == nil {
		evidence, err = addEvidence(ctx, archive, dir)
	}
	if err := errors.Join(err, archive.Close(), zipped.Close(), out.Sync(), out.Close()); err != nil {
		return 0, err
	}
	return evidence, Move(out.Name(), file)
}

func addEvidence(ctx context.Context, archive *tar.Writer, dir string) (count int, err error) {
	err = fs.WalkDir(os.DirFS(dir), Evidence, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if err = add(archive, name, filepath.Join(dir, name)); err == nil {
				count++
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // there is none, or it has just been erased
			return nil
		}
		return errors.Join(err, ctx.Err())
	})
	return count, err
}

func add(archive *tar.Writer, name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err == nil {
		err = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: info.Size(), ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.CopyN(archive, file, info.Size())
	}
	return err
}

// Unpack makes the empty folder dir a data folder. It fails on a file that is damaged, or holds anything else.
func Unpack(ctx context.Context, file, dir string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	zipped, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(zipped); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil {
			err = errors.Join(extract(archive, header, dir), ctx.Err())
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if _, err := io.Copy(io.Discard, zipped); err != nil { // the checksum comes last
		return err
	}
	if os.Rename(filepath.Join(dir, snapshot), filepath.Join(dir, Database)) != nil {
		return errors.New("it holds no database")
	}
	return nil
}

func extract(content io.Reader, header *tar.Header, dir string) error {
	name := header.Name
	if header.Typeflag != tar.TypeReg || !fs.ValidPath(name) || name != snapshot && name != MasterKey && !strings.HasPrefix(name, Evidence+"/") {
		return fmt.Errorf("it holds %.100q, which no backup does", name)
	}
	if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// Move durably gives a file or a folder a name that is not yet taken.
func Move(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s already exists", to)
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
