// Package terminal is the surface for full-screen and legacy programs: one on a pty, read as a screen of text.
package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/keystroke"
	"interlock/internal/surface/program"
)

// How long a program may take to answer, and how long a pause shows that it is done.
const (
	keyAnswer, keyPause       = 150 * time.Millisecond, 8 * time.Millisecond
	submitAnswer, submitPause = 2 * time.Second, 120 * time.Millisecond
	startAnswer, startPause   = 3 * time.Second, 200 * time.Millisecond
)

// A Terminal implements surface.Surface.
type Terminal struct {
	*program.Base
	tty   *tty // nil before the first launch
	guard *keystroke.Guard
	// seen is the screen of the last view, until there is input.
	seen      string
	answering bool // a person has typed at a password prompt
}

// Open finds the listed programs, and starts none.
func Open(ctx context.Context, config surface.Config) (surface.Surface, error) {
	base, err := program.New(ctx, config, program.Needs{Env: map[string]string{"TERM": "xterm-256color", "PAGER": "", "ESCDELAY": "25"}})
	if err != nil {
		return nil, err
	}
	return &Terminal{Base: base}, nil
}

func (t *Terminal) start(context.Context) (err error) {
	t.Expect(startAnswer, startPause)
	t.guard, t.seen, t.answering = &keystroke.Guard{Name: t.Name, App: t.App()}, "", false
	t.tty, err = openTTY(t.Base)
	return err
}

// Visible reports whether a program has been started.
func (t *Terminal) Visible() bool { return t.tty != nil }

// Observe returns the screen and its cursor.
func (t *Terminal) Observe(_ context.Context, q surface.Query) (view surface.View, err error) {
	switch {
	case q.Path != "":
		return view, surface.NoPath
	case q.Ref != "":
		return view, fault.New(fault.ForbiddenTarget, "a terminal has no refs").Next("Read its screen, and use type and press.")
	case q.Cursor != "":
		return t.Resume(q.Cursor)
	case t.tty == nil:
		return t.Page(program.Plain("no app is running; launch one of: " + t.AppNames())), nil
	}
	s := t.tty.screen()
	heading := fmt.Sprintf("terminal %q, %d columns by %d rows, cursor at row %d, column %d", t.Name, columns, rows, s.cursor.Y+1, s.cursor.X+1)
	if ended := t.tty.ended(); ended != "" {
		heading = fmt.Sprintf("terminal %q has ended (%s); launch one of: %s", t.Name, ended, t.AppNames())
	} else if s.asksPassword {
		heading += "; it asks for a password, which only the policy's login or a person may give (ask_person)"
	}
	lines := slices.Concat(t.Report(), program.Plain(heading), program.Plain(s.Lines...), program.Plain(s.Notes...))
	if t.seen = t.guard.Steady(s.Screen); q.Find != "" {
		lines = program.Matching(lines, q.Find)
	}
	if view = t.Page(lines); q.Screenshot {
		view.Image, err = s.draw()
	}
	return view, err
}

// Read returns the screen.
func (t *Terminal) Read(context.Context, surface.Extract) (surface.Reading, error) {
	if t.tty == nil {
		return surface.Reading{}, nil
	}
	s := t.tty.screen()
	return surface.Reading{Text: strings.Join(s.Lines, "\n"), AsksCredential: s.asksPassword}, nil
}

func (t *Terminal) shows(ctx context.Context, text string) bool {
	reading, _ := t.Read(ctx, surface.Extract{}) // it never fails
	return program.Contains(reading.Text, text)
}

// Capture keeps the screen now, and draws it later.
func (t *Terminal) Capture(context.Context) (func() (*surface.Image, error), error) {
	if t.tty == nil {
		return nil, t.NotRunning()
	}
	return t.tty.screen().draw, nil
}

// Plan checks input against the screen.
func (t *Terminal) Plan(_ context.Context, a surface.Action) (surface.Plan, error) {
	if a.Kind != "type" && a.Kind != "press" {
		return t.Base.Plan(a, t.start, t.shows)
	}
	in, err := t.inputOf(a)
	if err != nil {
		return surface.Plan{}, err
	}
	s := in.screen
	plan := surface.Plan{Element: surface.Element{Role: "terminal", Name: t.Name, Credential: s.asksPassword, Masked: s.asksPassword, Submits: in.submits}}
	plan.Run = func(ctx context.Context) error {
		now, err := t.inputOf(a)
		if err == nil && (now.screen.asksPassword != s.asksPassword || now.submits != in.submits) {
			err = errStale
		}
		if err != nil {
			return err
		}
		return t.give(ctx, now)
	}
	if t.seen != "" && t.seen != t.guard.Steady(s.Screen) && a.Step == nil && in.key != "Control+c" {
		return plan, errStale
	}
	return plan, nil
}

var errStale = fault.New(fault.StaleObservation, "the screen has changed since your last view").
	Next("Nothing was typed. Choose again from the fresh view. If a clock is the cause, the user can list it under the app's volatile.")

// Give passes on a person's keys. Their Enter is held like any other, unless it ends a password.
func (t *Terminal) Give(ctx context.Context, a surface.Action) error {
	if a.Kind != "type" && a.Kind != "press" {
		return fault.New(fault.UnsupportedAction, "a terminal takes only text and keys").Next("Use the controls under the screen.")
	}
	in, err := t.inputOf(a)
	if err != nil {
		return err
	}
	signsIn := t.answering && in.screen.asksPassword && in.key == "Enter"
	in.submits, t.answering = in.submits && !signsIn, in.screen.asksPassword && !signsIn && (t.answering || a.Kind == "type")
	return t.give(ctx, in)
}

func (t *Terminal) give(ctx context.Context, in input) error {
	t.Begin()
	tty := t.tty
	write := func(context.Context) error {
		if t.Expect(keyAnswer, keyPause); in.usuallySubmits || in.submits {
			t.Expect(submitAnswer, submitPause)
		}
		return tty.write(in.bytes)
	}
	if in.submits {
		look := func(context.Context) (keystroke.Screen, error) { return tty.screen().Screen, tty.alive() }
		return t.Config.Exit.Catch(ctx, t.guard.Propose(keystroke.Input{Key: in.key, Title: "Press " + in.key, Look: look, Give: write}, in.screen.Screen))
	}
	switch t.seen = ""; {
	case in.screen.asksPassword:
	case in.text != "":
		t.guard.Typed(in.text, in.screen.Screen)
	default:
		t.guard.Pressed(in.key, in.usuallySubmits)
	}
	return write(ctx)
}
