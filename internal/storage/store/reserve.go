package store

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"interlock/internal/fault"
)

// A reserve is a file that holds disk space for SQLite, so that a full disk cannot keep anyone from stopping something.
type reserve struct{ path string }

const (
	reserveSize = 8 << 20
	// reserveStep is enough for one stop and its records. With less than this free, the disk counts as full.
	reserveStep = 1 << 20
)

type stoppingKey struct{}

// Stopping marks a context whose writes only stop something, and so may use the reserve.
func Stopping(ctx context.Context) context.Context {
	return context.WithValue(ctx, stoppingKey{}, true)
}

func (r reserve) free() uint64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(filepath.Dir(r.path), &disk) != nil {
		return math.MaxUint64 // the write itself will say what is wrong
	}
	return disk.Bavail * uint64(disk.Bsize)
}

// fill makes the reserve whole, if the disk has room to spare.
func (r reserve) fill() {
	if info, err := os.Stat(r.path); err == nil && info.Size() == reserveSize || r.free() < 2*reserveSize {
		return
	}
	// A failure is ignored, since this is tried again later.
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	_, _ = io.CopyN(file, rand.NewChaCha8([32]byte{}), reserveSize) // zeros would take no room on a disk that compresses
	_ = file.Close()
}

// makeRoom gives up a step of the reserve, if the disk is full.
func (r reserve) makeRoom() {
	if info, err := os.Stat(r.path); err == nil && r.free() < reserveStep/2 {
		_ = os.Truncate(r.path, max(info.Size()-reserveStep, 0)) // the write then says what is wrong
	}
}

// CheckWritable returns a fault if the disk is full, or if the last write failed and another does too.
func (s *Store) CheckWritable(ctx context.Context) error {
	if err := s.CheckRoom(); err != nil || !s.failing.Load() {
		return err
	}
	return s.Write(ctx, "", func(tx *Tx) error {
		if err := tx.PutControl(Control{Kind: "probe", Content: []byte{0}}, 0); err != nil {
			return err
		}
		return tx.DeleteControl("probe", "")
	})
}

// CheckRoom returns a fault if the disk is full. Otherwise it refills the reserve.
func (s *Store) CheckRoom() error {
	if s.postgres {
		return nil
	}
	if s.reserve.free() <= reserveStep {
		return fault.New(fault.Unavailable, "the disk that holds the data folder is full").Next("Make room on it. Until then, things can only be stopped.")
	}
	s.reserve.fill()
	return nil
}
