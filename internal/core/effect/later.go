package effect

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/replay"
	"interlock/internal/change/story"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// queueLife is how long a write may wait with no page behind it.
const queueLife = 7 * 24 * time.Hour

// A Replay is what it takes to make a write again once its session has gone. It holds no cookie and no captured request.
type Replay struct {
	// Steps, which only package session reads, lead to a request that must equal Match. A patch has only its Check.
	Steps json.RawMessage `json:"steps,omitempty"`
	Match replay.Match    `json:"match,omitzero"`
	Check *change.Check   `json:"check,omitempty"`
	// Call is set if there is no write yet, and its operation's steps will make one.
	Call bool `json:"call,omitempty"`
	// Shown is an operation's records at the source, when a person was first shown it.
	Shown readback.Rows `json:"shown,omitempty"`
	// Key is the claim that keeps the same write from being made again while this one waits.
	Key string `json:"key,omitempty"`

	// Queued is set once it has joined the queue.
	Queued bool `json:"queued,omitempty"`
	// Edits were part of an approval that it came back from. They count only if the next one has them too.
	Edits []change.Edit `json:"edits,omitempty"`
	// Player is the session that last took it up, and Tries counts those since its approval.
	Player string `json:"player,omitempty"`
	Tries  int    `json:"tries,omitempty"`
}

// WasQueued reports whether the effect is in the queue, or has been.
func (e *Effect) WasQueued() bool { return e.Replay != nil && e.Replay.Queued }

// isCleared reports whether a queued write with this approval waits only for its turn.
func isCleared(approval string) bool { return approval == api.Approved || approval == api.ApprovalNone }

// keepForLater notes how a write that has just been caught could be made again, or why it could not.
// It refuses a write that is already in the queue.
func (r *records) keepForLater(tx *store.Tx, e *Effect, caught Caught, shown readback.Rows, tokens ...replay.Token) (err error) {
	c := caught.Change()
	switch e.Replay, e.NoReplay = nil, caught.NoReplay; {
	case e.Unattended():
		return nil
	case e.LikelyReads():
		e.NoReplay = "it looks like a read, which only the page that asked for it can use"
		return nil
	case c.Kind.Verified() == change.ByCheck:
		e.Replay = &Replay{Check: c.Check, Match: replay.Match{Exact: c.Content}}
	case c.Kind != change.Request:
		e.NoReplay = "it is a keystroke, a click or an answer to a dialog, and what that does depends on the screen"
		return nil
	default:
		e.Replay = &Replay{Steps: caught.Steps, Match: replay.MatchOf(c, caught.Account, r.now(), tokens...), Shown: shown}
	}
	if e.Operation == "" { // an operation has its id instead
		if e.Replay.Key, err = r.claims.Key(tx, claim.Write, "queued", e.Replay.Match.Exact); err == nil {
			err = r.checkNotQueued(tx, e)
		}
	}
	if e.NoReplay != "" {
		e.Replay = nil
	}
	return err
}

// checkNotQueued refuses a write while the same one, whatever its tokens, is in the queue or has left it with no known outcome.
func (r *records) checkNotQueued(tx *store.Tx, e *Effect) error {
	//without:queued-duplicate return nil
	if e.Replay == nil || e.Replay.Key == "" {
		return nil
	}
	holder, err := tx.Holder(e.Replay.Key)
	if err != nil || holder == "" || holder == e.ID {
		return err
	}
	return fault.New(fault.Duplicate, "effect %s is the same write, and is in the queue or not yet confirmed", holder).
		Next("Do not repeat it: the app shows a queued write only once it is approved and sent. Read that effect back, or discard it.")
}

// claimQueued makes a queued write count as unresolved.
func (r *records) claimQueued(tx *store.Tx, e *Effect) error {
	if err := r.checkNotQueued(tx, e); err != nil || e.Replay.Key == "" {
		return err
	}
	_, err := tx.Claim(claim.Write, e.Replay.Key, e.ID)
	return err
}

// enqueue moves a committed write from its page to the queue.
func (r *records) enqueue(tx *store.Tx, e *Effect) error {
	if err := r.claimQueued(tx, e); err != nil {
		return err
	}
	e.Replay.Queued, e.Obstacle, e.Scope.Expires = true, nil, r.now().Add(queueLife)
	if e.DueAt = e.Scope.Expires.UnixMilli(); isCleared(e.Approval) {
		tx.AfterCommit(r.approved.Fire)
	}
	return r.move(tx, e, Event{Name: api.Queued, Renewed: e.Replay.Match.Names()}, api.Queued)
}

