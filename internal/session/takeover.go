package session

import (
	"cmp"
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// takeOver is a person at the controls of a session. The agent sees nothing of it.
type takeOver struct {
	*env
	pipeline  *pipeline
	writes    *writes
	operation *operation
	viewer    *viewer
	camera    *camera
	downloads *downloads
	typing    typing

	asked    bool                 // the agent waits for a person's answer
	watchers map[string]time.Time // when each person's watching was last logged
}

// begin voids what the paused session holds, and gives the person its controls.
func (t *takeOver) begin(ctx context.Context, person identity.Actor) error {
	if t.person != nil && t.person.ID != person.ID {
		return fault.New(fault.Conflict, "%s has the controls", t.person.Name).Next("Wait until they hand back, or resume the session.")
	}
	if err := t.writes.voidAll(ctx, fault.New("taken_over", "A person took over the session.")); err != nil {
		return err
	}
	if err := t.recorder.record(ctx, registry.Live, event.TakenOver{By: person}); err != nil {
		return err
	}
	t.camera.takeScheduled(ctx)
	t.camera.awaitDrawing() // or what the person does could get into it
	t.operation.activate(nil)
	t.person = &person
	t.gate.TakenOver(true)
	return nil
}

// checkControl returns nil if the person has the controls.
func (t *takeOver) checkControl(ctx context.Context, person identity.Actor) error {
	if t.endIfResumed(ctx); t.person == nil || t.person.ID != person.ID {
		return fault.New(fault.Conflict, "you do not have the controls").Next("Take over first.")
	}
	return nil
}

// give passes on one input of the person's. What they type is never recorded, and no screenshot is kept.
func (t *takeOver) give(ctx context.Context, a surface.Action) error {
	if len(a.Typed()) > maxTyped {
		return fault.New(fault.InvalidInput, "that is more than %d bytes", maxTyped).Next("Type less at a time.")
	}
	if a.Kind == surface.ShareTyping {
		err := t.recorder.record(ctx, registry.Live, event.PersonActed{By: *t.person, Kind: a.Kind})
		if err == nil {
			t.typing.share()
		}
		return err
	}
	if err := t.writes.dropUncommitted(ctx); err != nil {
		return err
	}
	in, err := t.plan(ctx, a)
	if err != nil {
		return err
	}
	_, err = t.pipeline.give(ctx, byPerson, in)
	t.camera.latest, t.operation.screen = "", policy.Sight{Path: t.path()}
	return cmp.Or(t.writes.collect(ctx, &api.Result{}), err)
}

// plan finds what a person's input will land on, only to name it and to keep secrets: they may do what an agent could not.
func (t *takeOver) plan(ctx context.Context, a surface.Action) (input, error) {
	probe := keyboardProbe
	if a.Kind == "navigate" {
		var err error
		if a.URL, err = t.resolve(ctx, t.page(), a.URL); err != nil {
			return input{}, err
		}
	}
	if a.Kind == "dialog" || a.Kind == "navigate" {
		probe = a
	}
	var pointed surface.Plan
	if a.Live = true; a.Kind == "click" {
		pointed, _ = t.surface.Plan(ctx, a)
	}
	focus, err := t.surface.Plan(ctx, probe)
	if err != nil && (a.Kind == "dialog" || a.Kind == "navigate" || a.Kind == "type" || a.Kind == "press") { // keys must not go where it is not known what takes them
		return input{}, err
	}
	if a.Kind != "click" {
		pointed = focus
	}
	if err := t.typing.learn(a, focus); err != nil {
		return input{}, err
	}
	t.noteKept(pointed.Surroundings)
	t.noteKept(focus.Surroundings)
	plan := surface.Plan{Element: pointed.Element, Ref: pointed.Ref, Dialog: pointed.Dialog, Controls: focus.Controls, Surroundings: pointed.Surroundings, Run: focus.Run}
	if pointed.Controls != nil {
		plan.Controls = pointed.Controls
	}
	if a.Kind != "dialog" && a.Kind != "navigate" {
		plan.Run = func(ctx context.Context) error { return t.surface.Give(ctx, a) }
	}
	named := pointed.Element
	named.Name = t.broker.Scrubber().String(named.Name) // a page may offer to go on as whatever was typed
	return input{a, plan, event.PersonActed{By: *t.person, Kind: a.Kind, X: a.X, Y: a.Y, Element: named}}, nil
}

// endIfResumed gives the agent back its session, and the person's words, once any process has resumed it.
func (t *takeOver) endIfResumed(ctx context.Context) {
	if t.person == nil && !t.asked && t.viewer.signIn.page == "" {
		return
	}
	said, resumed := t.recorder.journal.Resumed(ctx, t.scope)
	if !resumed {
		return
	}
	if t.scope.Round {
		_ = t.writes.dropUncommitted(ctx) // which lists them; the end drops them anyway
		t.life.stop("done", "the showing round is over")
		return
	}
	if t.person != nil { // nothing that was said or shown meanwhile is the agent's
		t.gate.TakenOver(false)
		t.writes.dropLate()
		if t.writes.dropUncommitted(ctx) != nil || t.recorder.record(ctx, registry.Live, event.HandedBack{By: *t.person}) != nil {
			return // a write of theirs is on its way
		}
		t.typing.end(ctx)
		t.gate.Refusals()
		t.takeNotices()
		t.downloads.take()
		t.viewer.forget()
	}
	t.viewer.signIn.answered(ctx)
	if t.person, t.asked = nil, false; said != "" {
		t.tell("person", said)
	}
}

// capture starts a masked screenshot for someone who watches. It is not stored, but that they watch is.
func (t *takeOver) capture(ctx context.Context, watcher identity.Actor) (wait func() (*surface.Image, error), err error) {
	if t.person != nil && t.person.ID != watcher.ID {
		return nil, fault.New(fault.Forbidden, "%s has the controls, and may be signing in", t.person.Name).Next("Wait until they hand back.")
	}
	if time.Since(t.watchers[watcher.ID]) > time.Minute {
		watched := audit.Entry{Content: oversight.EvidenceRead{Session: t.scope.Session, Handle: "live", By: watcher}}
		if err := t.recorder.journal.AppendShared(ctx, t.tenant(), watched); err != nil {
			return nil, err
		}
		t.watchers[watcher.ID] = time.Now()
	}
	if t.person != nil && t.gate.HasCaught() { // it came after their input had settled
		if err := t.writes.collect(ctx, &api.Result{}); err != nil {
			return nil, err
		}
	}
	return t.surface.Capture(ctx)
}
