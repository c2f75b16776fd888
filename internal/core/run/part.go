package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/store"
)

const (
	// Lease is how long a part stays with a node that has died.
	Lease = 8 * time.Second
	// pollInterval is how soon a change made by another process is seen.
	pollInterval = 100 * time.Millisecond
	// spreadDelay is how long a node leaves a free part to the others, for each that it already holds.
	spreadDelay = 500 * time.Millisecond
	// starter holds the first part of a command's run, so that the command's own flags and environment do the work.
	starter = "starter"
)

// ErrHandOver is what a Player returns when its node is stopping, or is full. The part is then free for any node.
var ErrHandOver = errors.New("this node cannot go on")

// A Player sends the rows of a part's lanes. Any error but ErrHandOver stops the run.
type Player func(context.Context, *Part) error

// A Part is the lanes of a run that this node holds.
type Part struct {
	Run   *Run
	Lanes []int

	runs   *Runs
	number int
	holder string
}

// IsOnlyChance reports whether this is the one session of a command, which should say that it has no room, and not wait for some.
func (p *Part) IsOnlyChance() bool { return p.holder == starter && p.Run.Lanes == 1 }

// Check returns why no more of the run may be sent, or nil.
func (p *Part) Check(ctx context.Context) error {
	s, err := p.runs.standingOf(p.runs.c.DB.Read(ctx, p.Run.Tenant), p.Run.ID)
	switch {
	case err != nil || s.ready:
		return err
	case s.over != nil:
		return s.over
	}
	return ErrHandOver // it has finished, so another node had this part too
}

func (rs *Runs) newPart(r *Run, number int, holder string) *Part {
	p := &Part{Run: r, runs: rs, number: number, holder: holder}
	for lane := number; lane < r.Lanes; lane += r.parts() {
		p.Lanes = append(p.Lanes, lane)
	}
	rs.playing[r.ref()]++
	return p
}

func isFree(p store.RunPart, now time.Time) bool {
	return !p.Done && (p.Holder == "" || p.LeaseUntil < now.UnixMilli())
}

// take leases a free part. Free reports whether there is one, even if this node has left it to others.
func (rs *Runs) take(ctx context.Context, r *Run, readyAt time.Time) (p *Part, free bool, err error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	now, held := rs.c.Now(), 0
	find := func(tx *store.Tx) (int, error) {
		parts, err := tx.RunParts(r.ID)
		return slices.IndexFunc(parts, func(p store.RunPart) bool { return isFree(p, now) }), err
	}
	at, err := find(rs.c.DB.Read(ctx, r.Tenant))
	for _, count := range rs.playing {
		held += count
	}
	own := rs.playing[r.ref()]
	if at < 0 || held >= min(rs.c.MaxSessions, store.MaxRunJobs) || own > 0 && now.Sub(readyAt) < time.Duration(min(own, 3))*spreadDelay {
		return nil, at >= 0, err
	}
	holder := store.NewID("n")
	err = rs.c.DB.Write(ctx, r.Tenant, func(tx *store.Tx) (err error) {
		if at, err = find(tx); at < 0 {
			return err
		}
		return tx.SaveRunPart(r.ID, store.RunPart{Number: at, Holder: holder, LeaseUntil: now.Add(Lease).UnixMilli()})
	})
	if err != nil || at < 0 {
		return nil, false, err
	}
	return rs.newPart(r, at, holder), true, nil
}

var errLost = errors.New("another node has taken the part")

// update replaces the lease, if it is still this node's. The last part to be done finishes the run.
func (p *Part) update(ctx context.Context, next store.RunPart) error {
	return p.runs.c.DB.Write(store.Stopping(ctx), p.Run.Tenant, func(tx *store.Tx) error {
		parts, err := tx.RunParts(p.Run.ID)
		if err != nil || p.number >= len(parts) || parts[p.number].Holder != p.holder {
			return cmp.Or(err, errLost)
		}
		next.Number = p.number
		parts[p.number] = next
		if err := tx.SaveRunPart(p.Run.ID, next); err != nil || slices.ContainsFunc(parts, func(p store.RunPart) bool { return !p.Done }) {
			return err
		}
		return p.runs.end(tx, p.Run.ID, ending{})
	})
}

// play renews the lease while the player works, and then lets the part go.
func (p *Part) play(parent context.Context, player Player) error {
	rs := p.runs
	ctx, cancel := context.WithCancel(parent)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pulse.Sleep(ctx, Lease/4) {
			if errors.Is(p.update(ctx, store.RunPart{Holder: p.holder, LeaseUntil: rs.c.Now().Add(Lease).UnixMilli()}), errLost) {
				cancel()
			}
		}
	})
	err := background.Recover(func() error { return player(ctx, p) })
	interrupted := ctx.Err() != nil || errors.Is(err, ErrHandOver)
	cancel()
	renewing.Wait()
	rs.mu.Lock()
	if rs.playing[p.Run.ref()]--; rs.playing[p.Run.ref()] == 0 {
		delete(rs.playing, p.Run.ref())
	}
	rs.mu.Unlock()

	ctx = context.WithoutCancel(parent)
	if err != nil && !interrupted {
		if stopErr := rs.Stop(ctx, p.Run, err); stopErr != nil {
			return fault.From(err)
		}
	}
	if err = p.update(ctx, store.RunPart{LeaseUntil: rs.c.Now().UnixMilli(), Done: err == nil && !interrupted}); errors.Is(err, errLost) {
		return nil
	}
	return err
}

// Working reports whether any node holds a part of an open run, or this one is about to take it.
func (rs *Runs) Working(ctx context.Context, r *Run) (bool, error) {
	held, err := rs.isHeld(ctx, r)
	return held || err == nil && rs.canPlay(ctx, r), err
}

func (rs *Runs) isHeld(ctx context.Context, r *Run) (bool, error) {
	parts, err := rs.c.DB.Read(ctx, r.Tenant).RunParts(r.ID)
	return slices.ContainsFunc(parts, func(p store.RunPart) bool { return !p.Done && !isFree(p, rs.c.Now()) }), err
}
