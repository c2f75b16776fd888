// Package program is what the workspace, the terminal and the desktop share: one listed
// app at a time, in a sandbox of its own, with a copy of its files that leaves only as a patch.
package program

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/surface"
)

// Needs are what a surface adds to each sandbox.
type Needs struct {
	// System gives it all of /usr. Without that, it has no programs but those that are listed.
	System bool
	// Programs are the surface's own, by name or path.
	Programs []string
	Paths    []string
	Texts    map[string]string
	Env      map[string]string
}

// A Base is the part of a surface that does not depend on how it is seen or worked.
type Base struct {
	Config surface.Config
	// Name is the app that was launched last, and Container its sandbox. That is nil before the first.
	Name      string
	Container *Container
	// Job is the command, or the verification, that the last action started.
	Job *Job

	needs    Needs
	programs map[string]Executable
	masks    []*regexp.Regexp
	carried  map[string]edit // changes that earlier apps made
	cursors  map[string][]surface.Line
	scenes   int
	changed  pulse.Pulse
	life     context.Context
	end      context.CancelCauseFunc
	closing  sync.WaitGroup

	mountedSecrets func() []string
	source         string                 // the fingerprint of the agent's copy, when it was fresh
	warming        atomic.Pointer[warmUp] // the last that was started
	shared         *warmUp                // the one whose generation the agent's sandbox has, until its first command

	mu      sync.Mutex
	notices []fault.Notice
	applied []proposed // since the last call
	pace    pace
}

// New finds every listed program, and starts none.
func New(ctx context.Context, config surface.Config, needs Needs) (b *Base, err error) {
	b = &Base{Config: config, needs: needs, carried: map[string]edit{}, cursors: map[string][]surface.Line{}}
	if b.programs, err = resolveAll(config.Setup, needs.Programs); err != nil {
		return nil, err
	}
	for _, mask := range config.Mask {
		compiled, err := regexp.Compile(mask)
		if b.masks = append(b.masks, compiled); err != nil {
			return nil, err
		}
	}
	b.mountedSecrets = sync.OnceValue(func() []string { return mountedSecrets(config.Setup) })
	b.life, b.end = context.WithCancelCause(context.WithoutCancel(ctx))
	return b, nil
}

// Build names each listed program with its digest.
func (b *Base) Build() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(b.programs)) {
		if !slices.Contains(b.needs.Programs, name) {
			parts = append(parts, name+" "+b.programs[name].Digest)
		}
	}
	return strings.Join(parts, ", ")
}

// App returns the app that was launched last.
func (b *Base) App() surface.App { return b.Config.Setup.Apps[b.Name] }

// Location names that app.
func (b *Base) Location() (shown, requested string) { return "app:" + b.Name, "" }

// Visible reports whether an app has been launched.
func (b *Base) Visible() bool { return b.Container != nil }

// Notice keeps something to tell the agent. Any goroutine may call it.
func (b *Base) Notice(code, format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := (fault.Notice{Code: code, Message: fmt.Sprintf(format, args...)}); len(b.notices) < 20 && !slices.Contains(b.notices, n) {
		b.notices = append(b.notices, n)
	}
}

// Notices returns what happened since the last call.
func (b *Base) Notices() (notices []fault.Notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	notices, b.notices = b.notices, nil
	return notices
}

// Conceal returns text without the broker's secrets, and without what the policy masks.
func (b *Base) Conceal(text string) string {
	text = b.Config.Scrub(text)
	for _, mask := range b.masks {
		text = mask.ReplaceAllLiteralString(text, change.Mask)
	}
	return text
}

// Fail ends the surface.
func (b *Base) Fail(cause string) {
	b.end(fault.New(fault.SessionEnded, "%s", cause).Next("Open a new session."))
}

// Done is closed when the surface has ended.
func (b *Base) Done() <-chan struct{} { return b.life.Done() }

// Err says why it has.
func (b *Base) Err() error { return context.Cause(b.life) }

// Close ends every sandbox. The copies of the files were never on disk.
func (b *Base) Close() {
	b.Fail("the session has ended")
	b.closing.Wait()
}

// Plan checks the actions that all three surfaces have. Start starts the app in a fresh Container, and
// shows reports whether some text is shown.
func (b *Base) Plan(a surface.Action, start func(context.Context) error, shows func(context.Context, string) bool) (surface.Plan, error) {
	switch a.Kind {
	case "launch":
		return b.planLaunch(a.App, start)
	case "propose":
		return surface.Plan{Element: surface.Element{Role: "patch", Name: a.Effect}, Run: func(ctx context.Context) error { return b.propose(ctx, a) }}, nil
	case "wait":
		return surface.Plan{Run: func(ctx context.Context) error { return b.wait(ctx, a, shows) }}, nil
	}
	return surface.Plan{}, fault.New(fault.UnsupportedAction, "there is nothing here to take the action %q", a.Kind).Next("Look at the fresh view.")
}

func (b *Base) planLaunch(name string, start func(context.Context) error) (surface.Plan, error) {
	app, listed := b.Config.Setup.Apps[name]
	if !listed {
		return surface.Plan{}, fault.New(fault.ForbiddenTarget, "%q is not a listed app", fault.Clip(name, 80)).Next("Launch one of: %s.", b.AppNames())
	}
	element := surface.Element{Role: "app", Name: name}
	if len(app.Argv) > 0 {
		element.Digest = b.programs[app.Argv[0]].Digest
	}
	return surface.Plan{Element: element, Run: func(ctx context.Context) error {
		if err := b.Enter(ctx, name); err != nil {
			return err
		}
		return start(ctx)
	}}, nil
}

// AppNames lists the apps.
func (b *Base) AppNames() string {
	return strings.Join(slices.Sorted(maps.Keys(b.Config.Setup.Apps)), ", ")
}

// NotRunning is the fault for input that no app would take.
func (b *Base) NotRunning() error {
	return fault.New(fault.NotActionable, "no app is running").Next("Launch one of: %s.", b.AppNames())
}

// Enter ends the last app, and makes the sandbox of another. Changes to files that were not yet proposed come along.
func (b *Base) Enter(ctx context.Context, name string) (err error) {
	if b.Begin(); b.Container != nil {
		_ = b.Container.Clear() // a container that has gone has no changes to keep
		found := b.changes()
		for _, refusal := range found.refusals {
			b.Notice("change_dropped", "a change was not kept: %v", refusal)
		}
		b.Container.close()
		b.Container, b.carried = nil, found.edits
	}
	b.Name = name
	b.App().Entering()
	b.Container, err = b.openForAgent(ctx, containerOptions{edits: b.carried, lost: func() { b.Fail("the sandbox ended unexpectedly") }})
	if err == nil {
		b.tellLeftOut(b.Container.secrets)
	}
	if err == nil && b.needs.System && b.Config.Setup.Root != "" { // an app's documents are its work, whatever Git thinks of them
		b.Container.readIgnoreRules(b.Config.Setup.Root)
	}
	return err
}

// Begin is called as an action runs. It stops what the last one left running.
func (b *Base) Begin() {
	clear(b.cursors)
	if job := b.Job; job != nil {
		if b.Job = nil; !job.Ended() {
			job.stop("a later action stopped it")
			<-job.done
			b.Notice("command_stopped", "%s was still running, and was stopped", job.Line)
		}
	}
	b.Rebase()
}
