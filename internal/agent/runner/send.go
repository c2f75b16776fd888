package runner

import (
	"cmp"
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/core/run"
	"interlock/internal/fault"
)

// send tries a write once. What went wrong with the row is in w.Failure; its error is for what stops the run.
func (l *lane) send(ctx context.Context, w *write) error {
	if earlier := l.reading[w.Query]; w.Query != "" && earlier != nil && earlier.effect != nil {
		if err := l.await(ctx, earlier, forever); err != nil {
			return err
		}
	}
	l.reading[w.Query] = w
	if err := cmp.Or(l.halted(ctx), l.check(ctx)); err != nil {
		return err
	}
	if err := l.sessions.makeRoom(ctx, l.Chain[slices.Index(l.Chain, w.op):]); fault.Is(err, fault.LimitReached) && !l.part.IsOnlyChance() {
		return run.ErrHandOver // there is no room for a session now, or not here
	} else if err != nil {
		return err
	}
	held, err := l.sessions.play(ctx, w.op, w.Row.Row)
	if held != "" {
		if stopped := l.check(ctx); stopped != nil { // filling in a form takes a while
			return stopped
		}
		err = l.commit(ctx, w, held)
	}
	switch {
	case w.sentNow:
		return nil
	case err == nil:
		return cmp.Or(ctx.Err(), l.refresh(ctx, w))
	case ctx.Err() != nil || l.host.Stopping(): // the row is not at fault
		return cmp.Or(ctx.Err(), run.ErrHandOver)
	}
	var halted error
	if !fault.Is(err, fault.PreconditionFailed) && !fault.Is(err, fault.AlreadySo) {
		halted = l.halted(ctx)
		l.sessions.end(ctx) // which withdraws the effect, and leaves no half-filled form for the next row
	}
	return cmp.Or(l.core.Runs.Fail(ctx, l.part.Run, w.Row, err), l.refresh(ctx, w), halted)
}

// commit returns why the write was not sent.
func (l *lane) commit(ctx context.Context, w *write, held string) error {
	e, err := l.core.Proposals.CommitUntil(ctx, l.part.Run.Scope.Actor, held, forever, func(e *effect.Effect) bool { return !e.Awaiting() })
	switch {
	case e == nil:
	case e.Sent != api.SentNo:
		w.effect, w.sentNow = e, true
		return nil
	case e.Reason == string(fault.PreconditionFailed), e.Reason == AlreadySo:
		return fault.New(fault.Code(e.Reason), "%s", e.Explanation)
	}
	return err
}

// halted returns a fault if the run's session was stopped, or waits for a person. A new session must not shed that.
func (l *lane) halted(ctx context.Context) error {
	if l.sessions.Session == "" {
		return nil
	}
	status, err := l.core.Registry.Status(ctx, l.Target.Tenant, l.sessions.Session)
	const next = "The other rows were not tried. Run it again to go on."
	switch {
	case err != nil:
		return err
	case status.Paused != nil && (status.Paused.Reason == "person" || status.Paused.Reason == "captcha"):
		return fault.New(fault.NeedsPerson, "the run's session was paused: %s", status.Paused.Detail).Next(next)
	case status.Ended == nil || !slices.Contains([]string{"told_to_stop", "rejected", "violation"}, status.Ended.Reason):
		return nil
	case status.Ended.Switch != "":
		return l.core.Registry.Check(ctx, l.Target.Tenant, l.sessions.Session, registry.Live)
	}
	return fault.New(fault.SessionEnded, "the run's session was ended: %s", status.Ended.Detail).Next(next)
}
