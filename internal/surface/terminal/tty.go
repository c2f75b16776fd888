package terminal

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"interlock/internal/fault"
	"interlock/internal/policy/signs"
	"interlock/internal/surface/keystroke"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

const (
	columns, rows = 100, 30
	writeTimeout  = 2 * time.Second
)

// A tty is one run of a program, and the screen that it draws. Any goroutine may call it.
type tty struct {
	base      *program.Base
	master    *os.File
	process   *sandbox.Process
	connected bool

	mu              sync.Mutex
	emulator        *vt.Emulator
	applicationKeys bool
	unanswered      uint64 // bytes of output since the last input
	flooded         bool
	escaped         bool // the last input ended in Escape
}

func openTTY(base *program.Base) (*tty, error) {
	master, slave, err := openPTY()
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot open a pty: %v", err).Next("Check that /dev/pts is mounted.")
	}
	defer func() { _ = slave.Close() }()
	t := &tty{base: base, master: master, connected: base.App().Connect != "", emulator: vt.NewEmulator(columns, rows)}
	if t.process, err = base.Container.Launch(base.App().Argv, true, slave, slave, slave); err != nil {
		return nil, errors.Join(err, master.Close())
	}
	follow := func(on bool) func(ansi.Mode) {
		return func(mode ansi.Mode) {
			if mode == ansi.ModeCursorKeys {
				t.applicationKeys = on
			}
		}
	}
	t.emulator.SetScrollbackSize(1)
	t.emulator.SetCallbacks(vt.Callbacks{EnableMode: follow(true), DisableMode: follow(false)})
	go t.answerQueries()
	go t.listen(base.Container)
	return t, nil
}

// openPTY returns a master whose reads and writes have deadlines, which the library's own does not keep.
func openPTY() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = blocking.Close() }()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err = errors.Join(err, pty.Setsize(slave, &pty.Winsize{Rows: rows, Cols: columns}), unix.SetNonblock(fd, true)); err != nil {
		return nil, nil, errors.Join(err, slave.Close())
	}
	return os.NewFile(uintptr(fd), "pty"), slave, nil
}

// answerQueries must keep reading even if the program does not, or the emulator would block.
func (t *tty) answerQueries() {
	answers := make(chan string, 16)
	defer close(answers)
	go func() {
		for answer := range answers {
			_ = t.send(answer)
		}
	}()
	for chunk := make([]byte, 256); ; {
		n, err := t.emulator.Read(chunk)
		if err != nil {
			return
		}
		select {
		case answers <- string(chunk[:n]):
		default:
		}
	}
}

func (t *tty) listen(container *program.Container) {
	defer func() {
		if cause := recover(); cause != nil {
			t.base.Fail(fmt.Sprint("the program's output could not be read: ", cause))
		}
		_, _ = t.emulator.InputPipe().(io.Closer).Close(), t.master.Close()
		<-t.process.Done
		t.base.Stir()
	}()
	for chunk := make([]byte, 32<<10); ; t.base.Stir() {
		n, err := t.master.Read(chunk)
		if err != nil {
			return
		}
		if t.show(chunk[:n]) {
			_ = container.Clear()
			return
		}
	}
}

func (t *tty) show(output []byte) (flooded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.emulator.Write(output)
	t.unanswered += uint64(len(output))
	t.flooded = t.unanswered > t.base.Config.Setup.Limits.Output
	return t.flooded
}

func (t *tty) write(input string) error {
	t.mu.Lock()
	t.unanswered, t.escaped = 0, strings.HasSuffix(input, escape)
	t.mu.Unlock()
	if err := t.send(input); err != nil {
		return fault.New(fault.NotActionable, "the program did not take the input: %v", err).Next("Look at the fresh view.")
	}
	return nil
}

func (t *tty) send(input string) error {
	_ = t.master.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it is closed, the write says so
	_, err := t.master.WriteString(input)
	return err
}

// ended says how the program has, or is empty.
func (t *tty) ended() string {
	select {
	case <-t.process.Done:
	default:
		return ""
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.flooded:
		return "it wrote more than limits.output"
	case t.process.Exit.OutOfMemory:
		return "it used more than limits.memory"
	}
	return fmt.Sprint("exit status ", t.process.Exit.Code)
}

func (t *tty) alive() error {
	if how := t.ended(); how != "" {
		return errors.New(how)
	}
	return nil
}

// A screen is the terminal at one moment, with its masks applied.
type screen struct {
	keystroke.Screen
	cursor          image.Point
	highlights      []mark
	asksPassword    bool
	applicationKeys bool
	escaped         bool
}

func (t *tty) screen() (s screen) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.cursor, s.applicationKeys, s.escaped = t.emulator.CursorPosition(), t.applicationKeys, t.escaped
	var raw []string
	var cells grid
	var backgrounds strings.Builder
	for y := range rows {
		var line strings.Builder
		for x := range columns {
			if (image.Point{x, y}) == s.cursor {
				s.asksPassword = t.hidesEcho() || t.connected && signs.IsPasswordPrompt(line.String())
			}
			cell := t.emulator.CellAt(x, y)
			text := cell.Content
			if cell.Style.Attrs&uv.AttrConceal != 0 {
				text = strings.Repeat(" ", cell.Width)
			}
			cells[y][x] = cellOf(cell, text)
			line.WriteString(text)
			backgrounds.WriteString(cells[y][x].background + ";")
		}
		raw = append(raw, line.String())
	}
	s.Lines, s.Unmasked = program.Lines(t.mask(raw)), trimmed(raw)
	s.highlights = cells.highlights()
	marks := append(slices.Clip(s.highlights), cells.colours(s.highlights)...)
	s.Notes = cells.describe(marks, s.Lines)
	// A menu's choice may be only one of these.
	s.State = fmt.Sprint(s.cursor, backgrounds.String())
	for _, m := range marks {
		s.State += fmt.Sprint(m.style, m.row, m.start)
	}
	return s
}

func trimmed(rows []string) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return strings.TrimRight(text.String(), "\n")
}

// mask reads a full row together with the next, since what must be hidden may have wrapped.
func (t *tty) mask(raw []string) string {
	var shown []string
	for len(raw) > 0 {
		count := 1
		for count < len(raw) && !strings.HasSuffix(raw[count-1], "  ") {
			count++
		}
		whole := strings.TrimRight(strings.Join(raw[:count], ""), " ")
		if masked := t.base.Conceal(whole); masked != whole {
			shown = append(shown, strings.Split(ansi.Hardwrap(masked, columns, true), "\n")...)
		} else {
			shown = append(shown, raw[:count]...)
		}
		raw = raw[count:]
	}
	return t.base.Conceal(trimmed(shown))
}

func (t *tty) hidesEcho() (hides bool) {
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			modes, err := unix.IoctlGetTermios(int(fd), getModes)
			hides = err == nil && modes.Lflag&(unix.ECHO|unix.ICANON) == unix.ICANON
		})
	}
	return hides
}
