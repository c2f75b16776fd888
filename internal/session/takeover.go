package session

import (
	"context"
	"sync/atomic"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/report/event"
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
	dialogs   *dialogs
	typing    typing

	asked         bool                 // the agent waits for a person's answer
	watchers      map[string]time.Time // when each person's watching was last logged
	stopFollowing func()               // ends the wait for the last input's requests

	// login is the sign-in that was last recorded.
	login shownLogin
	// isRecording says whether the teller has a recording, and hasLogin whether login is whole. Any goroutine may load them.
	isRecording, hasLogin atomic.Bool

	lastNote string
	// notes counts those that were made, and noted is fired by each. Any goroutine may use these two.
	notes atomic.Int64
	noted pulse.Pulse
}

// begin voids what the paused session holds, and gives the person its controls. From is the id of whoever they mean to take them from.
func (t *takeOver) begin(ctx context.Context, person identity.Actor, from string) error {
	other := t.person != nil && t.person.ID != person.ID
	if other && t.person.ID != from {
		return fault.New(fault.Conflict, "%s has the controls", t.person.Name).Next("Wait until they hand back, or say that you mean to take the controls from them.")
	}
	if err := t.writes.voidAll(ctx, fault.New("taken_over", "A person took over the session.")); err != nil {
		return err
	}
	if err := t.recorder.record(ctx, registry.Live, event.TakenOver{By: person}); err != nil {
		return err
	}
	if other {
		t.stopRecording(ctx)
		t.typing.passOn(ctx)
	}
	t.camera.takeScheduled(ctx)
	t.camera.awaitDrawing() // or what the person does could get into it
	t.operation.activate(nil)
	t.dialogs.forgetAlert()
	t.person, t.lastNote = &person, ""
	t.gate.TakenOver(true)
	t.notes.Add(1)
	t.noted.Fire()
	return nil
}

// checkControl returns nil if the person has the controls.
func (t *takeOver) checkControl(ctx context.Context, person identity.Actor) error {
	switch t.endIfResumed(ctx); {
	case t.person == nil:
		return fault.New(fault.Conflict, "you do not have the controls").Next("Take over first.")
	case t.person.ID != person.ID:
		return fault.New(fault.Conflict, "%s has the controls", t.person.Name).Next("Wait until they hand back.")
	}
	return nil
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
		t.stopFollowing()
		t.gate.TakenOver(false)
		t.writes.dropLate()
		if t.writes.dropUncommitted(ctx) != nil || t.recorder.record(ctx, registry.Live, event.HandedBack{By: *t.person}) != nil {
			return // a write of theirs is on its way
		}
		t.stopRecording(ctx)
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
