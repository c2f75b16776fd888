// Package workspace is the surface for coding agents: a disposable copy of a folder, and listed commands to run in it.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

// A Workspace implements surface.Surface.
type Workspace struct{ *program.Base }

// Open finds the listed programs. The folder is copied when it is first used.
func Open(ctx context.Context, config surface.Config) (surface.Surface, error) {
	base, err := program.New(ctx, config, program.Needs{System: true, Env: map[string]string{"TERM": "dumb", "PAGER": "cat"}})
	if err != nil {
		return nil, err
	}
	return Workspace{base}, nil
}

func (w Workspace) ensure(ctx context.Context) error {
	if w.Container != nil {
		return nil
	}
	return w.Enter(ctx, "")
}

// Location is where commands find the folder.
func (Workspace) Location() (shown, requested string) { return "workspace:" + sandbox.Work, "" }

// Visible is false: what a workspace shows is all in its views.
func (Workspace) Visible() bool { return false }

var errNoScreen = fault.New(fault.UnsupportedAction, "a workspace has no screen").Next("Observe it by path or find.")

// Capture has nothing to capture.
func (Workspace) Capture(context.Context) (func() (*surface.Image, error), error) {
	return nil, errNoScreen
}

// Give takes no input.
func (Workspace) Give(context.Context, surface.Action) error { return errNoScreen }

// Read returns the last command's output.
func (w Workspace) Read(context.Context, surface.Extract) (surface.Reading, error) {
	if w.Job == nil {
		return surface.Reading{}, nil
	}
	return surface.Reading{Text: strings.Join(w.Job.Output(), "\n")}, nil
}

func (w Workspace) shows(ctx context.Context, text string) bool {
	reading, _ := w.Read(ctx, surface.Extract{}) // it never fails
	return program.Contains(reading.Text, text)
}

// Plan checks an action against the copy.
func (w Workspace) Plan(ctx context.Context, a surface.Action) (plan surface.Plan, err error) {
	if a.Kind == "launch" {
		return w.Base.Plan(surface.Action{Action: api.Action{Kind: a.Kind}}, w.ensure, w.shows)
	}
	if err := w.ensure(ctx); err != nil {
		return plan, err
	}
	switch a.Kind {
	case "run":
		plan.Element = surface.Element{Role: "command", Name: program.CommandLine(a.Argv), Digest: w.Digest(a.Argv[0])}
		plan.Run = func(ctx context.Context) error {
			w.Begin()
			return w.Run(ctx, a.Argv)
		}
	case "write", "edit", "delete":
		plan.Element = surface.Element{Role: "file", Name: fault.Clip(a.Path, 500)}
		if a.Path, err = w.locate(a.Path); err != nil {
			return plan, err
		}
		plan.Run = func(context.Context) error {
			w.Begin()
			return w.change(a)
		}
		if !w.undoes(a) {
			err = w.Container.MayChange(a.Path, a.Kind == "delete")
		}
	default:
		return w.Base.Plan(a, w.ensure, w.shows)
	}
	return plan, err
}

// undoes reports whether an action puts back what a command changed, which is allowed anywhere.
func (w Workspace) undoes(a surface.Action) bool {
	now, err := w.read(a.Path)
	if a.Kind == "edit" || now == nil && err == nil && a.Kind == "delete" || w.App().Rules.Ignores(a.Path) {
		return false
	}
	if a.Kind == "delete" {
		return w.Container.Had(a.Path, nil)
	}
	return w.Container.Had(a.Path, &patch.Content{Data: []byte(a.Typed()), Executable: now != nil && now.Executable})
}

// locate returns a path as it is below the root.
func (w Workspace) locate(given string) (string, error) {
	name := path.Clean(given)
	for _, root := range []string{sandbox.Work, w.Config.Setup.Root} {
		if below, within := strings.CutPrefix(name+"/", root+"/"); within {
			name = path.Clean(below)
		}
	}
	if !fs.ValidPath(name) || strings.Contains(name, "\x00") {
		return "", fault.New(fault.ForbiddenTarget, "%q is outside the workspace", fault.Clip(given, 200)).Next("Give a path from its root, such as src/main.go.")
	}
	return name, nil
}

func (w Workspace) read(name string) (content *patch.Content, err error) {
	err = sandbox.AsInside(func() (err error) {
		content, err = patch.Read(w.Container.Files, name, patch.MaxSize)
		return err
	})
	return content, err
}

func (w Workspace) change(a surface.Action) error {
	was, err := w.read(a.Path)
	now := &patch.Content{Data: []byte(a.Typed()), Executable: was != nil && was.Executable}
	switch {
	case a.Kind == "delete" && (was != nil || err != nil): // a link or a pipe can go, though it cannot be read
		now, err = nil, nil
	case err != nil:
	case was == nil && a.Kind != "write":
		return missing(a.Path)
	case a.Kind == "edit":
		if now.Data, err = replaceOnce(string(was.Data), a); err != nil {
			return err
		}
	}
	if err == nil {
		err = w.Container.Put(a.Path, now)
	}
	return unusable(a.Path, err)
}

func replaceOnce(text string, a surface.Action) ([]byte, error) {
	old, replacement := a.Old, a.Typed()
	if strings.Contains(text, "\r\n") && !strings.Contains(old+replacement, "\r") { // a view does not show them
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	switch count := strings.Count(text, old); count {
	case 0:
		return nil, fault.New(fault.InvalidAction, "%s does not have that old text", a.Path).Next("Nothing was changed. Observe its path, and copy the text exactly, without the line numbers.")
	case 1:
		return []byte(strings.Replace(text, old, replacement, 1)), nil
	default:
		return nil, fault.New(fault.InvalidAction, "%s has that old text %d times", a.Path, count).Next("Nothing was changed. Include more of the lines around it.")
	}
}

func missing(name string) error {
	return fault.New(fault.NotFound, "the workspace has no %q", fault.Clip(name, 200)).
		Next("Observe its folder by path. Credentials, special files and files with a second name are not copied in.")
}

func unusable(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		return fault.New(fault.LimitReached, "the workspace is full").Next("Delete what is not needed, or have the user raise limits.disk.")
	}
	return fault.New(fault.ForbiddenTarget, "%q cannot be used: %v", fault.Clip(name, 200), err).Next("Name a plain file of at most %d MiB, by a path with no link in it.", patch.MaxSize>>20)
}