// CanOutliveSession reports whether a held write joins the queue when its session ends.
func (e *Effect) CanOutliveSession() bool {
	return e.State == api.Staged && e.Awaiting() && !e.AsRead && e.Replay != nil
}

// CommitLater queues a held write, so that the agent can go on. One that needs no person is sent at once. It is safe to repeat.
func (p *Proposals) CommitLater(ctx context.Context, agent identity.Actor, id, purpose string) (*Effect, error) {
	e, err := p.reader.Get(ctx, agent, id)
	if err != nil {
		return nil, err
	}
	if e.State == api.Staged && !e.Unattended() && e.Replay == nil {
		return e, fault.New(fault.UnsupportedAction, "effect %s cannot be queued, since %s", id, e.NoReplay).
			Next("It is still held. Commit it without later, and keep the session open until a person has decided.")
	}
	if e, err = p.Commit(ctx, agent, id, purpose); err != nil || e.State != api.Staged {
		return e, err
	}
	return p.records.update(ctx, e.tenant, id, func(tx *store.Tx, e *Effect) error {
		if !e.CanOutliveSession() || e.Approval == api.Approved { // the page that has it sends it sooner
			return nil
		}
		return p.records.enqueue(tx, e)
	})
}

// CountQueued returns how many of the writes that a session's agent has made on its target wait in the queue.
func (p *Proposals) CountQueued(ctx context.Context, scope authority.Scope) (int, error) {
	return p.records.db.Read(ctx, scope.Actor.Tenant).CountQueued(scope.Actor.ID, scope.Target)
}

// Outcomes returns an agent's writes that are in the queue or lately were, newest first.
func (rd *Reader) Outcomes(ctx context.Context, agent identity.Actor) (outcomes []api.Outcome, err error) {
	const searched = 2000
	r := rd.records
	tx := r.db.Read(ctx, agent.Tenant)
	rows, err := tx.EffectsOf(agent.ID, r.now().Add(-2*queueLife).UnixMilli(), searched)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		e, err := r.open(tx, row)
		if errors.Is(err, keyring.ErrDamaged) { // it can never be sent, and must not hide the others
			outcomes = append(outcomes, api.Outcome{Effect: row.ID, State: row.State, Reason: "damaged", Detail: fault.From(err).Message})
			continue
		} else if err != nil {
			return nil, err
		}
		if !e.WasQueued() {
			continue
		}
		v := rd.View(e)
		outcome := api.Outcome{Effect: e.ID, State: e.State, Approval: e.Approval, Reason: v.Reason, Target: e.Scope.Target, Record: fault.Clip(e.Write.Subject.Record, 80)}
		if outcome.Record == "" {
			outcome.Record = fault.Clip(e.Write.Summary, 80)
		}
		for _, c := range story.ForAgent(v.Changes[:min(len(v.Changes), 2)]) {
			outcome.Changes = append(outcome.Changes, fault.Clip(c.Label, 40)+": "+fault.Clip(c.After, 40))
		}
		if v.Reason != "" {
			outcome.Detail = fault.Clip(v.Detail, 200)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// describeQueued adds to a view what is particular to a write of the queue, such as what it waits for.
func describeQueued(e *Effect, v *api.Effect) {
	if e.State == api.Queued && e.Decision != nil && len(e.Decision.Edits) > 0 {
		showEdits(v, e.Decision.Edits)
	}
	switch v.Renewed, v.ReplayedIn = e.Replay.Match.Names(), e.Replay.Player; {
	case e.State != api.Queued:
	case e.Obstacle != nil:
		v.Reason, v.Detail, v.Drift = string(e.Obstacle.Code), strings.TrimSpace(e.Obstacle.Message+" "+e.Obstacle.Hint), e.Obstacle.Drift
		if e.Approvable() && len(e.Replay.Edits) > 0 {
			v.Detail += " Its approver had edited it. Its page has those edits filled in again; they count only if they are approved again."
		}
	case e.Approval == api.ApprovalNone:
		v.Detail = "It needs no approval, and waits for its turn."
	case e.Approval != api.Approved:
		v.Detail = "It waits in the queue. The app will not show it until it is approved and sent."
	case e.Replay.Tries == 0:
		v.Detail = "It is approved, and waits for its turn."
	default:
		v.Detail = "It is approved, and is being made again in a fresh session."
	}
}
