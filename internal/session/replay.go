package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// The replayer does recorded steps again, for the queue and for a return to an earlier point. The policy judges them as the agent's.
type replayer struct {
	*env
	pipeline *pipeline
	writes   *writes
	dialogs  *dialogs
	camera   *camera
	viewer   *viewer
}

// suggestionTime is how many seconds a page may take to offer something for what was typed.
const suggestionTime = 1.5

// errSignedOut reports that a replay has met a sign-in page.
var errSignedOut = fault.New(fault.NeedsPerson, "the app asks for a sign-in").Next("Take over the session, sign in, and hand back.")

// open loads a fresh page, or starts an app, whatever the page that is shown has entered or asks.
// Only an address that the policy named is chosen. Any other is judged as if the agent had typed it, so one that writes is dropped.
func (rp *replayer) open(ctx context.Context, address string, chosen bool) error {
	if rp.target.Surface != policy.Browser {
		return rp.pipeline.goTo(ctx, address)
	}
	rp.gate.EndAct() // or the page's own requests would be judged by the last control that was pressed
	expected := rp.dialogs.confirmation()
	rp.dialogs.expect(confirmation{playing: true})
	defer rp.dialogs.expect(expected)
	defer rp.writes.dropLate()
	err := rp.pipeline.leavePage(ctx)
	if start, _ := wire.Resolve(rp.target.Base(), rp.target.Opening(rp.scope.Resource)); err == nil && (chosen || address == start) {
		err = rp.pipeline.goTo(ctx, address)
	} else if err == nil {
		err = rp.do(ctx, step{Action: api.Action{Kind: "navigate", URL: address}})
	}
	if shown, _ := rp.surface.Location(); err == nil && addressOf(shown) != address && rp.atSignIn(ctx) {
		return errSignedOut
	}
	return err
}

// pass does steps whose writes are all dropped.
func (rp *replayer) pass(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if s.Wrote {
			continue
		}
		err := rp.do(ctx, s)
		if rp.writes.dropLate(); err != nil {
			return err
		}
	}
	return nil
}

// catch does the steps, and returns the writes of their last action. IsWrite tells a request that must be held.
func (rp *replayer) catch(ctx context.Context, steps []step, isWrite func(change.Change) bool) (caught []change.Proposal, err error) {
	last, first := lastAct(steps), steps[0]
	switch {
	case first.From != "":
		err = rp.open(ctx, first.From, false)
	case last > 0: // it is a navigation
		err = rp.open(ctx, first.Action.URL, first.Played)
		steps, last = steps[1:], last-1
	}
	if err == nil {
		err = rp.pass(ctx, steps[:last])
	}
	if err == nil { // for the trail, and since what is on the screen is no token
		err = rp.viewer.observe(ctx, surface.Query{}, false, &api.Result{})
	}
	if err != nil {
		return nil, err
	}
	defer rp.gate.Expect(isWrite)()
	late := step{Action: api.Action{Kind: "wait", Seconds: 3, ExpectWrite: true}}
	for _, s := range append(steps[last:len(steps):len(steps)], late) {
		err = rp.do(ctx, s)
		caught = append(caught, rp.gate.Take()...)
		if err != nil || slices.ContainsFunc(caught, func(p change.Proposal) bool { return isWrite(p.Change()) }) {
			break
		}
	}
	if caught == nil && err == nil && rp.atSignIn(ctx) {
		err = errSignedOut
	}
	return caught, err
}

// do does one step. A wait, a scroll or a hover that fails is no loss, unless the next step then fails too.
func (rp *replayer) do(ctx context.Context, s step) (err error) {
	a, by := surface.Action{Action: s.Action, Step: &s.On}, byReplay
	if s.Played {
		by = byOperation
	}
	if a.Kind == "upload" {
		if a.Files, err = readUploads(rp.target, a.Paths); err != nil {
			return err
		}
	}
	// A key names nothing to wait for, and may choose from suggestions that the agent had time to see.
	if a.Kind == "press" && slices.Contains(edits, rp.camera.lastKind) {
		if err := rp.do(ctx, step{Action: api.Action{Kind: "wait", Seconds: suggestionTime}}); err != nil {
			return err
		}
	}
	rp.camera.takeBefore(ctx, byOperation, a.Kind)
	_, err = rp.pipeline.perform(ctx, by, a)
	switch missed := fault.Is(err, fault.Drift) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.NotActionable); {
	case !missed:
		return err
	case a.Kind == "wait" || a.Kind == "scroll" || a.Kind == "hover":
		return nil
	case rp.atSignIn(ctx):
		return errSignedOut
	}
	failed := *fault.From(err)
	if len(failed.Drift) == 1 && failed.Drift[0].Kind == fault.OfElement {
		failed.Message = fmt.Sprintf("it should have one %s, and has %s", failed.Drift[0].Name, failed.Drift[0].Seen)
	}
	failed.Message = fmt.Sprintf("the %s on %s could not be done again: %s", a.Kind, fault.Clip(rp.shownPage(), 200), failed.Message)
	failed.Hint = "The app has changed since. Return to an earlier step, or have the agent start again."
	return &failed
}

const (
	// signInWait is how long a replay keeps its browser for a person to sign in.
	signInWait = 15 * time.Minute
	resumePoll = 250 * time.Millisecond
)

// replayIn runs play in a session's turn, and reports whether it has stopped for a person. At a sign-in page, it asks for one.
func (h *Host) replayIn(ctx context.Context, s *session, play func(context.Context) error) (paused bool, err error) {
	if !s.life.takeTurn(ctx) {
		return false, ErrElsewhere
	}
	err = h.workIn(s, &api.Result{}, func(ctx context.Context, s *session) error {
		switch err := play(ctx); {
		case !errors.Is(err, errSignedOut):
			return err
		case s.target.Login == nil && s.target.TakeOver.SignIn:
			return s.pause(ctx, api.PausedForSignIn, "sign in under the same name as the agent's session had; no sign-in that still works is kept under that name")
		}
		return fault.New(fault.LoginFailed, "the app asks for a sign-in, and the policy lets no person give one").Next("Check the target's login, or its take_over.")
	})
	return fault.Is(err, fault.NeedsPerson) && h.isPaused(ctx, s), err
}

// awaitResume returns once a session is no longer paused, or with errNoOneCame.
func (h *Host) awaitResume(ctx context.Context, s *session) error {
	for deadline := time.Now().Add(signInWait); h.isPaused(ctx, s); {
		if time.Now().After(deadline) {
			return errNoOneCame
		}
		if !pulse.Sleep(ctx, resumePoll) {
			return ctx.Err()
		}
	}
	return nil
}

var errNoOneCame = fault.New(fault.NeedsPerson, "Nothing was sent. It waited %d minutes for a person to sign in, or to resume its session.", int(signInWait.Minutes())).
	Next("Approve it again when you can.")

func (h *Host) isPaused(ctx context.Context, s *session) bool {
	row, err := h.core.Registry.Row(ctx, s.tenant(), s.scope.Session)
	return err == nil && row.Paused()
}
