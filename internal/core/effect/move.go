package effect

import (
	"cmp"
	"maps"
	"slices"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// move is the only way that an effect is stored: along the path of states, if
// any, with its audit record, and only if no one else has changed it.
func (en *Engine) move(tx *store.Tx, e *Effect, event string, facts audit.Fields, path ...State) (err error) {
	record := audit.Fields{"effect": e.ID, "states": append([]State{e.State}, path...)}
	for _, next := range path {
		if !canMove(e.State, next) {
			return fault.New(fault.Conflict, "effect %s is %s, and cannot become %s", e.ID, e.State, next).Next("Look at the effect again.")
		}
		e.State = next
	}
	maps.Copy(record, facts)
	if e.Reason != "" {
		record["reason"], record["detail"] = e.Reason, e.Explanation
	}
	if e.Drift != nil {
		record["drift"] = e.Drift
	}
	if e.State == Verified || e.State == Compensated || e.State == Denied || e.State == Expired {
		free := []string{claimWrite, claimQuery, claimAhead}
		if e.Sent == SentNo && e.Approval != Rejected {
			free = append(free, claimOperation)
		}
		if err := tx.Release(e.ID, free...); err != nil {
			return err
		}
	}
	if e.State != Committing && e.Readback != ReadbackPending && !e.Standing() {
		e.DueAt = 0
	}
	if e.RecordSeq, err = en.Log.Append(tx, audit.Entry{Session: e.SessionID, Kind: "effect." + event, Content: record, Counts: en.counts(e, event, path)}); err != nil {
		return err
	}
	if !e.Erased() {
		if e.Content, err = en.seal(tx, e.SessionID, e.binding(), e.Detail); err != nil {
			return err
		}
	}
	if err := tx.SaveEffect(&e.Effect); err != nil || e.Compensates == "" || !slices.Contains(path, Verified) {
		return err
	}
	return en.markCompensated(tx, e)
}

// counts are what a move adds to the statistics.
func (en *Engine) counts(e *Effect, event string, path []State) map[string]int64 {
	counts, now := map[string]int64{}, en.now().UnixMilli()
	for _, state := range path {
		counts["state."+state] = 1
	}
	if len(path) > 0 && e.Reason != "" {
		counts["reason."+e.Reason] = 1
	}
	if e.Version == 0 && e.Rows == nil {
		counts["operation."+cmp.Or(e.Operation, "ad hoc")] = 1
	}
	if slices.Contains(path, Verified) {
		counts["ms.effect"] = now - e.CreatedAt
	}
	if (event == Approved || event == Rejected) && e.Write != nil {
		counts["ms.review"] = now - cmp.Or(e.Write.At, e.CreatedAt)
	}
	return counts
}

// finish ends an effect for a reason.
func (en *Engine) finish(tx *store.Tx, e *Effect, state State, reason, explanation string) error {
	e.Reason, e.Explanation = reason, explanation
	if e.Approval == ApprovalPending {
		e.Approval = ApprovalRequired
	}
	if e.Readback == ReadbackPending {
		e.Readback = ReadbackNone
	}
	return en.move(tx, e, state, nil, state)
}

// deny ends an unsent effect because of a fault.
func (en *Engine) deny(tx *store.Tx, e *Effect, cause *fault.Error) error {
	e.Drift = cause.Drift
	return en.finish(tx, e, Denied, string(cause.Code), cause.Message)
}
