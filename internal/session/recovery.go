package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"interlock/internal/change/wire"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// recovery puts a page right after one of the agent's actions has failed. It never repeats the action.
type recovery struct {
	*env
	pipeline *pipeline
	camera   *camera
	writes   *writes
}

// A remedy is what to do about a failure, in words and in fact.
type remedy struct {
	what string
	run  func(context.Context) error
}

// notFailures stop a batch without anything having gone wrong on the page.
var notFailures = []fault.Code{fault.SessionEnded, fault.SwitchedOff, fault.NeedsPerson, fault.EffectPending, fault.LimitReached, fault.Unavailable}

// after keeps the evidence of a failed action, then tries one remedy. If that fails, the session waits for a person.
func (rc *recovery) after(ctx context.Context, failed attempt, cause error, recent []event.Recent) {
	failure := rc.redacted(cause)
	if ctx.Err() != nil || slices.Contains(notFailures, failure.Code) {
		return
	}
	if !rc.camera.current {
		rc.camera.take(ctx)
	}
	rc.recorder.note(event.ActionFailed{
		Screenshot: rc.camera.latest, LastActions: slices.Clone(recent), URL: rc.shownPage(), Expected: rc.broker.Redact(failed.expectation()), Actual: failure,
	})
	if rc.writes.proposed > 0 { // the page waits for its write
		return
	}
	r := rc.choose(ctx, failed)
	if r == nil {
		return
	}
	rc.gate.EndAct() // so that whatever the page writes in answer is dropped
	if err := r.run(ctx); err == nil {
		rc.tell("recovered", "after the error, Interlock chose to "+r.what+", and did; the action was not tried again")
	} else if !slices.Contains(notFailures, fault.From(err).Code) {
		rc.notices.add(fault.From(rc.pause(ctx, "error", fmt.Sprintf("after an error, Interlock could not %s: %v", r.what, err))).Notice())
	}
}

// choose returns nil where the page is as good as it was.
func (rc *recovery) choose(ctx context.Context, failed attempt) *remedy {
	cancel, dialogIsOpen := rc.pipeline.planAnswer(ctx, false)
	if !dialogIsOpen && failed.broke && failed.plan.Undo != nil { // a page cannot be read behind a dialog
		if undo, err := failed.plan.Undo(ctx); undo != nil || err != nil {
			if err != nil {
				undo = func(context.Context) error { return err }
			}
			on := failed.plan.Element
			return rc.giving(fmt.Sprintf("put back what %s %q held", on.Role, on.Name), input{plan: surface.Plan{Run: undo}})
		}
	}
	reachedEnd := failed.wrote || failed.action.ExpectWrite
	switch {
	case dialogIsOpen && failed.ran && failed.action.Kind != "wait":
		return rc.giving("close the dialog", cancel)
	case failed.lostPage, failed.played > 0 && !reachedEnd:
		return &remedy{goToStart, func(ctx context.Context) error { return rc.restart(ctx, failed.lostPage) }}
	}
	return nil
}

// giving returns the remedy that gives one input.
func (rc *recovery) giving(what string, in input) *remedy {
	in.record = event.Recovery{Remedy: what}
	return &remedy{what, func(ctx context.Context) error {
		_, err := rc.pipeline.give(ctx, byRecovery, in)
		return err
	}}
}

const goToStart = "go to the start page"

func (rc *recovery) restart(ctx context.Context, lostPage bool) error {
	if err := rc.recorder.record(ctx, registry.Running, event.Recovery{Remedy: goToStart}); err != nil {
		return err
	}
	start := cmp.Or(rc.target.Home(rc.scope.Resource), rc.page())
	if address, _ := wire.Resolve(rc.target.Base(), start); lostPage && address == rc.page() {
		return fault.New(fault.Unreachable, "that is the page that failed")
	}
	if err := rc.pipeline.goTo(ctx, start); err != nil {
		return err
	}
	if accept, open := rc.pipeline.planAnswer(ctx, true); open && accept.plan.Dialog.Kind == "beforeunload" {
		return rc.giving("leave the half-filled form", accept).run(ctx)
	}
	return nil
}
