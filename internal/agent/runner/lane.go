package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/session"
)

const (
	// maxFailures in a row mean that the target is broken, not the rows.
	maxFailures = 3
	// readbackWait is how long a row's readback is waited for before the next row starts.
	readbackWait = time.Second
	// leaseWait outlasts the lease of a session that was killed.
	leaseWait = 30 * time.Second
	forever   = 30 * 24 * time.Hour
)

var errTooManyFailures = fault.New(fault.Unavailable, "%d rows in a row failed, so the rest were not tried", maxFailures).Next("Mend the cause, then run it again.")

// A lane sends some of a run's rows, in order.
type lane struct {
	*Operation
	host     *session.Host
	part     *run.Part
	cases    [][]*write        // nil once verified, so that memory does not grow
	reading  map[string]*write // by readback query, the latest that may hold it
	sessions sessions
}

// play sends what was never sent, and waits for every readback. Its error says why it stopped early.
func (l *lane) play(ctx context.Context, number int) error {
	if err := l.load(ctx, number); err != nil {
		return err
	}
	// Rows that a killed run left half done come last, so that no one waits for its lease.
	err := l.pass(ctx, false)
	if err == nil {
		err = l.pass(ctx, true)
	}
	l.sessions.end(ctx)
	for _, w := range slices.Concat(l.cases...) {
		if err == nil && w.effect != nil {
			err = l.await(ctx, w, forever)
		}
	}
	return err
}

func (l *lane) load(ctx context.Context, number int) error {
	rows, err := l.core.Runs.Rows(ctx, l.part.Run, number)
	if err != nil {
		return err
	}
	leftOut, err := leftOutOf(ctx, l.core, l.part.Run)
	if err != nil {
		return err
	}
	for chain := range slices.Chunk(rows, len(l.Chain)) {
		var writes []*write
		for i, row := range chain {
			if leftOut[[2]string{l.Chain[i].Name(), row.ID}] {
				break
			}
			w := &write{Row: row, op: l.Chain[i]}
			if row.Holder.State == api.Verified && (row.Holder.InRun || row.Holder.ID == row.Earlier) {
				continue
			}
			if row.Holder.ID != "" {
				if err := l.refresh(ctx, w); err != nil {
					return err
				}
			}
			if writes = append(writes, w); w.effect != nil && !w.effect.Settled() {
				l.reading[w.Query] = w
			}
		}
		l.cases = append(l.cases, writes)
	}
	return nil
}

// refresh finds the holder of a write's id. One with other parameters, which another run has sent meanwhile, fails the row.
func (l *lane) refresh(ctx context.Context, w *write) error {
	e, err := l.core.Proposals.Find(ctx, l.part.Run.Scope, w.op.Name(), w.Row.Row)
	if fault.Is(err, fault.Conflict) {
		w.effect = nil
		return l.core.Runs.Fail(ctx, l.part.Run, w.Row, err)
	} else if err == nil {
		w.effect = e
	}
	return err
}

// pass goes through the rows once. Unless told to wait, it skips those that another session still holds.
func (l *lane) pass(ctx context.Context, wait bool) error {
	failures := 0
	for i, writes := range l.cases {
		tried, err := l.advance(ctx, writes, wait)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(writes, func(w *write) bool { return !w.done() }) {
			l.cases[i] = nil
		}
		switch {
		case tried == nil, tried.failedWith(fault.PreconditionFailed):
		case tried.failedWith(fault.Drift) && !tried.lacksRecord(), tried.failedWith(fault.SwitchedOff):
			return fault.From(tried.Failure).Next("That row was not sent, and those after it were not tried. Correct it or leave it out; if the app has changed, mend the operation.")
		case tried.done(), tried.Failure == nil && !wentWrong(tried.effect):
			failures = 0
		default:
			if failures++; failures == maxFailures {
				return errTooManyFailures
			}
		}
	}
	return nil
}

// lacksRecord reports whether a taught operation did not find the row's record, which says nothing of the other rows.
func (w *write) lacksRecord() bool {
	drift := fault.From(w.Failure).Drift
	return w.op.Reread != nil && len(drift) == 1 && drift[0].Kind == fault.OfRecord
}

func wentWrong(e *effect.Effect) bool {
	return e != nil && (e.State == api.Escalated || e.State == api.Unknown && e.Settled() && (e.Reason == "refused" || e.Reason == "app_failed"))
}

func (w *write) failedWith(code fault.Code) bool { return w.Failure != nil && w.Failure.Code == code }

// done reports whether the app is known to have the write's values.
func (w *write) done() bool {
	return w.failedWith(fault.AlreadySo) || w.effect != nil && (w.effect.State == api.Verified || w.effect.Reason == AlreadySo)
}

// advance takes one case as far as it will go, and returns the last write that it tried.
func (l *lane) advance(ctx context.Context, writes []*write, wait bool) (tried *write, err error) {
	for i, w := range writes {
		if w.effect != nil && w.effect.Unsent() && wait {
			if _, err = l.core.Effects.Await(ctx, w.effect, leaseWait, func(e *effect.Effect) bool { return !e.Unsent() }); err == nil {
				err = l.refresh(ctx, w)
			}
		}
		if err == nil && w.effect == nil && w.Failure == nil {
			tried, err = w, l.send(ctx, w)
		}
		switch {
		case err != nil || w.effect == nil:
		case i < len(writes)-1 && (w.sentNow || wait): // the next write rests on this one
			err = l.await(ctx, w, forever)
		case tried == w && w.op.Readback == nil: // it is reread with this session's sign-in
			err = l.await(ctx, w, forever)
		case tried == w:
			err = l.await(ctx, w, readbackWait)
		}
		if err != nil || !w.done() {
			return tried, err
		}
	}
	return tried, nil
}

func (l *lane) await(ctx context.Context, w *write, timeout time.Duration) error {
	if w.effect.Sent == api.SentNo {
		return nil
	}
	e, err := l.core.Effects.Await(ctx, w.effect, timeout, (*effect.Effect).Settled)
	if err == nil {
		if w.effect = e; e.Settled() && l.reading[w.Query] == w {
			delete(l.reading, w.Query)
		}
	}
	return cmp.Or(err, ctx.Err())
}
