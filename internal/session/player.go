package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/replay"
	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// PlayQueue sends a line's approved writes in order, as many to a session as share an agent. It is an effect.Player.
func (h *Host) PlayQueue(ctx context.Context, line *effect.Line) error {
	for h.live.draining.Err() == nil {
		first, err := line.Next(ctx, "")
		if first == nil {
			return err
		}
		s, err := h.openPlayer(ctx, first.Scope, "Send approved writes from the queue", first.Replay)
		switch {
		case ctx.Err() != nil || h.live.draining.Err() != nil || fault.Is(err, fault.LimitReached):
			return err
		case err != nil: // all at once, or a wrong password would be tried for each
			err = line.ReturnAll(ctx, first, notSent(err))
		default:
			err = (&player{host: h, session: s, line: line, account: first.Replay.Match.Account}).run(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openPlayer returns a signed-in session in the name of a write's agent. No one has its turn.
func (h *Host) openPlayer(ctx context.Context, asker authority.Scope, task string, r *effect.Replay) (*session, error) {
	agent, err := h.core.Authority.Current(ctx, asker.Actor)
	if err != nil {
		return nil, err
	}
	scope, target, err := h.authorise(ctx, agent, api.OpenArgs{Target: asker.Target, Task: task, Resource: asker.Resource, User: asker.Who().User})
	if err != nil {
		return nil, err
	}
	scope.Player = true
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, s.life.shutDown)
	err = h.finishTurn(s, &api.Result{}, func(ctx context.Context, s *session) error {
		if r.Check != nil {
			return nil
		}
		return s.login.begin(ctx, r.Match.Account)
	})
	if err != nil {
		s.life.stop("error", "the login failed: "+err.Error())
		return nil, err
	}
	return s, nil
}

// notSent words a failure of a replay for the write's approver. Whatever it was, they may try again.
func notSent(cause error) error {
	f := *fault.From(cause)
	if f.Code == fault.SwitchedOff || errors.Is(cause, errNoOneCame) {
		return cause
	}
	if f.Message = "Nothing was sent, because " + f.Message + "."; effect.IsFinal(cause) || f.Code == fault.NotFound || f.Code == fault.NotActionable {
		f.Code, f.Drift, f.Hint = "not_replayed", nil, "Look at the record in the app. Approve it to try again, or send it back for the agent to make again."
	}
	return &f
}

// A player is one session's work on a line.
type player struct {
	host    *Host
	session *session
	line    *effect.Line
	// caught are the other writes of the action that was last replayed, which was that of last.
	caught []effect.Caught
	last   *effect.Effect
	// account is the sign-in that its writes were made under.
	account        string
	askedForSignIn bool
}

// run ends the session once the line has no more for it. An error leaves a write in the line.
func (p *player) run(ctx context.Context) error {
	s := p.session
	defer func() {
		s.life.stop("done", "it has sent what was approved")
		<-s.life.stopped
	}()
	for !s.life.stopping() && p.host.live.draining.Err() == nil {
		next, err := p.line.Next(ctx, s.scope.Session)
		if next == nil || !next.Scope.IsFor(s.scope) || next.Replay.Match.Account != p.account {
			return err
		}
		e, err := p.line.Take(ctx, next, s.scope)
		if e == nil {
			if err != nil {
				return err
			}
			continue
		}
		paused, err := p.host.replayIn(ctx, s, func(turn context.Context) error { return p.play(ctx, turn, e) })
		if paused { // it is taken afresh afterwards
			if err = p.line.Wait(ctx, e, p.waitingFault(ctx)); err == nil {
				err = p.host.awaitResume(ctx, s)
			}
		}
		switch {
		case errors.Is(err, errNoOneCame), fault.Is(err, fault.LoginFailed):
			return p.line.ReturnAll(ctx, e, notSent(err))
		case err == nil:
		case s.life.stopping() || ctx.Err() != nil:
			return nil // the next session tries again
		default:
			if err := p.line.Return(ctx, e, notSent(err)); err != nil {
				return err
			}
		}
	}
	return nil
}

// needsSignIn is the reason of an approved write whose replay waits for a person to sign in.
const needsSignIn fault.Code = "needs_sign_in"

func (p *player) waitingFault(ctx context.Context) *fault.Error {
	s := p.session
	if status, err := p.host.core.Registry.Status(ctx, s.tenant(), s.scope.Session); err == nil && status.Paused != nil && status.Paused.Reason == api.PausedForSignIn {
		return fault.New(needsSignIn, "It is approved, and needs you to sign in.").Next("Take over the session that is sending it, sign in, and hand back.")
	}
	return fault.New(fault.NeedsPerson, "It is approved, but the session that is sending it is paused.").Next("Resume that session.")
}

// play makes one write again, and has it sent if it is the same. Turn ends with the session; the send and its record outlast that.
func (p *player) play(ctx, turn context.Context, e *effect.Effect) error {
	s := p.session
	s.progress.clock.count(0, true)
	if err := s.recorder.record(turn, registry.Running, registry.Replayed{From: e.SessionID, Effect: e.ID}); err != nil {
		return err
	}
	if e.Replay.Check != nil {
		return p.line.Apply(ctx, e)
	}
	if e.IsCall() {
		return p.playCall(ctx, turn, e)
	}
	if p.last != nil && p.last.SameAct(e) {
		if err := s.surface.Settle(turn, surface.Requests); err != nil {
			return err
		}
		p.caught = append(p.caught, s.writes.describe(turn, s.gate.Take())...)
	} else {
		p.dropCaught()
	}
	found, same := p.closest(e)
	if !same {
		var err error
		if found, err = p.replay(turn, e); err != nil {
			return err
		}
	}
	p.last, p.caught = e, slices.DeleteFunc(p.caught, func(c effect.Caught) bool { return c.Proposal == found.Proposal })
	return p.line.Send(ctx, e, *found)
}

// playCall makes a call's write from its operation's steps. Drift ends it, as it does a prepared operation.
func (p *player) playCall(ctx, turn context.Context, e *effect.Effect) error {
	p.dropCaught()
	op, params, err := p.line.Operation(ctx, e)
	if err != nil {
		return p.line.Return(ctx, e, err)
	}
	caught, err := p.session.catchOperation(turn, op, params)
	switch {
	case effect.IsFinal(err):
		return p.line.Return(ctx, e, p.session.redacted(err))
	case err != nil:
		return err
	}
	return p.line.Send(ctx, e, *caught)
}

// replay tries each way to a write until one makes the same write. Failing that it returns the one that differs least.
func (p *player) replay(ctx context.Context, e *effect.Effect) (closest *effect.Caught, failure error) {
	s := p.session
	var way route
	if err := json.Unmarshal(e.Replay.Steps, &way); err != nil {
		return nil, err
	}
	if p.account != "" && s.gate.Account() == "" && !p.askedForSignIn {
		p.askedForSignIn = true // not every app turns a stranger away
		if err := s.replayer.open(ctx, cmp.Or(s.target.Opening(s.scope.Resource), "/"), true); err != nil {
			return nil, err
		}
		return nil, errSignedOut
	}
	if e.Operation != "" {
		op, _, err := p.line.Operation(ctx, e)
		if err != nil {
			return nil, err
		}
		s.operation.use(op)
		s.operation.activate(e)
		defer s.operation.activate(nil)
	}
	for _, steps := range way.ways() {
		found, same, err := p.try(ctx, e, steps, way.Pages)
		switch {
		case same:
			return found, nil
		case found != nil && effect.Compare(e, *found).Suspects != nil:
			if again, _, _ := p.try(ctx, e, steps, way.Pages); again != nil {
				again.Earlier = found.Proposal
				return again, nil
			}
			return found, nil
		case fault.Is(err, fault.NeedsPerson) || ctx.Err() != nil:
			return nil, err
		case found != nil && (closest == nil || differences(e, *found) < differences(e, *closest)):
			closest = found
		case failure == nil:
			failure = err
		}
	}
	if closest != nil {
		return closest, nil
	}
	if failure == nil {
		failure = fault.New(fault.Drift, "its steps were done again and made no write, so the page may have refused a value, or have it already")
	}
	return nil, failure
}

// try does the steps once, and returns what closest does of their writes.
func (p *player) try(ctx context.Context, e *effect.Effect, steps []step, pages []string) (found *effect.Caught, same bool, err error) {
	s := p.session
	p.dropCaught()
	s.writes.teller.forget(pages)
	proposals, err := s.replayer.catch(ctx, steps, expecting(e))
	p.caught = s.writes.describe(ctx, proposals)
	found, same = p.closest(e)
	return found, same, err
}

// expecting returns the test for a request that may be an effect's write.
func expecting(e *effect.Effect) func(change.Change) bool {
	return func(c change.Change) bool {
		if replay.RouteOf(c) != e.Replay.Match.Route {
			return false
		}
		// Reads may be posted to the same address.
		return c.Method == "GET" || e.Replay.Match.Covers(c) ||
			slices.EqualFunc(shape.Of(c).Shapes(), e.Write.Shapes, func(a, b shape.Shape) bool { return a.String() == b.String() })
	}
}

// closest returns the caught write that is most like an effect's, if any, and whether it is the same.
func (p *player) closest(e *effect.Effect) (found *effect.Caught, same bool) {
	least := 0
	for _, caught := range p.caught {
		if c := caught.Change(); c.Likely == api.LikelyRead && !expecting(e)(c) {
			continue
		}
		if n := differences(e, caught); found == nil || n < least {
			found, least = &caught, n
		}
	}
	return found, found != nil && least == 0
}

func differences(e *effect.Effect, caught effect.Caught) int {
	return len(effect.Compare(e, caught).Differences)
}

func (p *player) dropCaught() {
	for _, caught := range p.caught {
		p.session.writes.drop(caught.Proposal)
	}
	p.caught, p.last = nil, nil
}
