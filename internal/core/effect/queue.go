package effect

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/lib/background"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

const (
	// jobLease is how long a line's job may take to start before another is added. River would take minutes to notice one that died with its node.
	jobLease = 10 * time.Second
	// idleGrace is how long a line that this node cannot play may stand still before its page says so.
	idleGrace = 4 * time.Second
)

// A Player makes a line's writes again, in sessions of its own, until the line has no more for it.
type Player func(context.Context, *Line) error

// The Queue has approved writes played, and voids those that no longer stand. It never plays one itself.
type Queue struct {
	records *records
	sender  *sender
	jobs    *Jobs
	player  Player // nil on a node that plays none
	// rebuild makes the proposal of a write that needs no page, by its kind.
	rebuild map[change.Kind]func(change.Check) (change.Proposal, error)

	sweeping sync.Mutex
	stalled  map[lineKey]stall // guarded by sweeping

	mu      sync.Mutex
	asked   map[lineKey]time.Time // when a job was last added
	playing map[lineKey]bool
}

type lineKey struct{ tenant, target string }

// A stall is since when a line has had the same first write, and no player.
type stall struct {
	first string
	since time.Time
}

// Run sweeps at an interval, and whenever this process has a queued write approved. It returns when ctx ends.
func (q *Queue) Run(ctx context.Context, interval time.Duration) {
	const wholeEvery = 5 // a revoked key sends nothing meanwhile, and most of the queue is not yet approved
	for round := 0; ; round++ {
		approved := q.records.approved.Next()
		if err := q.sweep(ctx, round%wholeEvery != 0); err != nil && ctx.Err() == nil {
			slog.Warn("the queue could not be swept", "error", err)
		}
		select {
		case <-approved:
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}

// Sweep voids what revoked keys have queued, and sees that each target's approved writes have a job, or say why not.
func (q *Queue) Sweep(ctx context.Context) error { return q.sweep(ctx, false) }

func (q *Queue) sweep(ctx context.Context, onlyApproved bool) error {
	q.sweeping.Lock()
	defer q.sweeping.Unlock()
	groups, err := q.records.db.QueuedGroups(ctx, onlyApproved)
	lines := map[lineKey]bool{}
	for _, g := range groups {
		err = errors.Join(err, q.voidRevoked(ctx, g))
		if key := (lineKey{g.Tenant, g.Target}); isCleared(g.Approval) && !lines[key] {
			lines[key] = true
			err = errors.Join(err, q.tend(ctx, &Line{q, key}))
		}
	}
	return err
}

func (q *Queue) voidRevoked(ctx context.Context, g store.QueuedGroup) error {
	r := q.records
	tx := r.db.Read(ctx, g.Tenant)
	sample, err := r.load(tx, g.Sample)
	if err != nil || !fault.Is(r.authority.CheckKeys(tx, sample.Scope), fault.SessionEnded) {
		return nil //nolint:nilerr // one that is damaged can never be sent, and is reported when it is listed
	}
	return q.void(ctx, g.Tenant, g.Target, func(tx *store.Tx, e *Effect) *fault.Error {
		if err := r.authority.CheckKeys(tx, e.Scope); fault.Is(err, fault.SessionEnded) {
			return fault.New("revoked", "It is void, since %s.", fault.From(err).Message)
		}
		return nil
	})
}

// VoidOutdated denies the queued writes of each target whose terms this policy changes.
// Every app that --allow admits has the same name, so a target at another origin is another target.
func (q *Queue) VoidOutdated(ctx context.Context, p *policy.Policy) (err error) {
	//without:queued-terms return nil
	for name, t := range p.Targets {
		outdated := func(_ *store.Tx, e *Effect) *fault.Error {
			if e.Scope.Base != t.Base() || e.Scope.Terms == t.Terms() {
				return nil
			}
			return termsChanged(name)
		}
		queued, listErr := q.records.db.Read(ctx, t.Tenant).Effects(store.EffectFilter{States: []string{api.Queued}, Targets: []string{name}, Limit: 1})
		if err = errors.Join(err, listErr); len(queued) > 0 {
			err = errors.Join(err, q.void(ctx, t.Tenant, name, outdated))
		}
	}
	return err
}

func termsChanged(target string) *fault.Error {
	return fault.New("terms_changed", "It is void, since the policy of %s has changed.", target)
}

// void denies each of a target's queued writes for which why gives a fault.
func (q *Queue) void(ctx context.Context, tenant, target string, why func(*store.Tx, *Effect) *fault.Error) error {
	r := q.records
	return r.db.Write(store.Stopping(ctx), tenant, func(tx *store.Tx) error {
		return r.each(tx, store.EffectFilter{States: []string{api.Queued}, Targets: []string{target}}, func(e *Effect) error {
			if cause := why(tx, e); cause != nil {
				return r.deny(tx, e, cause)
			}
			return nil
		})
	})
}

// canPlay reports whether this node has the write's terms, may hold its tenant's data, and distrusts the folder if its own node did.
func (q *Queue) canPlay(tx *store.Tx, e *Effect) bool {
	a := q.records.authority
	t := a.InForce(e.tenant, e.Scope.Target)
	return q.player != nil && t != nil && t.Terms() == e.Scope.Terms && q.records.db.CheckRegion(tx) == nil && a.CheckReplay(tx, e.SessionID) == nil
}

// tend adds a job for a line that this node can play and no one is playing. Of writes that it cannot play, it says so.
func (q *Queue) tend(ctx context.Context, line *Line) error {
	q.mu.Lock()
	playing, asked := q.playing[line.key], q.asked[line.key]
	q.mu.Unlock()
	if playing {
		return nil
	}
	tx := q.records.db.Read(ctx, line.key.tenant)
	ours, others, err := line.approved(tx)
	if err != nil {
		return err
	}
	if len(ours) > 0 && !line.isTaken(tx, ours, "") && time.Since(asked) > jobLease {
		if err := q.jobs.Start(ctx); err != nil {
			return err
		}
		q.mu.Lock()
		q.asked[line.key] = time.Now()
		q.mu.Unlock()
		err = q.records.db.Write(ctx, line.key.tenant, func(tx *store.Tx) error { return q.jobs.queue.Load().AddReplay(tx, ours[0].ID) })
	}
	return errors.Join(err, q.reportUnplayed(ctx, line, others))
}

// NoPlayer is the reason of an approved write that no process has taken up.
const NoPlayer fault.Code = "no_player"

func (q *Queue) reportUnplayed(ctx context.Context, line *Line, unplayed []*Effect) (err error) {
	r := q.records
	if len(unplayed) == 0 || line.isTaken(r.db.Read(ctx, line.key.tenant), unplayed, "") {
		delete(q.stalled, line.key)
		return nil
	}
	if q.stalled[line.key].first != unplayed[0].ID {
		q.stalled[line.key] = stall{unplayed[0].ID, r.now()}
	}
	if r.now().Sub(q.stalled[line.key].since) < idleGrace {
		return nil
	}
	for _, seen := range unplayed {
		if seen.Obstacle != nil && seen.Obstacle.Code == NoPlayer {
			continue
		}
		_, noteErr := r.update(ctx, seen.tenant, seen.ID, func(tx *store.Tx, e *Effect) error {
			if e.Version != seen.Version {
				return nil
			}
			return r.noteWait(tx, e, noPlayer(tx, e))
		})
		err = errors.Join(err, noteErr)
	}
	return err
}

func noPlayer(tx *store.Tx, e *Effect) *fault.Error {
	flags := "the same --policy or --allow as the agent had for " + cmp.Or(e.Scope.Base, e.Scope.Target)
	if session, err := tx.Session(e.SessionID); err == nil && session.Guarded {
		flags += ", and without --trust-data-folder"
	}
	return fault.New(NoPlayer, "It is approved, but no running Interlock can send it.").
		Next("Start `interlock serve`, or your MCP client, on this data folder, with %s. It is then sent with no further approval.", flags)
}

// noteWait records what an approved write waits for. Its approval stands.
func (r *records) noteWait(tx *store.Tx, e *Effect, cause *fault.Error) error {
	e.Obstacle = cause
	return r.move(tx, e, Event{Name: "waiting", Waits: cause.Message})
}

// job plays the line of an effect's target. It returns when to try again, or 0 if that is for a sweep to say.
func (q *Queue) job(ctx context.Context, ref store.Ref) (again time.Duration, err error) {
	tx := q.records.db.Read(ctx, ref.Tenant)
	e, err := q.records.load(tx, ref.ID)
	if err != nil || e.Erased() {
		return 0, nil // a sweep adds another job if the line still needs one
	}
	if !q.canPlay(tx, e) { // it is for the node that added it, or one like it
		if e.State == api.Queued && isCleared(e.Approval) {
			return time.Second / 2, nil
		}
		return 0, nil
	}
	line := &Line{q, lineKey{ref.Tenant, e.Scope.Target}}
	if !q.begin(line.key) {
		return 0, nil
	}
	defer q.end(line.key)
	if err := background.Recover(func() error { return q.player(ctx, line) }); err != nil && ctx.Err() == nil {
		slog.Warn("the queue could not be played, and will be tried again", "target", e.Scope.Target, "error", err)
	}
	return 0, nil
}

// begin reports whether this node has room for a line that it is not playing yet.
func (q *Queue) begin(key lineKey) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.playing[key] || len(q.playing) >= store.MaxReplays {
		return false
	}
	q.playing[key] = true
	return true
}

func (q *Queue) end(key lineKey) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.playing, key)
	delete(q.asked, key)
}
