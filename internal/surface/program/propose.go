package program

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/patch"
)

// A proposed is a patch that this session has offered.
type proposed struct {
	patch.Patch
	reversal bool
}

func (b *Base) propose(ctx context.Context, a surface.Action) error {
	b.Begin()
	setup := b.Config.Setup
	if a.Undo == nil && b.needs.System && len(setup.Verify) == 0 {
		return fault.New(fault.LevelDenied, "the policy declares no verify command, so no patch can be proposed").Next("The user can add one, such as `verify: [go, test, ./...]`.")
	}
	found := b.changes()
	edits := found.edits
	switch {
	case b.Container == nil:
		return b.NotRunning()
	case found.refusals != nil:
		return found.refusals[0]
	case a.Undo != nil:
		return b.proposeReversal(ctx, a, edits)
	case len(edits) == 0 && len(found.omitted) > 0:
		return fault.New(fault.InvalidAction, "no file has changed but those that Git ignores or an editor has left: %s", omissionsText(found.omitted)).Next("Change or save another file first.")
	case len(edits) == 0:
		return fault.New(fault.InvalidAction, "no file has changed, so there is nothing to propose").Next("Change or save a file first.")
	}
	p, err := patchOf(setup.Root, edits)
	if err != nil {
		return err
	}
	var notes []change.Field
	if len(found.omitted) > 0 {
		notes = []change.Field{{
			ID: "omitted", In: change.InContext, Name: "omitted", Label: "Left out, as ignored by Git or left by an editor", Value: omissionsText(found.omitted), ReadOnly: true,
		}}
	}
	if len(setup.Verify) == 0 {
		return b.offer(ctx, proposed{Patch: p}, "", notes...)
	}
	return b.verify(ctx, p, edits, notes)
}

// verify offers a patch once it has passed. The agent's sandbox proves nothing, so the test runs on the host's files and the patch alone.
func (b *Base) verify(ctx context.Context, p patch.Patch, edits map[string]edit, notes []change.Field) error {
	b.settleCache()
	b.warming.Load().stop() // what it has built so far is of use, and so are its processors
	setup, source := b.Config.Setup, b.source
	container, err := b.openCached(ctx, b.verifier(b.App()), b.cache().newest(), containerOptions{edits: edits})
	if err != nil {
		return err
	}
	if b.Job, err = b.startJob(container, setup.Verify, func(j *Job) error {
		defer b.warm(source)
		if container.close(); !j.Passed() {
			return fault.New(fault.PreconditionFailed, "the patch did not pass %s: %s", j.Line, j.outcome).Next("Nothing was proposed. Mend what the view shows, and propose again.")
		}
		output := j.Output()
		return b.offer(b.life, proposed{Patch: p}, "", append(notes, change.Field{
			ID: "verify", In: change.InContext, Name: "verify", Label: "Passed in a fresh sandbox: " + j.Line, Type: change.Screen, ReadOnly: true,
			Value: fault.Clip(strings.Join(output[max(0, len(output)-40):], "\n"), 8000),
		})...)
	}); err != nil {
		container.close()
		return err
	}
	return b.awaitJob(ctx, jobTimeout)
}

// patchOf reads the originals, which must still be what was copied.
func patchOf(root string, edits map[string]edit) (patch.Patch, error) {
	p := patch.Patch{Root: root}
	host, err := os.OpenRoot(root)
	if err != nil {
		return p, err
	}
	defer func() { _ = host.Close() }()
	size := 0
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		old, err := patch.Read(host, name, patch.MaxSize)
		if err != nil {
			return p, unfit(name, "on the host, "+err.Error())
		}
		if old.Hash() != edits[name].original {
			return p, patch.Changed(name)
		}
		p.Files, size = append(p.Files, patch.File{Path: name, Old: old, New: edits[name].content}), size+old.Size()+edits[name].content.Size()
		if size > patch.MaxSize || len(p.Files) > patch.MaxFiles {
			return p, fault.New(fault.LimitReached, "a patch holds at most %d files, and %d MiB before and after", patch.MaxFiles, patch.MaxSize>>20).Next("Propose it in parts.")
		}
	}
	return p, nil
}

// proposeReversal runs no test, since undoing a repair brings its failure back.
func (b *Base) proposeReversal(ctx context.Context, a surface.Action, edits map[string]edit) error {
	p, err := patch.Reverse(*a.Undo)
	if err != nil || p.Root != b.Config.Setup.Root {
		return fault.New(fault.Conflict, "effect %s is not a patch to this folder", a.Effect).Next("Name one that is.")
	}
	for _, file := range p.Files {
		if _, edited := edits[file.Path]; edited {
			return fault.New(fault.Conflict, "%s has changes that the reversal would lose", file.Path).Next("Reverse it from a new session.")
		}
		if err := b.Container.MayChange(file.Path, false); err != nil {
			return err
		}
	}
	return b.offer(ctx, proposed{p, true}, a.Effect)
}

func (b *Base) offer(ctx context.Context, p proposed, undoes string, context ...change.Field) error {
	b.compare(ctx, p.Patch)
	return b.Config.Exit.Catch(ctx, p.Propose(undoes, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.applied = append(b.applied, p)
	}, context...))
}
