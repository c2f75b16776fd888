package run

import (
	"context"
	"errors"
	"time"

	"interlock/api"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

const (
	// SweepInterval is how often Sweep should be called.
	SweepInterval = time.Second
	// jobLease is how long a job may take to start before another is added. River would take minutes to notice one that died with its node.
	jobLease = 5 * time.Second
	// jobRetry is how soon a job that a node passes over is offered again.
	jobRetry = 200 * time.Millisecond
)

// Sweep ends the runs that can never send again, and adds a job for each free part of those that this node can play.
func (rs *Runs) Sweep(ctx context.Context) error {
	open, err := rs.c.DB.AllOpenRuns(ctx)
	rs.mu.Lock()
	for ref, at := range rs.asked {
		if time.Since(at) > jobLease {
			delete(rs.asked, ref)
		}
	}
	rs.mu.Unlock()
	for _, ref := range open {
		r, tendErr := rs.ready(ctx, ref)
		if r != nil && rs.canPlay(ctx, r) {
			tendErr = rs.offer(ctx, r)
		}
		err = errors.Join(err, tendErr)
	}
	return err
}

// ready returns a run if it may send now. It ends one that never will.
func (rs *Runs) ready(ctx context.Context, ref store.Ref) (*Run, error) {
	tx := rs.c.DB.Read(ctx, ref.Tenant)
	s, err := rs.standingOf(tx, ref.ID)
	r := &Run{Run: store.Run{ID: ref.ID}, Tenant: ref.Tenant}
	switch {
	case errors.Is(err, keyring.ErrDamaged):
		return nil, errors.Join(err, rs.Stop(ctx, r, err))
	case s.over != nil:
		return nil, rs.Stop(ctx, r, s.over)
	case !s.ready:
		return nil, err
	}
	if r, err = rs.load(tx, ref.ID); err != nil || r.Erased() {
		return nil, err
	}
	return r, nil
}

// canPlay reports whether this node has the run's terms, may hold its tenant's data,
// distrusts the folder if the run's own node did, and accepts its approvers.
func (rs *Runs) canPlay(ctx context.Context, r *Run) bool {
	a, tx := rs.c.Authority, rs.c.DB.Read(ctx, r.Tenant)
	target := a.InForce(r.Tenant, r.Scope.Target)
	if rs.c.Player == nil || target == nil || target.Terms() != r.Scope.Terms || rs.c.DB.CheckRegion(tx) != nil || a.CheckReplay(tx, r.ID) != nil {
		return false
	}
	tables, err := rs.Tables(ctx, r)
	for i := 0; i < len(tables) && err == nil; i++ {
		if t := tables[i]; t.State == api.Authorized && !t.Erased() {
			err = a.CheckApproval(tx, t.Decision.By, t.Decision.Time())
		}
	}
	return err == nil
}

func (rs *Runs) offer(ctx context.Context, r *Run) error {
	parts, err := rs.c.DB.Read(ctx, r.Tenant).RunParts(r.ID)
	rs.mu.Lock()
	_, asked := rs.asked[r.ref()]
	rs.mu.Unlock()
	for i := 0; i < len(parts) && err == nil && !asked; i++ {
		if isFree(parts[i], rs.c.Now()) {
			rs.mu.Lock()
			rs.asked[r.ref()] = time.Now()
			rs.mu.Unlock()
			err = rs.c.AddJob(ctx, r.ref())
		}
	}
	return err
}

// Job plays one free part of a run. It returns when to try again, or 0 if that is for a sweep to say.
func (rs *Runs) Job(ctx context.Context, ref store.Ref) (again time.Duration, err error) {
	r, _ := rs.ready(ctx, ref) // the next sweep reports an error, and adds another job
	if r == nil {
		return 0, nil
	}
	if !rs.canPlay(ctx, r) { // it is for the node that added it, or one like it
		parts, err := rs.c.DB.Read(ctx, ref.Tenant).RunParts(ref.ID)
		for _, part := range parts {
			if isFree(part, rs.c.Now()) {
				return jobRetry, nil
			}
		}
		return 0, err
	}
	part, free, err := rs.take(ctx, r, rs.readyAt(ctx, r))
	switch {
	case part != nil:
		return 0, part.play(ctx, rs.c.Player)
	case free:
		return jobRetry, err
	}
	return 0, err
}

// readyAt returns when every node had had a sweep in which to see that the run may send.
func (rs *Runs) readyAt(ctx context.Context, r *Run) time.Time {
	at := time.UnixMilli(r.CreatedAt)
	tables, _ := rs.Tables(ctx, r) // it only decides which node goes first
	for _, t := range tables {
		if t != nil && t.Decision != nil && t.Decision.Time().After(at) {
			at = t.Decision.Time()
		}
	}
	return at.Add(SweepInterval)
}
