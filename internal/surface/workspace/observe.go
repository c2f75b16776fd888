package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"interlock/internal/surface"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

// A folder's listing goes down into its folders while it stays this short.
const briefListing = 100

// Observe reads a file, lists a folder or searches one. With no query it tells how things stand.
func (w Workspace) Observe(ctx context.Context, q surface.Query) (surface.View, error) {
	if q.Screenshot || q.Ref != "" {
		return surface.View{}, errNoScreen
	}
	if q.Cursor != "" {
		return w.Resume(q.Cursor)
	}
	if err := w.ensure(ctx); err != nil {
		return surface.View{}, err
	}
	w.Rebase()
	if q.Whole() {
		if report := w.Report(); len(report) > 0 {
			return w.Page(report), nil
		}
	}
	name, err := w.locate(q.Path)
	if err != nil {
		return surface.View{}, err
	}
	if name != "." && !w.Container.Shows(name, true) {
		return surface.View{}, w.Container.MayChange(name, false)
	}
	wanted, err := searchFor(q)
	if err != nil {
		return surface.View{}, err
	}
	var lines []string
	err = sandbox.AsInside(func() error {
		info, err := w.Container.Files.Lstat(name)
		if err = errors.Join(patch.CheckParents(w.Container.Files, name), err); err != nil {
			return err
		}
		switch {
		case q.Find != "":
			lines, err = w.search(ctx, name, wanted)
		case info.IsDir():
			lines, err = w.list(name)
		default:
			lines, err = w.show(name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return surface.View{}, missing(name)
	}
	if q.Whole() {
		lines = slices.Insert(lines, 0, w.introduction())
	}
	return w.Page(program.Plain(lines...)), unusable(name, err)
}

func (w Workspace) introduction() string {
	text := "a copy of the folder, with no changes; observe with path or find"
	if commands := w.App().Commands; commands != nil {
		text += fmt.Sprintf("; run takes %q", commands)
	}
	if verify := w.Config.Setup.Verify; verify != nil {
		text += "; a patch must pass " + program.CommandLine(verify)
	}
	return text
}

func (w Workspace) show(name string) ([]string, error) {
	content, err := patch.Read(w.Container.Files, name, patch.MaxSize)
	if err != nil || content == nil {
		return nil, err
	}
	if !patch.IsText(content.Data) {
		return []string{fmt.Sprintf("file %q is not text: %d bytes, SHA-256 %s", name, content.Size(), content.Hash())}, nil
	}
	lines := program.Lines(string(content.Data))
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d|%s", i+1, line)
	}
	return slices.Insert(lines, 0, fmt.Sprintf("file %q, %d lines", name, len(lines))), nil
}

func (w Workspace) list(top string) (lines []string, err error) {
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries, err := fs.ReadDir(w.Container.Files.FS(), queue[0])
		if queue[0] == top && err != nil {
			return nil, err
		} else if queue[0] != top && len(lines)+len(entries) > briefListing {
			continue
		}
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			if entry.IsDir() && !w.Container.IgnoresFolder(name) {
				queue = append(queue, name)
			}
			lines = append(lines, strings.Join(program.Lines(name), "\uFFFD")+map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: " (a link)"}[entry.Type()])
		}
	}
	slices.Sort(lines)
	return slices.Insert(lines, 0, fmt.Sprintf("folder %q", top)), nil
}
