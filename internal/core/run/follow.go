package run

import (
	"cmp"
	"context"
	"sync"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

// Follow plays a command's run here, but for the parts that other nodes take, and returns why it stopped early.
// If ctx ends while the run waits for approval, the run stands. If it ends later, the run is stopped on every node.
func (rs *Runs) Follow(ctx context.Context, r *Run, player Player) error {
	lasting := context.WithoutCancel(ctx)
	// The parts are held until the run is stopped in the store, or another node could take one in between.
	holding, letGo := context.WithCancel(lasting)
	defer letGo()
	following, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var playing sync.WaitGroup
	play := func(p *Part) {
		playing.Go(func() {
			if err := p.play(holding, rs.whenReady(player)); err != nil {
				fail(err)
			}
		})
	}
	rs.mu.Lock()
	play(rs.newPart(r, 0, starter))
	rs.mu.Unlock()

	var s standing
	var readyAt time.Time
	tx := rs.c.DB.Read(lasting, r.Tenant)
	err := rs.poll(following, func() (_ bool, err error) {
		if s, err = rs.standingOf(tx, r.ID); !s.ready {
			return !s.waits, err
		}
		if readyAt.IsZero() {
			readyAt = rs.readyAt(lasting, r)
		}
		part, _, err := rs.take(lasting, r, readyAt)
		if part != nil {
			play(part)
		}
		return false, err
	})
	switch {
	case ctx.Err() != nil:
		if s, _ = rs.standingOf(tx, r.ID); s.waits { // if that is not known, it is stopped
			letGo()
			playing.Wait()
			return fault.New(fault.Unavailable, "the run was interrupted while it waited for approval").
				Next("The request stands. Once it is approved, any running Interlock with this policy sends the rows, and so does this command.")
		}
		err = fault.New(fault.Unavailable, "the run was interrupted").Next("Run the same command again: it sends only what was never sent.")
	case following.Err() != nil:
		err = context.Cause(following)
	case s.over != nil:
		err = s.over
	}
	if err != nil {
		if stopErr := rs.Stop(lasting, r, err); stopErr != nil {
			err = fault.From(err).Next("It could not be marked as stopped (%v), so another Interlock may go on with it. Stop it on its page.", stopErr)
		}
	}
	letGo()
	playing.Wait()
	return cmp.Or(err, rs.awaitIdle(lasting, r))
}

// poll asks at an interval, and not at each change: every row makes several.
func (rs *Runs) poll(ctx context.Context, done func() (bool, error)) error {
	return new(pulse.Pulse).Poll(ctx, pollInterval, 2*identity.MaxApprovalLife, done)
}

// whenReady has a player wait for the run's approval.
func (rs *Runs) whenReady(player Player) Player {
	return func(ctx context.Context, p *Part) error {
		err := rs.poll(ctx, func() (bool, error) {
			s, err := rs.standingOf(rs.c.DB.Read(ctx, p.Run.Tenant), p.Run.ID)
			return !s.waits, err
		})
		if err = cmp.Or(err, p.Check(ctx)); err != nil {
			return err
		}
		return player(ctx, p)
	}
}

// awaitIdle waits a while for other nodes to finish the rows that they have in hand.
func (rs *Runs) awaitIdle(ctx context.Context, r *Run) error {
	return new(pulse.Pulse).Poll(ctx, pollInterval, Lease, func() (bool, error) {
		held, err := rs.isHeld(ctx, r)
		return !held, err
	})
}
