package desktop

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

const (
	startTimeout = 20 * time.Second
	// treeTimeout is how long after its first window an app may take to offer an accessibility tree.
	treeTimeout = 2 * time.Second
	runtimeDir  = sandbox.Scratch + "/run"
	sessionBus  = "unix:path=" + runtimeDir + "/bus"
	reader      = "tesseract"
)

// Packages says which Debian package has each program that a desktop needs. It can do without tesseract.
var Packages = map[string]string{
	"Xvfb": "xvfb", "xkbcomp": "x11-xkb-utils", "sh": "dash", "matchbox-window-manager": "matchbox-window-manager",
	"dbus-daemon": "dbus-daemon", "at-spi-bus-launcher": "at-spi2-core", "at-spi2-registryd": "at-spi2-core", reader: "tesseract-ocr",
}

func canRead() bool {
	_, err := program.Find(reader, nil)
	return err == nil
}

func needs() program.Needs {
	n := program.Needs{
		Paths: []string{"/etc/fonts", "/var/cache/fontconfig", "/etc/matchbox"},
		Texts: map[string]string{
			"/etc/machine-id":               strings.Repeat("0123456789abcdef", 2) + "\n",
			"/etc/xdg/gtk-3.0/settings.ini": "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n",
			"/etc/xdg/gtk-4.0/settings.ini": "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n",
		},
		Env: map[string]string{
			"DISPLAY": ":0", "XDG_RUNTIME_DIR": runtimeDir, "DBUS_SESSION_BUS_ADDRESS": sessionBus, "GSETTINGS_BACKEND": "memory",
			"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "GIO_USE_VFS": "local", "OMP_THREAD_LIMIT": "1",
		},
	}
	for name := range Packages {
		if name != reader || canRead() {
			n.Programs = append(n.Programs, name)
		}
	}
	return n
}

// A screen is one run of an app, on a display of its own.
type screen struct {
	base      *program.Base
	container *program.Container
	x         *display
	bus       *bus
	app       *sandbox.Process
	canRead   bool
	readings  map[uint64]string // what OCR has made of some pixels
}

func startScreen(ctx context.Context, base *program.Base) (_ *screen, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s := &screen{base: base, container: base.Container, canRead: canRead(), readings: map[uint64]string{}}
	said, log, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	lastWords := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(said, 4000))
		lastWords <- string(text)
		_, _ = io.Copy(io.Discard, said)
		_ = said.Close()
	}()
	if err = s.startServices(ctx, log); err == nil {
		s.app, err = s.container.Launch(base.App().Argv, false, log, log, log)
	}
	if _ = log.Close(); err == nil {
		err = s.awaitWindow(ctx)
	}
	if err != nil {
		s.close()
		_ = s.container.Clear()
		return nil, fault.New(fault.NotActionable, "%s did not start: %v: %s", base.Name, err, fault.Clip(<-lastWords, 600)).Next("`interlock doctor` names what a desktop needs.")
	}
	return s, nil
}

// startServices connects to each before the app runs, so the app cannot stand in for one.
func (s *screen) startServices(ctx context.Context, log *os.File) error {
	if err := errors.Join(s.container.Give(".X11-unix/.made", nil), s.container.Give("run/.made", nil)); err != nil {
		return err
	}
	size := fmt.Sprintf("%dx%dx24", surface.Width, surface.Height)
	for _, argv := range [][]string{
		{"Xvfb", ":0", "-screen", "0", size, "-noreset", "-nolisten", "tcp", "-displayfd", "3"},
		{"dbus-daemon", "--session", "--nofork", "--address=" + sessionBus, "--print-address=3"},
	} {
		if err := s.startReporting(ctx, argv, log); err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
	}
	for _, argv := range [][]string{{"at-spi-bus-launcher", "--launch-immediately", "--a11y=1"}, {"matchbox-window-manager", "-use_titlebar", "no", "-use_cursor", "no"}} {
		if _, err := s.container.Start(argv, false, log, log, log); err != nil {
			return err
		}
	}
	socket, err := s.container.Dial(sandbox.Scratch + "/.X11-unix/X0")
	if err == nil {
		s.x, err = openDisplay(socket, s.base.Stir)
	}
	if err != nil {
		return err
	}
	return s.poll(ctx, func() bool {
		if socket, err := s.container.Dial(runtimeDir + "/at-spi/bus_0"); err == nil && s.bus == nil {
			s.bus, _ = openBus(socket)
		} else if err == nil {
			_ = socket.Close()
		}
		return s.bus != nil && s.x.isManaged()
	})
}

// startReporting waits for the line that a service writes to descriptor 3 once it is ready.
func (s *screen) startReporting(ctx context.Context, argv []string, log *os.File) error {
	ready, report, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = ready.Close() }()
	_, err = s.container.Start(argv, false, log, log, log, report)
	deadline, _ := ctx.Deadline()
	if err = errors.Join(err, report.Close(), ready.SetDeadline(deadline)); err == nil {
		_, err = bufio.NewReader(ready).ReadString('\n')
	}
	return err
}

// poll is for what gives no signal when it is ready.
func (s *screen) poll(ctx context.Context, ready func() bool) error {
	return s.base.Until(ctx, func() (bool, time.Time) { return ready(), time.Now().Add(15 * time.Millisecond) })
}

func (s *screen) awaitWindow(ctx context.Context) error {
	var mapped time.Time
	err := s.poll(ctx, func() bool {
		if !s.x.hasWindow() {
			return s.hasEnded() && s.app.Exit.Code != 0
		}
		if mapped.IsZero() {
			mapped = time.Now()
		}
		seen, _ := s.look(ctx, false) // it may be too busy to answer yet
		return len(seen.nodes) > 0 || time.Since(mapped) > treeTimeout
	})
	if s.base.Expect(submitPause, submitPause); err == nil && mapped.IsZero() {
		return fmt.Errorf("it ended with status %d", s.app.Exit.Code)
	}
	return err
}

func (s *screen) hasEnded() bool {
	select {
	case <-s.app.Done:
		return true
	default:
		return false
	}
}

func (s *screen) close() {
	if s.x != nil {
		_ = s.x.socket.Close()
	}
	if s.bus != nil {
		_ = s.bus.Close()
	}
}

// checkOwner fails unless a window belongs to a program that is listed for this app.
func (s *screen) checkOwner(w window, err error) error {
	var pid int
	if err == nil {
		pid, err = s.x.ownerOf(w)
	}
	var path string
	if err == nil {
		path, err = s.container.Executable(pid)
	}
	if err != nil || !s.base.IsListed(path) {
		return fault.New(fault.ForbiddenTarget, "that input would go to %s, which is not listed for this app", cmp.Or(fault.Clip(path, 200), "no known program")).
			Next("Nothing was done. Only the user can list it, under the app's commands.")
	}
	return nil
}
