package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/core/approval"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
)

const (
	// maxFailures in a row mean that the target is broken, not the rows.
	maxFailures = 3
	// readbackWait is how long a row's readback is waited for before the next row starts.
	readbackWait = time.Second
	// leaseWait outlasts the lease of a run that was killed.
	leaseWait = 30 * time.Second
	forever   = 30 * 24 * time.Hour
)

// Do sends what was never sent, and waits for every readback. Its error says why it stopped early.
func (r *Run) Do(ctx context.Context) error {
	call := func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return r.Host.Call(ctx, r.scope.Actor, tool, args)
	}
	r.sessions = sessions{Driver: driver.New(call), args: api.OpenArgs{Target: r.Target.Name(), Task: r.Task, Blank: true}}
	if err := r.getApproval(ctx); err != nil {
		return err
	}
	// Rows that a killed run left half done come last, so that no one waits for its lease.
	stopped := r.pass(ctx, false)
	if stopped == nil {
		stopped = r.pass(ctx, true)
	}
	r.sessions.end(ctx)
	for _, w := range slices.Concat(r.rows...) {
		if w.effect != nil && w.effect.Sent != api.SentNo {
			stopped = cmp.Or(stopped, r.await(ctx, w, forever))
		}
	}
	for _, table := range r.tables {
		stopped = cmp.Or(stopped, r.Core.Tables.Retire(ctx, r.Target.Tenant, table.ID))
	}
	return stopped
}

func (r *Run) getApproval(ctx context.Context) error {
	var asked []*approval.Approval
	for i, op := range r.chain {
		var rows []api.Row
		for _, writes := range r.rows {
			if w := writes[i]; !op.Unattended() && (w.effect == nil || w.effect.Unsent()) {
				rows = append(rows, w.row)
			}
		}
		left, tables, err := r.Core.Tables.Unapproved(ctx, r.scope, op, rows)
		if r.tables = append(r.tables, tables...); err != nil {
			return err
		}
		for part := range slices.Chunk(left, approval.MaxRows) {
			table, err := r.Core.Tables.Ask(ctx, r.scope, op, part)
			if err != nil {
				return err
			}
			asked = append(asked, table)
			r.Waiting(r.Core.Tables.View(table))
		}
	}
	for _, table := range asked {
		table, err := r.Core.Tables.Await(ctx, r.Target.Tenant, table, forever)
		if err != nil {
			return err
		}
		if table.State != api.Authorized {
			return fault.New(fault.NeedsPerson, "the rows were not approved. %s", table.Explanation).Next("Nothing was sent. See %s", r.Core.Tables.View(table).ApprovalURL)
		}
		r.tables = append(r.tables, table)
	}
	return nil
}

// pass goes through the rows once. Unless told to wait, it skips those that another session still holds.
func (r *Run) pass(ctx context.Context, wait bool) error {
	failures := 0
	for i, writes := range r.rows {
		tried, err := r.advance(ctx, writes, wait)
		if err != nil {
			return err
		}
		if !wait {
			r.Progress(i + 1)
		}
		switch {
		case tried == nil:
		case fault.Is(tried.failure, fault.Drift), fault.Is(tried.failure, fault.SwitchedOff):
			return tried.failure
		case fault.Is(tried.failure, fault.PreconditionFailed):
		case tried.failure == nil && (tried.effect == nil || tried.effect.State != api.Escalated):
			failures = 0
		default:
			if failures++; failures == maxFailures {
				return fault.New(fault.Unavailable, "%d rows in a row failed, so the rest were not tried", maxFailures).Next("Mend the cause, then run the same command again.")
			}
		}
	}
	return nil
}

// advance takes one case as far as it will go, and returns the last write that it tried.
func (r *Run) advance(ctx context.Context, writes []*write, wait bool) (tried *write, err error) {
	for i, w := range writes {
		if w.effect != nil && w.effect.Unsent() && wait {
			if _, err = r.Core.Effects.Await(ctx, w.effect, leaseWait, func(e *effect.Effect) bool { return !e.Unsent() }); err == nil {
				err = r.refresh(ctx, w)
			}
		}
		if err == nil && w.effect == nil && w.failure == nil {
			tried, err = w, r.send(ctx, w)
		}
		if err != nil || w.effect == nil {
			return tried, err
		}
		if i < len(writes)-1 && (w.sentNow || wait) { // the next write rests on this one
			err = r.await(ctx, w, forever)
		} else if tried == w {
			err = r.await(ctx, w, readbackWait)
		}
		if err != nil || w.effect.State != api.Verified {
			return tried, err
		}
	}
	return tried, nil
}

func (r *Run) await(ctx context.Context, w *write, timeout time.Duration) error {
	if w.effect.Sent == api.SentNo {
		return nil
	}
	e, err := r.Core.Effects.Await(ctx, w.effect, timeout, (*effect.Effect).Settled)
	if err == nil {
		w.effect = e
	}
	return err
}

// send tries a write once. What went wrong with the row is in w.failure; its error is for what stops the run.
func (r *Run) send(ctx context.Context, w *write) error {
	if earlier := r.reading[w.query]; w.query != "" && earlier != nil && earlier.effect != nil {
		if err := r.await(ctx, earlier, forever); err != nil {
			return err
		}
	}
	r.reading[w.query] = w
	if err := r.halted(ctx); err != nil {
		return err
	}
	if err := r.sessions.makeRoom(ctx, r.chain[slices.Index(r.chain, w.op):]); err != nil {
		return err
	}
	held, err := r.sessions.play(ctx, w.op, w.row)
	if held != "" {
		var e *effect.Effect
		e, err = r.Core.Proposals.CommitUntil(ctx, r.scope.Actor, held, forever, func(e *effect.Effect) bool { return !e.Awaiting() })
		if w.sentNow = e != nil && e.Sent != api.SentNo; w.sentNow {
			w.effect = e
			return nil
		}
		if e != nil && e.Reason == string(fault.PreconditionFailed) {
			err = fault.New(fault.PreconditionFailed, "%s", e.Explanation)
		}
	}
	if w.failure = err; err != nil && !fault.Is(err, fault.PreconditionFailed) {
		halted := r.halted(ctx)
		r.sessions.end(ctx) // which withdraws the effect, and leaves no half-filled form for the next row
		return cmp.Or(ctx.Err(), r.refresh(ctx, w), halted)
	}
	return cmp.Or(ctx.Err(), r.refresh(ctx, w))
}

// halted returns a fault if the run's session was stopped, or waits for a person. A new session must not shed that.
func (r *Run) halted(ctx context.Context) error {
	if r.sessions.Session == "" {
		return nil
	}
	status, err := r.Core.Registry.Status(ctx, r.Target.Tenant, r.sessions.Session)
	const next = "The other rows were not tried. Run the same command to go on."
	switch {
	case err != nil:
		return err
	case status.Paused != nil && (status.Paused.Reason == "person" || status.Paused.Reason == "captcha"):
		return fault.New(fault.NeedsPerson, "the run's session was paused: %s", status.Paused.Detail).Next(next)
	case status.Ended == nil || !slices.Contains([]string{"told_to_stop", "rejected", "violation"}, status.Ended.Reason):
		return nil
	case status.Ended.Switch != "":
		return r.Core.Registry.Check(ctx, r.Target.Tenant, r.sessions.Session, registry.Live)
	}
	return fault.New(fault.SessionEnded, "the run's session was ended: %s", status.Ended.Detail).Next(next)
}
