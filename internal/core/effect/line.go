package effect

import (
	"cmp"
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/replay"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// maxTries is how many sessions may end under one write before it goes back to its approver.
const maxTries = 5

// A Line is one target's approved writes in the queue, in the order of their approval. One session at a time plays it.
type Line struct {
	queue *Queue
	key   lineKey
}

// approved returns the line's writes that this node can play, and the others. It leaves out one that is damaged.
func (l *Line) approved(tx *store.Tx) (ours, others []*Effect, err error) {
	rows, err := tx.ApprovedQueued(l.key.target)
	var all []*Effect
	for _, row := range rows {
		if e, err := l.queue.records.open(tx, row); err == nil && (e.Decision != nil || e.IsCall()) {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, func(a, b *Effect) int {
		return cmp.Or(cmp.Compare(a.clearedAt(), b.clearedAt()), cmp.Compare(a.ApprovalID, b.ApprovalID), a.Place-b.Place)
	})
	playable := map[string]bool{} // by session
	for _, e := range all {
		if _, known := playable[e.SessionID]; !known {
			playable[e.SessionID] = l.queue.canPlay(tx, e)
		}
		if playable[e.SessionID] {
			ours = append(ours, e)
		} else {
			others = append(others, e)
		}
	}
	return ours, others, err
}

// clearedAt returns when a write was approved or, if it needs no person, asked for.
func (e *Effect) clearedAt() int64 {
	if e.Decision == nil {
		return e.CreatedAt
	}
	return e.Decision.Time().UnixMilli()
}

// isTaken reports whether a live session other than own is playing one of the writes.
func (l *Line) isTaken(tx *store.Tx, writes []*Effect, own string) bool {
	return slices.ContainsFunc(writes, func(e *Effect) bool {
		return e.Replay.Tries > 0 && e.Replay.Player != own && l.queue.sender.sessions.CheckIn(tx, e.Replay.Player, registry.Live) == nil
	})
}

// Next returns the write whose turn it is. It is nil if there is none, if another session than own is playing
// the line, or if the write that was approved to go before it is still on its way.
func (l *Line) Next(ctx context.Context, own string) (*Effect, error) {
	r := l.queue.records
	tx := r.db.Read(ctx, l.key.tenant)
	ours, _, err := l.approved(tx)
	if err != nil || len(ours) == 0 || l.isTaken(tx, ours, own) {
		return nil, err
	}
	e := ours[0]
	id, _ := l.queue.sender.approvals.Check(tx, e.ApprovalID, approval.Write{Effect: e.ID, Digest: e.Write.Digest}) // the send asks again
	if previous, err := r.load(tx, id); err == nil && previous.onItsWay(e.ApprovalID) {
		return nil, nil
	}
	return e, nil
}

// Take gives a write to the session that will play it, under whose release it is then sent. It returns nil if the write has moved on.
func (l *Line) Take(ctx context.Context, seen *Effect, player authority.Scope) (taken *Effect, err error) {
	r := l.queue.records
	_, err = r.update(ctx, seen.tenant, seen.ID, func(tx *store.Tx, e *Effect) error {
		if e.Version != seen.Version {
			return nil
		}
		if player.Terms != e.Scope.Terms || player.Account != e.Scope.Account || !player.IsFor(e.Scope) {
			return r.deny(tx, e, termsChanged(e.Scope.Target))
		}
		if e.Replay.Player != player.Session || e.Replay.Tries == 0 {
			e.Replay.Tries++
		}
		if e.Replay.Tries > maxTries {
			return r.giveBack(tx, e, fault.New(fault.Unavailable, "Nothing was sent. %d sessions in a row ended before they could make it again.", maxTries))
		}
		e.Scope.RunAs(player)
		e.Replay.Player, e.Obstacle, taken = player.Session, nil, e
		return r.move(tx, e, Event{Name: "replaying", Player: player.Session})
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// Compare says how a replayed write differs from an approved one.
func Compare(e *Effect, caught Caught) replay.Comparison {
	c, w := caught.Change(), e.Write
	now := replay.Version{Summary: c.Summary(), Subject: caught.Subject, Changes: caught.Changes, Fields: c.Shown()}
	if isLarge(now.Fields) {
		now.Fields = preview(now.Fields)
	}
	return e.Replay.Match.Compare(replay.Version{Summary: w.Summary, Subject: w.Subject, Changes: w.Changes, Fields: w.Fields}, now, c, caught.Account)
}

// Send sends a replayed write if it is the one that was approved, and verifies it. Any other goes back to the approver, with the difference.
// It returns an error only if the write is still in the line. The proposal belongs to this package from here on.
func (l *Line) Send(ctx context.Context, e *Effect, caught Caught) error {
	defer caught.Drop()
	if e.IsCall() { // the send matches it with the parameters
		return l.release(ctx, e, &held{Proposal: caught.Proposal, follower: caught.Follower})
	}
	if found := Compare(e, caught); found.Differences != nil {
		return l.offerAgain(ctx, e, caught, found)
	}
	if e.Operation != "" {
		if _, err := l.queue.sender.baselines.preview(ctx, e, caught); err != nil {
			return l.Return(ctx, e, err)
		}
	}
	return l.release(ctx, e, &held{Proposal: caught.Proposal, shown: e.Replay.Shown, follower: caught.Follower})
}

// Apply sends a write that needs no page, such as a patch.
func (l *Line) Apply(ctx context.Context, e *Effect) error {
	proposal, err := l.queue.rebuild[e.Replay.Check.Kind](*e.Replay.Check)
	if err != nil {
		return l.Return(ctx, e, err)
	}
	defer proposal.Drop()
	return l.release(ctx, e, &held{Proposal: proposal})
}

func (l *Line) release(ctx context.Context, e *Effect, write *held) error {
	left, err := l.queue.sender.release(ctx, e, write)
	if left {
		return nil // Recovery finishes what may be left
	}
	if ended := l.queue.sender.sessions.Check(ctx, e.tenant, e.Replay.Player, registry.Live); ended != nil {
		return ended // the next session tries again
	}
	return l.Return(ctx, e, err)
}

// Return hands an unsent write back to its approver, with the reason.
func (l *Line) Return(ctx context.Context, e *Effect, cause error) error {
	return l.queue.sender.turnBack(ctx, e, fault.From(cause))
}

// ReturnAll hands back every write that would be played in a session like that of e.
func (l *Line) ReturnAll(ctx context.Context, e *Effect, cause error) error {
	ours, _, err := l.approved(l.queue.records.read(ctx, e))
	for i := 0; i < len(ours) && err == nil; i++ {
		if ours[i].Scope.IsFor(e.Scope) {
			err = l.Return(ctx, ours[i], cause)
		}
	}
	return err
}

// Wait records what a write that has been taken up waits for. Its approval stands.
func (l *Line) Wait(ctx context.Context, taken *Effect, cause *fault.Error) error {
	_, err := l.queue.records.update(ctx, taken.tenant, taken.ID, func(tx *store.Tx, e *Effect) error {
		if e.Version != taken.Version {
			return nil
		}
		return l.queue.records.noteWait(tx, e, cause)
	})
	return err
}

// offerAgain returns a write that has changed to its approver. If it is still to the same record, they are shown it as it is now.
func (l *Line) offerAgain(ctx context.Context, taken *Effect, caught Caught, found replay.Comparison) error {
	r := l.queue.records
	cause := &fault.Error{
		Code: fault.Drift, Message: "Nothing was sent, because it has changed since it was queued. " + replay.Explain(found.Differences),
		Drift: found.Differences[:min(len(found.Differences), 30)], Hint: "Reject it, or send it back for the agent to make again.",
	}
	_, err := r.update(ctx, taken.tenant, taken.ID, func(tx *store.Tx, e *Effect) error {
		if e.Version != taken.Version {
			return nil
		}
		if earlier := r.sentToSameRecord(tx, e); earlier != "" {
			cause.Message += " Effect " + earlier + " was sent to this record meanwhile."
		}
		if !found.SameRecord || e.Operation != "" || caught.Change().Kind != change.Request {
			return r.giveBack(tx, e, cause)
		}
		cause.Hint = "It is shown as it would be sent now. Approve it again, or reject it."
		var tokens []replay.Token
		if caught.Earlier != nil {
			tokens = replay.Renewed(found.Suspects, caught.Earlier.Change(), caught.Change())
		}
		if tokens != nil { // nothing has changed in the app
			cause = fault.New("new_token", "Nothing was sent. It is the same write, but for a field that the page renews each time that it loads.").
				Next("That field is now listed among its tokens. Approve it again.")
		}
		err := r.replaceWrite(tx, e, caught, tokens)
		if IsFinal(err) {
			return r.deny(tx, e, fault.From(err))
		} else if err != nil {
			return err
		}
		return r.giveBack(tx, e, cause)
	})
	return err
}

// sentToSameRecord returns a write that was sent to the same record after this one was caught, or "".
func (r *records) sentToSameRecord(tx *store.Tx, e *Effect) string {
	recent, _ := r.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, Sent: true, Limit: recentSends}) // it only adds a sentence
	for _, other := range recent {
		if other != nil && other.Write != nil && other.Sending != nil && !e.Write.IsNew && e.Write.Subject.Record != "" &&
			other.Write.Subject.Record == e.Write.Subject.Record && other.Sending.Deadline.Add(-sendWindow).UnixMilli() > e.Write.At {
			return other.ID
		}
	}
	return ""
}

// replaceWrite makes a replayed write the effect's own. Tokens are those that the replay has shown to be renewed.
func (r *records) replaceWrite(tx *store.Tx, e *Effect, caught Caught, tokens []replay.Token) error {
	was, fields := *e.Replay, e.Write.Fields
	// The picture showed the old values, and the new one is erased with another session.
	caught.Steps, caught.NoReplay, caught.Screenshot, caught.Box = was.Steps, "", "", nil
	caught.Act, caught.Order = e.Write.Act, e.Write.Order
	if err := tx.Release(e.ID, claim.Write); err != nil {
		return err
	}
	if err := r.checkWrite(tx, e, caught.Change()); err != nil {
		return err
	}
	if err := r.describeWrite(tx, e, caught); err != nil {
		return err
	}
	e.Decision.Edits = carryEdits(e.Decision.Edits, fields, e.Write.Fields)
	// Its bytes may be the same, though its earlier values are not. An approval of the old version must not count for it.
	e.Write.Likely, e.Write.Digest = api.LikelyWrite, change.Hash(e.Write.Digest, e.Write.ID)
	err := r.keepForLater(tx, e, caught, nil, slices.Concat(was.Match.Tokens, tokens)...)
	if e.Replay.Queued, e.Replay.Player = true, was.Player; err != nil {
		return err
	}
	if err := r.claimQueued(tx, e); err != nil {
		return err
	}
	return r.move(tx, e, Event{Name: "changed", Write: e.Write, Renewed: e.Replay.Match.Names()})
}
