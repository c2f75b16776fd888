package effect

import (
	"cmp"
	"slices"

	"interlock/api"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// transitions is the whole state machine. Nothing leads back to Committing, and nothing leads from it but Unknown.
var transitions = map[string][]string{
	api.Requested:    {api.Authorized},
	api.Authorized:   {api.SessionReady},
	api.SessionReady: {api.Observing},
	api.Observing:    {api.Prepared},
	api.Prepared:     {api.Staged, api.Denied, api.Expired},
	api.Staged:       {api.Committing, api.Passed, api.Prepared, api.Queued, api.Denied, api.Expired},
	api.Queued:       {api.Committing, api.Denied, api.Expired},
	api.Committing:   {api.Unknown},
	api.Unknown:      {api.Verified, api.Escalated, api.Denied},
	api.Escalated:    {api.Verified, api.Compensated, api.Denied},
	api.Verified:     {api.Compensated},
}

// toPrepared is walked in one step, since an effect begins in a session that is already open.
var toPrepared = []string{api.Authorized, api.SessionReady, api.Observing, api.Prepared}

// unsent are the states in which an effect could still be sent.
var unsent = []string{api.Prepared, api.Staged, api.Queued}

// inSession are those of them that need its own session.
var inSession = []string{api.Prepared, api.Staged}

func canMove(from, to string) bool { return slices.Contains(transitions[from], to) }

// move is the only way that an effect is stored: along the path of states, if
// any, with its audit record, and only if no one else has changed it.
func (r *records) move(tx *store.Tx, e *Effect, record Event, path ...string) (err error) {
	record.Effect, record.States, record.Drift = e.ID, append([]string{e.State}, path...), e.Drift
	if e.Reason != "" {
		record.Reason, record.Detail = e.Reason, e.Explanation
	}
	for _, next := range path {
		if !canMove(e.State, next) {
			return fault.New(fault.Conflict, "effect %s is %s, and cannot become %s", e.ID, e.State, next).Next("Look at the effect again.")
		}
		e.State = next
	}
	if err := releaseClaims(tx, e); err != nil {
		return err
	}
	if e.State != api.Committing && e.State != api.Queued && e.Readback != api.ReadbackPending {
		e.DueAt = 0
	}
	if e.RecordSeq, err = r.log.Append(tx, audit.Entry{Session: e.SessionID, Content: record, Counts: r.counts(e, record.Name, path)}); err != nil {
		return err
	}
	if err := r.save(tx, e); err != nil || e.Compensates == "" || !slices.Contains(path, api.Verified) {
		return err
	}
	return r.markCompensated(tx, e)
}

// releaseClaims frees what an effect no longer needs once its outcome is known. An id that was sent or rejected stays taken.
func releaseClaims(tx *store.Tx, e *Effect) error {
	if !slices.Contains([]string{api.Verified, api.Compensated, api.Denied, api.Expired}, e.State) {
		return nil
	}
	free := []string{claim.Write, claim.Query}
	if e.Sent == api.SentNo && e.Approval != api.Rejected {
		free = append(free, claim.Operation)
	}
	return tx.Release(e.ID, free...)
}

// counts are what a move adds to the statistics.
func (r *records) counts(e *Effect, event string, path []string) map[string]int64 {
	counts, now := map[string]int64{}, r.now().UnixMilli()
	for _, state := range path {
		counts["state."+state] = 1
	}
	if len(path) > 0 && e.Reason != "" {
		counts["reason."+e.Reason] = 1
	}
	if e.Version == 0 {
		counts["operation."+cmp.Or(e.Operation, "ad hoc")] = 1
	}
	if slices.Contains(path, api.Verified) {
		counts["ms.effect"] = now - e.CreatedAt
	}
	if (event == api.Approved || event == api.Rejected) && e.Write != nil {
		counts["ms.review"] = now - cmp.Or(e.Write.At, e.CreatedAt)
	}
	return counts
}

// finish ends an effect for a reason.
func (r *records) finish(tx *store.Tx, e *Effect, state, reason, explanation string) error {
	e.Reason, e.Explanation = reason, explanation
	if e.Approval == api.ApprovalPending {
		e.Approval = api.ApprovalRequired
	}
	if e.Readback == api.ReadbackPending {
		e.Readback = api.ReadbackNone
	}
	return r.move(tx, e, Event{Name: state}, state)
}

// deny ends an unsent effect because of a fault.
func (r *records) deny(tx *store.Tx, e *Effect, cause *fault.Error) error {
	e.Drift = cause.Drift
	return r.finish(tx, e, api.Denied, string(cause.Code), cause.Message)
}
