// Package browser is the web surface: Chromium in a sandbox, driven over a
// pipe. It reads pages with a script in an isolated world, and changes them
// only by the input events that a person would cause.
package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

const (
	startTimeout = 30 * time.Second
	memoryLimit  = 2 << 30
	maxNotices   = 20
)

// A Browser is one Chromium. It implements surface.Surface.
type Browser struct {
	config    surface.Config
	box       *sandbox.Box
	conn      *conn
	build     string
	userAgent string      // as the browser was built
	changed   pulse.Pulse // fired by every event
	life      context.Context
	end       context.CancelCauseFunc
	cleaned   chan struct{}

	mu        sync.Mutex // guards what events change: these, and all tabs
	tabs      []*tab
	current   *tab
	sessions  map[target.SessionID]*tab
	notices   []fault.Notice
	opened    int               // counts tabs
	downloads map[string]string // the names of those under way
	begun     int               // counts the browser's own downloads
	watch     watch
	printer   printer
	passing   passingMessages
	// ownContext is that of the page of our own, whose turn is ownTurn.
	ownContext cdp.BrowserContextID
	ownTurn    sync.Mutex

	ahead      map[string]*element // by ref
	drawing    func()              // waits until the last screenshot has its pixels
	hand       hand
	typedInto  string // the select that last had an option chosen by its letter
	unsettled  actionCount
	entered    []entry // the fields that were filled since any other input
	lastOfRun  string  // the last ref of the run of fills that is being planned
	unfinished unfinished
	nextRef    int
	actions    int
	shown      map[string]*world // the refs that a view has offered
	cursors    map[string]cursor
	last       surface.View            // stands in while the page cannot be read
	hasMasks   bool                    // as last read, for the same reason
	controls   []change.Control        // likewise
	longPolls  map[string]bool         // by method and address, for Load
	acted      match                   // the element of the last action
	seeding    []page.ScriptIdentifier // the scripts that give pages their storage
	seen       string                  // the scene of the last view
}

// Opener returns a way to start the browser at path, or the one that Find finds.
func Opener(path string) surface.Opener {
	return func(ctx context.Context, config surface.Config) (surface.Surface, error) {
		executable, err := Find(path)
		if err != nil {
			return nil, err
		}
		return open(ctx, executable, config, func(ctx context.Context, pipes []*os.File) (*sandbox.Box, error) {
			return sandbox.Start(ctx, sandbox.Spec{
				Argv:     append([]string{executable}, flags(config.Exit.Pin(), sandbox.ExitAddress, sandbox.Scratch)...),
				ReadOnly: needs(executable), Files: pipes, MemoryLimit: memoryLimit,
			})
		})
	}
}

func flags(pin, exitAddress, scratch string) []string {
	return []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + scratch + "/profile", "--site-per-process",
		// Chromium's own controls stay American, since dates are typed in that order. Pages get the host's language.
		"--lang=en-US", "--accept-lang=" + surface.AcceptedLanguages(sandbox.Language()),
		"--proxy-server=http://" + exitAddress, "--proxy-bypass-list=<-loopback>", "--ignore-certificate-errors-spki-list=" + pin,
		fmt.Sprintf("--window-size=%d,%d", surface.Width, surface.Height), "--disable-gpu", "--disable-smooth-scrolling", "--mute-audio",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-extensions", "--disable-quic", "--disable-back-forward-cache", "--password-store=basic",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows",
		"--disable-features=Translate,OptimizationHints,MediaRouter,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,AutofillServerCommunication," +
			"SpareRendererForSitePerProcess,RenderDocument", // a process and a frame fewer to make for each page
		"--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",                                     // a screenshot copies the next frame, and not the one after
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4", // it has a mouse
		"--allow-pre-commit-input", "about:blank",
	}
}

// A launcher starts the browser's process, with the pipes as its descriptors from 3 up.
type launcher func(ctx context.Context, pipes []*os.File) (*sandbox.Box, error)

