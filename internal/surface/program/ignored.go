package program

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/lib/gitignore"
	"interlock/internal/policy/signs"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/sandbox"
)

// A gitIndex is a repository's list of the files that it tracks. With none, nothing is tracked.
type gitIndex []byte

// mayTrack reports whether a file is listed. Version 4 does not spell names out, so it may have any.
func (index gitIndex) mayTrack(name string) bool {
	// An entry's name follows its length.
	return len(index) > 7 && index[7] == 4 || bytes.Contains(index, append([]byte{byte(len(name))}, name+"\x00"...))
}

// ignoreRules are what Git ignored when the session opened. Later changes to .gitignore do not count, or an agent could hide its work.
type ignoreRules struct {
	patterns gitignore.Rules
	index    gitIndex
	// prefix leads from the repository to the root, if that is a folder inside it.
	prefix string
}

// readIgnoreRules reads them from a copy that nothing has run in yet.
func (o *Overlay) readIgnoreRules(root string) {
	top := root
	for _, err := os.Lstat(filepath.Join(top, ".git")); err != nil && top != filepath.Dir(top); _, err = os.Lstat(filepath.Join(top, ".git")) {
		top, o.ignored.prefix = filepath.Dir(top), path.Join(filepath.Base(top), o.ignored.prefix)
	}
	repository := filepath.Join(top, ".git")
	if link, err := os.ReadFile(repository); err == nil { // a worktree, or a submodule
		if repository = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(repository) {
			repository = filepath.Join(top, repository)
		}
	}
	o.ignored.index, _ = os.ReadFile(filepath.Join(repository, "index"))
	if excluded, err := os.ReadFile(filepath.Join(repository, "info", "exclude")); err == nil && top == root {
		o.ignored.patterns.Add(".", string(excluded))
	}
	if !o.Shows(".gitignore", false) { // folders leaves it out, and it still counts
		text, _ := os.ReadFile(filepath.Join(root, ".gitignore"))
		o.ignored.patterns.Add(".", string(text))
	}
	_ = sandbox.AsInside(func() error {
		for name := range o.placed {
			if path.Base(name) == ".gitignore" {
				text, _ := sandbox.ReadFile(o.Files, name, patch.MaxSize) // Git too passes over one that it cannot read
				o.ignored.patterns.Add(path.Dir(name), string(text))
			}
		}
		return nil
	})
}

// IgnoresFolder reports whether a folder holds only what builds leave behind.
func (o *Overlay) IgnoresFolder(name string) bool {
	return o.rules.Ignores(name) || isWithin(name, o.bound...) || o.ignored.patterns.Excluded(name, true) != ""
}

// omission returns the file or folder on whose account a change stays out of a patch, or "" if it does not.
func (o *Overlay) omission(name string) string {
	excluded := o.ignored.patterns.Excluded(name, false)
	if excluded == "" && signs.IsEditorLeftover(name) {
		excluded = name
	}
	if _, existed := o.placed[name]; excluded == "" || existed && o.ignored.index.mayTrack(path.Join(o.ignored.prefix, name)) {
		return ""
	}
	if excluded != name {
		return excluded + "/"
	}
	return name
}

// omissionsText names what was left out, for an agent or an approver.
func omissionsText(names []string) string {
	const most = 20
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = CommandLine(names[i : i+1])
	}
	if len(names) > most {
		shown = slices.Concat(shown, []string{"and more"})
	}
	return strings.Join(shown, ", ")
}
