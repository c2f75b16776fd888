package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// leadsOn reports whether the input after this one should wait for the page that it may bring.
func leadsOn(a api.Action) bool {
	return slices.Contains([]string{"click", "scroll", "navigate", "back", "dialog"}, a.Kind) || a.Kind == "press" && strings.EqualFold(a.Key, "Enter")
}

// give passes on one input of the person's. What they type is never logged, and no screenshot is kept.
// It does not wait for a page to react, or they could not watch it do so. Settled, if not nil, gives the outcome once it has.
func (t *takeOver) give(ctx context.Context, a surface.Action) (settled <-chan error, err error) {
	if len(a.Typed()) > maxTyped {
		return nil, fault.New(fault.InvalidInput, "that is more than %d bytes", maxTyped).Next("Type less at a time.")
	}
	if a.Kind == surface.ShareTyping {
		if err = t.recorder.record(ctx, registry.Live, event.PersonActed{By: *t.person, Kind: a.Kind}); err == nil {
			t.typing.share()
		}
		return nil, err
	}
	if a.Kind == surface.StartRecording || a.Kind == surface.StopRecording {
		return nil, t.setRecording(ctx, a.Kind)
	}
	live, isLive := t.surface.(surface.Live)
	if !isLive {
		if a.Action = asWhole(a.Action); a.Kind == "" {
			return nil, nil
		}
	}
	in, err := t.prepare(ctx, a)
	if err != nil {
		return nil, err
	}
	in.unsettled = isLive
	if a.Kind == surface.MouseMove {
		_, err = t.pipeline.give(ctx, byPerson, in)
		return nil, err
	}
	done := func() {}
	if isLive {
		done = t.gate.KeepActing(a.Kind == surface.MouseUp)
	}
	_, err = t.pipeline.give(ctx, byPerson, in)
	t.camera.latest, t.operation.screen = "", policy.Sight{Path: t.path()}
	if !isLive {
		return nil, cmp.Or(t.writes.collect(ctx, &api.Result{}), err)
	}
	return t.follow(live, leadsOn(a.Action), done), err
}

// asWhole turns the mouse's steps into the clicks and scrolls that every surface takes. A step that is neither has no kind.
func asWhole(a api.Action) api.Action {
	switch a.Kind {
	case surface.MouseUp:
		a.Kind, a.Count = "click", 0
	case surface.Wheel:
		a.Kind = "scroll"
	case surface.MouseMove, surface.MouseDown:
		a.Kind = ""
	}
	return a
}

func (t *takeOver) prepare(ctx context.Context, a surface.Action) (input, error) {
	a.Live = true
	if surface.Glides(a.Kind) { // it drops no held write, and the last control stays the cause of what follows
		if r := t.pipeline.teller.recording; r != nil && a.Kind == surface.MouseUp {
			r.release(a)
		}
		run := func(ctx context.Context) error { return t.surface.Give(ctx, a) }
		return input{action: a, plan: surface.Plan{Run: run}, record: event.PersonActed{By: *t.person, Kind: a.Kind, X: a.X, Y: a.Y}}, nil
	}
	t.lastNote = ""
	t.dialogs.forgetAlert()
	if a.Kind != surface.MouseDown || a.Count < 2 { // the first half of a double click may have made the write
		if err := t.writes.dropUncommitted(ctx); err != nil {
			return input{}, err
		}
	}
	if t.gate.HasCaught() { // while its story is still the last input's
		t.note(t.writes.collect(ctx, &api.Result{}))
	}
	return t.plan(ctx, a)
}

// plan finds what a person's input will land on, only to name it and to keep secrets: they may do what an agent could not.
func (t *takeOver) plan(ctx context.Context, given surface.Action) (input, error) {
	a, probe := given, keyboardProbe
	if a.Kind == surface.MouseDown { // it is judged and recorded as the click that it begins
		a.Kind = "click"
	}
	if a.Kind == "navigate" {
		var err error
		if a.URL, err = t.resolve(ctx, t.page(), a.URL); err != nil {
			return input{}, err
		}
	}
	ownsPlan := a.Kind == "dialog" || a.Kind == "navigate"
	if a.Kind == "dialog" && a.Accept == nil {
		a.Accept = new(false)
	}
	if ownsPlan {
		probe = a
	}
	var pointed surface.Plan
	if a.Kind == "click" {
		pointed, _ = t.surface.Plan(ctx, a)
	}
	focus, err := t.surface.Plan(ctx, probe)
	if err != nil && (ownsPlan || a.Kind == "type" || a.Kind == "press") { // keys must not go where it is not known what takes them
		return input{}, err
	}
	if a.Kind != "click" {
		pointed = focus
	}
	if err := t.typing.learn(a, focus); err != nil {
		return input{}, err
	}
	if r := t.pipeline.teller.recording; r != nil {
		r.closeEdit(ctx, focus)
	}
	t.noteKept(pointed.Surroundings)
	t.noteKept(focus.Surroundings)
	plan := surface.Plan{Element: pointed.Element, Ref: pointed.Ref, Dialog: pointed.Dialog, Controls: focus.Controls, Surroundings: pointed.Surroundings, Run: focus.Run}
	plan.Anchor, plan.Field, plan.Unlisted = pointed.Anchor, pointed.Field, pointed.Unlisted
	if pointed.Controls != nil {
		plan.Controls = pointed.Controls
	}
	if !ownsPlan {
		plan.Run = func(ctx context.Context) error { return t.surface.Give(ctx, given) }
	}
	named := pointed.Element
	named.Name = t.broker.Scrubber().String(named.Name) // a page may offer to go on as whatever was typed
	return input{action: a, plan: plan, record: event.PersonActed{By: *t.person, Kind: a.Kind, X: a.X, Y: a.Y, Element: named}}, nil
}

// follow waits, outside the turn, for the requests that an input set going, and then calls done and collects its writes.
// The next input's takes over from it. If the caller awaits the outcome, the page has come to rest by then; if not, a failure becomes a note.
func (t *takeOver) follow(live surface.Live, awaited bool, done func()) <-chan error {
	t.stopFollowing()
	ctx, cancel := context.WithCancel(t.life.ctx)
	t.stopFollowing = cancel
	outcome := make(chan error, 1)
	go func() {
		defer close(outcome)
		defer t.stopOnPanic()
		_ = live.AwaitRequests(ctx) // a surface that has ended ends its session
		defer done()
		if !t.life.takeTurn(ctx) {
			return
		}
		defer t.life.endTurn()
		if ctx.Err() != nil {
			return
		}
		var err error
		if awaited {
			err = t.surface.Settle(t.life.ctx, surface.Rendering)
		}
		if t.operation.screen = (policy.Sight{Path: t.path()}); !t.gate.HasCaught() {
			t.pipeline.teller.noteAddress()
		}
		if err = cmp.Or(t.pipeline.refusalAtGate(), t.writes.collect(t.life.ctx, &api.Result{}), err); !awaited {
			t.note(err)
		} else if err != nil {
			outcome <- t.redacted(err)
		}
	}()
	if !awaited {
		return nil
	}
	return outcome
}

// note shows the person a failure that came after their input had been answered.
func (t *takeOver) note(err error) {
	if f := t.redacted(err); f != nil {
		t.lastNote = f.Message
		t.notes.Add(1)
		t.noted.Fire()
	}
}