func open(ctx context.Context, executable string, config surface.Config, launch launcher) (surface.Surface, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	commandsIn, commandsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	eventsIn, eventsOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commandsIn.Close(), commandsOut.Close())
	}
	box, err := launch(ctx, []*os.File{commandsIn, eventsOut})
	_, _ = commandsIn.Close(), eventsOut.Close()
	if err != nil {
		return nil, errors.Join(err, commandsOut.Close(), eventsIn.Close())
	}
	config.Exit.Serve(box.Exit)
	b := &Browser{
		config: config, box: box, conn: &conn{out: commandsOut, waiting: map[int64]chan message{}}, cleaned: make(chan struct{}),
		sessions: map[target.SessionID]*tab{}, nextRef: 1, shown: map[string]*world{}, cursors: map[string]cursor{},
		downloads: map[string]string{}, ahead: map[string]*element{}, drawing: func() {}, longPolls: map[string]bool{}, printer: printer{mark: rand.Text()},
	}
	b.life, b.end = context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		b.conn.listen(eventsIn, b.handle)
		b.fail("the browser ended unexpectedly")
	}()
	context.AfterFunc(b.life, func() {
		box.Kill()
		_, _ = commandsOut.Close(), eventsIn.Close()
		close(b.cleaned)
	})
	if err := b.start(ctx); err != nil {
		b.Close()
		return nil, fault.New(fault.Unavailable, "%s did not start: %v: %s", executable, err, box.Stderr()).
			Next("Check that it is Chromium or Chrome and that a font is installed. %s", sandbox.Advice())
	}
	return b, nil
}

func (b *Browser) start(ctx context.Context) error {
	version := send(b.conn, "", cdpbrowser.GetVersion, cdp.Empty{})
	reply, err := await(ctx, b, nil, version)
	if err != nil {
		return err
	}
	b.mu.Lock()
	b.build, b.userAgent = reply.Product, reply.UserAgent
	b.mu.Unlock()
	send(b.conn, "", cdpbrowser.SetDownloadBehavior, b.downloadBehaviour())
	send(b.conn, "", target.SetAutoAttach, autoAttach("page"))
	return b.until(ctx, func() (bool, time.Time) { return b.current != nil && b.current.ready, time.Time{} })
}

func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, kind := range kinds {
		params.Filter = append(params.Filter, target.Filter{{Type: kind}}...)
	}
	return params
}

// until waits for a condition on what events change. The condition runs under
// b.mu, and may name a time at which to ask it again.
func (b *Browser) until(ctx context.Context, condition func() (met bool, again time.Time)) error {
	for {
		changed, exitChanged := b.changed.Next(), b.config.Exit.Changed()
		b.mu.Lock()
		met, again := condition()
		b.mu.Unlock()
		if met {
			return nil
		}
		var timer <-chan time.Time
		if !again.IsZero() {
			timer = time.After(time.Until(again))
		}
		select {
		case <-changed:
		case <-exitChanged:
		case <-timer:
		case <-b.life.Done():
			return b.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *Browser) tab() *tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current
}

func (b *Browser) fail(cause string) {
	b.end(fault.New(fault.SessionEnded, "%s", cause).Next("Open a new session."))
}

// notice must be called under b.mu.
func (b *Browser) notice(code, format string, args ...any) {
	n := fault.Notice{Code: code, Message: fmt.Sprintf(format, args...)}
	if len(b.notices) < maxNotices && !slices.Contains(b.notices, n) {
		b.notices = append(b.notices, n)
	}
}

func (b *Browser) tell(code, format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notice(code, format, args...)
}

// Notices returns what happened since the last call.
func (b *Browser) Notices() []fault.Notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	notices := b.notices
	b.notices = nil
	return notices
}

// Location returns the current page's address, and the last that its tab asked for.
func (b *Browser) Location() (shown, requested string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current.url, b.current.requested
}

// Build returns the browser's name and version.
func (b *Browser) Build() string { return b.build }

// Done is closed when the browser has ended.
func (b *Browser) Done() <-chan struct{} { return b.life.Done() }

// Err says why the browser ended.
func (b *Browser) Err() error { return context.Cause(b.life) }

// Close kills the browser. Its profile goes with it.
func (b *Browser) Close() {
	b.fail("the session has ended")
	<-b.cleaned
}
