package program

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"interlock/internal/fault"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/sandbox"
)

// An edit is what a file has become. Its content is nil if it has been deleted.
type edit struct {
	original string // the hash of the host's file, when it was copied
	content  *patch.Content
}

func (e edit) verb() string {
	file := patch.File{New: e.content}
	if e.original != "" {
		file.Old = &patch.Content{}
	}
	return file.Verb()
}

func unfit(name string, cause any) error {
	return fault.New(fault.ForbiddenTarget, "%q cannot be in a patch: %v", fault.Clip(name, 200), cause).Next("Put it back as it was, or delete it if it is new.")
}

// differing returns the files that are new, gone or no longer as they were placed. Use it within sandbox.AsInside.
func (o *Overlay) differing() (present, gone []string, err error) {
	seen := make(map[string]bool, len(o.placed))
	var walk func(folder string) error
	walk = func(folder string) error {
		dir, err := openFolder(o.Files, folder)
		if err != nil {
			return err
		}
		defer func() { _ = dir.Close() }()
		entries, err := dir.ReadDir(-1)
		for _, entry := range entries {
			var now unix.Stat_t
			switch name := path.Join(folder, entry.Name()); {
			case err != nil || isWithin(name, o.bound...):
			case !entry.IsDir():
				if seen[name] = true; unix.Fstatat(int(dir.Fd()), entry.Name(), &now, unix.AT_SYMLINK_NOFOLLOW) != nil || stampOf(&now) != o.placed[name].stamp {
					present = append(present, name)
				}
			case !o.rules.Ignores(name):
				err = walk(name)
			}
		}
		return err
	}
	if err = walk("."); err != nil { // what was not reached must not count as deleted
		return present, nil, err
	}
	for name := range o.placed {
		if !seen[name] && !isWithin(name, ".git") {
			gone = append(gone, name)
		}
	}
	return present, gone, nil
}

// changes are how a copy differs from the host's files.
type changes struct {
	edits map[string]edit
	// refusals say why each other change may not be in a patch.
	refusals []error
	// omitted are the leftovers and ignored paths that have changed too.
	omitted []string
}

func (o *Overlay) scan() changes {
	found := changes{edits: map[string]edit{}}
	if !o.touched.Load() {
		return found
	}
	omitted, budget := map[string]bool{}, int64(patch.MaxSize)
	err := sandbox.AsInside(func() error {
		present, gone, err := o.differing()
		for i, name := range slices.Concat(slices.Sorted(slices.Values(present)), slices.Sorted(slices.Values(gone))) {
			omission := o.omission(name)
			if omitted[omission] || o.rules.Ignores(name) {
				continue
			}
			var content *patch.Content
			var unreadable error
			if i < len(present) {
				if target, err := o.Files.Readlink(name); err == nil && linkMark+target == o.placed[name].hash {
					continue
				}
				content, unreadable = patch.Read(o.Files, name, budget)
			}
			switch refusal := o.refusal(name, content, unreadable); {
			case unreadable == nil && content.Hash() == o.placed[name].hash:
			case omission != "":
				omitted[omission] = true
			case len(found.edits)+len(found.refusals) > patch.MaxFiles:
				return fmt.Errorf("more than %d files have changed", patch.MaxFiles)
			case refusal != nil:
				found.refusals = append(found.refusals, refusal)
			default:
				found.edits[name], budget = edit{o.placed[name].hash, content}, budget-int64(content.Size())
			}
		}
		return err
	})
	if found.omitted = slices.Sorted(maps.Keys(omitted)); err != nil {
		found.refusals = append(found.refusals, fault.New(fault.LimitReached, "the changes cannot be listed: %v", err).Next("Undo that, or have the user list what builds leave behind under ignore."))
	}
	return found
}

// refusal says why a patch may not carry a change, if it may not.
func (o *Overlay) refusal(name string, content *patch.Content, unreadable error) error {
	switch refusal := o.MayChange(name, content == nil && unreadable == nil); {
	case refusal != nil:
		return refusal
	case unreadable != nil:
		return unfit(name, unreadable)
	case strings.HasPrefix(o.placed[name].hash, linkMark):
		return unfit(name, "it was a link")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return unfit(name, "its name cannot be shown")
	}
	return nil
}

// changes returns how the files differ from the host's, through every app so far.
func (b *Base) changes() changes {
	b.Rebase()
	all := maps.Clone(b.carried)
	if b.Container == nil || b.Config.Setup.Root == "" {
		return changes{edits: all}
	}
	found := b.Container.scan()
	for name, e := range found.edits {
		if earlier, was := all[name]; was {
			e.original = earlier.original
		}
		if all[name] = e; e.content.Hash() == e.original {
			delete(all, name)
		}
	}
	found.edits = all
	return found
}

// Changes lists, for a view, what propose would offer and what would stop it.
func (b *Base) Changes() (lines []string) {
	const most = 40
	found := b.changes()
	for _, name := range slices.Sorted(maps.Keys(found.edits)) {
		lines = append(lines, fmt.Sprintf("  %s %s", found.edits[name].verb(), name))
	}
	for _, refusal := range found.refusals {
		lines = slices.Insert(lines, 0, "  cannot be proposed: "+refusal.Error())
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("  and %d more", len(lines)-most))
	}
	if lines != nil {
		lines = slices.Insert(lines, 0, "changes, only in the copy until you propose them:")
	}
	if len(found.omitted) > 0 && b.needs.System { // an editor has a swap file all the while
		lines = append(lines, "left out of any patch, as ignored by Git or left by an editor: "+omissionsText(found.omitted))
	}
	return lines
}

// Rebase takes in the patches that have been applied since the last call.
func (b *Base) Rebase() {
	b.mu.Lock()
	applied := b.applied
	b.applied = nil
	b.mu.Unlock()
	for _, done := range applied {
		for _, file := range done.Files {
			if delete(b.carried, file.Path); b.Container == nil {
				continue
			}
			if done.reversal && b.Container.Shows(file.Path, false) {
				if err := b.Container.Put(file.Path, file.New); err != nil {
					b.Fail("the copy could not follow the patch: " + err.Error())
				}
			}
			b.Container.accept(file.Path, file.New)
		}
	}
}
