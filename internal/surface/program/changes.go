package program

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// scan returns the changes that a patch may carry, and why each other may not.
func (o *Overlay) scan() (edits map[string]edit, refusals []error) {
	edits = map[string]edit{}
	missing, budget := maps.Clone(o.placed), int64(patch.MaxSize)
	keep := func(name string, content *patch.Content, err error) {
		if err == nil && content.Hash() == o.placed[name].hash {
			return
		}
		switch refusal := o.MayChange(name, content == nil && err == nil); {
		case refusal != nil:
			refusals = append(refusals, refusal)
		case err != nil:
			refusals = append(refusals, unfit(name, err))
		case strings.HasPrefix(o.placed[name].hash, linkMark):
			refusals = append(refusals, unfit(name, "it was a link"))
		case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
			refusals = append(refusals, unfit(name, "its name cannot be shown"))
		default:
			edits[name], budget = edit{o.placed[name].hash, content}, budget-int64(content.Size())
		}
	}
	err := sandbox.AsInside(func() error {
		return fs.WalkDir(o.Files.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || name == "." {
				return err
			}
			if o.rules.Ignores(name) || isWithin(name, o.bound...) {
				return skip(entry)
			}
			if len(edits)+len(refusals) > patch.MaxFiles {
				return fmt.Errorf("more than %d files have changed", patch.MaxFiles)
			}
			if entry.IsDir() {
				return nil
			}
			delete(missing, name)
			if info, err := o.Files.Lstat(name); err == nil && stampOf(info) == o.placed[name].stamp {
				return nil
			}
			if target, err := o.Files.Readlink(name); err != nil || linkMark+target != o.placed[name].hash {
				content, err := patch.Read(o.Files, name, budget)
				keep(name, content, err)
			}
			return nil
		})
	})
	if err != nil { // what was not reached must not count as deleted
		return edits, append(refusals, fault.New(fault.LimitReached, "the changes cannot be listed: %v", err).Next("Undo that, or have the user list what builds leave behind under ignore."))
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if !o.rules.Ignores(name) {
			keep(name, nil, nil)
		}
	}
	return edits, refusals
}

// edits returns how the files differ from the host's, through every app so far.
func (b *Base) edits() (all map[string]edit, refusals []error) {
	b.Rebase()
	if all = maps.Clone(b.carried); b.Container == nil || b.Config.Setup.Root == "" {
		return all, nil
	}
	fresh, refusals := b.Container.scan()
	for name, e := range fresh {
		if earlier, was := all[name]; was {
			e.original = earlier.original
		}
		if all[name] = e; e.content.Hash() == e.original {
			delete(all, name)
		}
	}
	return all, refusals
}

// Changes lists, for a view, what propose would offer and what would stop it.
func (b *Base) Changes() (lines []string) {
	const most = 40
	edits, refusals := b.edits()
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		lines = append(lines, fmt.Sprintf("  %s %s", edits[name].verb(), name))
	}
	for _, refusal := range refusals {
		lines = slices.Insert(lines, 0, "  cannot be proposed: "+refusal.Error())
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("  and %d more", len(lines)-most))
	}
	if lines == nil {
		return nil
	}
	return slices.Insert(lines, 0, "changes, only in the copy until you propose them:")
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
