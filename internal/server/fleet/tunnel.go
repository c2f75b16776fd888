package fleet

import (
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// A tunnel is the two bodies of an HTTP exchange as a net.Conn. The exchange owns the addresses, deadlines and closing.
type tunnel struct {
	io.Reader
	io.Writer
}

func (tunnel) Close() error                     { return nil }
func (tunnel) LocalAddr() net.Addr              { return nil }
func (tunnel) RemoteAddr() net.Addr             { return nil }
func (tunnel) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (tunnel) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (tunnel) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

// A flushingWriter sends each write at once, since the other end waits for it.
type flushingWriter struct {
	w       io.Writer
	control *http.ResponseController
}

func (f flushingWriter) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	return n, errors.Join(err, f.control.Flush())
}
