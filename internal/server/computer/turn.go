package computer

import (
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
)

// A turn is all the calls that a model made on one screenshot. They run as one
// batch on that observation, so no point is ever checked against a picture that the model has not seen.
type turn struct {
	tools  toolset.Caller
	in     api.InSession
	seen   Seen
	calls  []*call
	result *api.Result
	ran    int // actions
}

func (t *turn) play(ctx context.Context) error {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.safetyCheck != "" }); i >= 0 {
		return t.askPerson(ctx, t.calls[i].safetyCheck)
	}
	if t.seen.Held != nil {
		t.resume(ctx)
	} else {
		t.act(ctx)
	}
	if !t.waits() {
		known := t.result.Effect
		t.look(ctx)
		if t.result.Effect != known { // the page made it later, or in answer to the last
			t.tools.Submit(ctx, t.result)
		}
	}
	if r := t.result; r.Session == "" && r.Ended == nil && r.Error != nil {
		return r.Error
	}
	if !t.waits() {
		t.answer()
	}
	return nil
}

// askPerson pauses the session. Nothing of the turn runs, and no acknowledgement is ever written.
func (t *turn) askPerson(ctx context.Context, check string) error {
	question := "The model's vendor stopped its next step for a safety check, and it was not run: " + fault.Clip(check, 400)
	r := t.tools.With(ctx, api.ToolStage, object{"session": t.in.Session, "actions": []object{{"kind": "ask_person", "text": question}}})
	if r.Error != nil && (r.Paused == nil || r.Paused.Reason == api.PausedForSignIn) {
		return r.Error
	}
	return fault.New(fault.NeedsPerson, "%s", question).
		Next("Interlock never acknowledges one. The session is paused: a person can take it over, resume it or stop it in the console.")
}

func (t *turn) act(ctx context.Context) {
	var batch []object
	var refusal *fault.Error
	for _, c := range t.calls {
		if refusal = c.refusal; refusal != nil {
			break
		}
		batch = append(batch, c.actions...)
	}
	if len(batch) > 0 {
		*t.result = *t.tools.With(ctx, api.ToolStage, object{"session": t.in.Session, "observation": t.seen.Observation, "actions": batch})
		t.ran, t.seen.Dialog = t.result.Ran, false
		t.tools.Submit(ctx, t.result)
	}
	if t.result.Error == nil && t.ran == len(batch) {
		t.result.Error = refusal
	}
}

func (t *turn) resume(ctx context.Context) {
	held := t.seen.Held
	*t.result = *t.tools.With(ctx, api.ToolReadback, api.ReadbackArgs{Effect: held.Effect})
	if t.ran, t.result.Notices = held.Ran, append(held.Notices, t.result.Notices...); t.result.Error == nil {
		t.result.Error = held.Error
	}
	t.seen.Dialog = t.seen.Dialog && t.ran == 0
}

// waits reports whether the turn's write is still on its way, and if so notes where the turn has got to.
func (t *turn) waits() bool {
	e := t.result.Effect
	t.seen.Held = nil
	if e != nil && (e.State == api.Staged && e.Approval == api.ApprovalPending ||
		e.State == api.Staged && e.Approval == api.Approved && t.result.Error == nil ||
		e.State == api.Committing || e.State == api.Unknown && e.Readback == api.ReadbackPending) {
		t.seen.Held = &HeldTurn{Effect: e.ID, Ran: t.ran, Error: t.result.Error, Notices: t.result.Notices}
	}
	return t.seen.Held != nil
}

var words = &toolset.Set{Words: strings.NewReplacer(
	"the dialog action with accept", "the Enter key", "the dialog action", "the Enter or Escape key", "Commit this effect. Once it is approved", "If it was approved",
	"Observe with screenshot, then act on that observation.", "Take a screenshot first.", "Use the copy and paste actions.", "Use ctrl+c and ctrl+v.",
)}

// answer says how each call fared, and gives one of them all that there is to tell.
func (t *turn) answer() {
	r := *t.result
	if r.Screenshot != nil {
		r.View = ""
	}
	var teller *call
	left, halted := t.ran, false
	for _, c := range t.calls {
		switch acts := len(c.actions) > 0 || c.refusal != nil; {
		case halted || acts && r.Error == nil && left <= 0:
			c.outcome, halted = skipped, true
		case acts && r.Error != nil && (c.refusal != nil || left < len(c.actions)):
			c.outcome, teller, halted = failed, c, true
		case acts || teller == nil:
			teller = c
		}
		left -= len(c.actions)
	}
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.outcome != done && len(c.actions) > 0 }); i >= 0 {
		t.seen.Pointer = t.calls[i].pointerBefore
	}
	if teller == nil || r.Error == nil && r.Effect == nil && r.Paused == nil && r.Ended == nil && len(r.Notices)+len(r.Downloads)+len(r.View) == 0 {
		return
	}
	if r.Session = ""; r.Error != nil {
		teller.outcome = failed
	}
	teller.text = strings.TrimSpace(words.Text(&r) + "\n" + teller.text)
}
