package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
)

// The recorder writes a session's audit records, and asks whether the session may do what it is about to.
type recorder struct {
	scope   *authority.Scope
	life    *life
	journal *registry.Journal
	// pending returns records that other goroutines have made meanwhile.
	pending   func() []audit.Content
	unwritten []audit.Entry
}

func (r *recorder) entry(content audit.Content) audit.Entry {
	return audit.Entry{Session: r.scope.Session, Content: content}
}

// note keeps a record of something that has already happened, to be written with the next. It also adds one to each of the tallies.
func (r *recorder) note(content audit.Content, tallies ...string) {
	entry := r.entry(content)
	entry.Counts = map[string]int64{}
	for _, name := range tallies {
		entry.Counts[name] = 1
	}
	r.unwritten = append(r.unwritten, entry)
}

// record stores what is about to happen, provided that the session is in that state and may still read.
func (r *recorder) record(ctx context.Context, must registry.Requirement, contents ...audit.Content) error {
	for _, content := range r.pending() {
		r.note(content)
	}
	entries := slices.Clone(r.unwritten)
	for _, content := range contents {
		entries = append(entries, r.entry(content))
	}
	if err := r.journal.Append(ctx, *r.scope, must, entries...); err != nil {
		r.stopIfForbidden(ctx)
		return err
	}
	r.unwritten = nil
	return nil
}

// recordNow stores one record at once. Any goroutine may call it.
func (r *recorder) recordNow(ctx context.Context, content audit.Content, counts map[string]int64) error {
	entry := r.entry(content)
	entry.Counts = counts
	return r.journal.AppendShared(ctx, r.scope.Actor.Tenant, entry)
}

// recordAfterEnd stores a record that follows the session's end, such as that of signing out.
func (r *recorder) recordAfterEnd(ctx context.Context, content audit.Content) error {
	return r.journal.AppendLate(ctx, *r.scope, content)
}

// recordRequest checks the kill switches and logs a request. An error blocks it. The gate calls it, from any goroutine.
func (r *recorder) recordRequest(ctx context.Context, e gate.Event) error {
	if err := context.Cause(r.life.ctx); err != nil {
		return err
	}
	var refusal error
	if holds := e.Verdict == policy.Hold.String(); holds || e.Verdict == policy.Pass.String() {
		need := authority.Need{Read: true, Write: holds || e.Rule == policy.RuleSocket || e.Rule == policy.RuleConnect, Address: e.Origin}
		if refusal = r.permit(ctx, need); refusal != nil {
			e.Verdict, e.Rule = policy.Deny.String(), string(fault.From(refusal).Code)
		}
	}
	var counts map[string]int64
	if e.Rule == "origins" || e.Rule == "duplicate" {
		counts = map[string]int64{"rule." + e.Rule: 1}
	}
	return cmp.Or(r.recordNow(ctx, event.Request{Event: e}, counts), refusal)
}

// permit asks the authority, and ends the session if it may not even go on. Any goroutine may call it.
func (r *recorder) permit(ctx context.Context, need authority.Need) error {
	refusal := r.journal.Permit(ctx, *r.scope, need)
	if refusal != nil {
		r.stopIfForbidden(ctx)
	}
	return refusal
}

// stopIfForbidden ends the session if a switch, a revoked key or a changed policy forbids it to go on.
func (r *recorder) stopIfForbidden(ctx context.Context) {
	err := r.journal.Permit(ctx, *r.scope, authority.Need{})
	if !fault.Is(err, fault.SwitchedOff) && !fault.Is(err, fault.SessionEnded) {
		return
	}
	why := api.Ending{Reason: "told_to_stop", Detail: err.Error()}
	if stop, isSwitch := errors.AsType[*authority.Stop](err); isSwitch {
		why.Switch = stop.Switch
	}
	r.life.cancel(stopReason{Ending: why})
}
