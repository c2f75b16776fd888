package session

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
)

const (
	// checkInterval is how soon a session that is doing nothing learns that it must stop.
	checkInterval = 400 * time.Millisecond
	// lease is how long after its node's death a session is known to have ended.
	lease = 12 * time.Second
)

// The supervisor runs beside a session. It renews the lease, enforces the time limits and kill switches, and takes the session down.
type supervisor struct {
	*env
	core   *core.Core
	clock  *clock
	camera *camera
	login  *login
}

// run returns once the session has ended.
func (s supervisor) run() {
	ctx := s.life.ctx
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	for !s.life.stopping() {
		select {
		case <-ctx.Done():
		case <-s.surface.Done():
			s.life.stop("error", s.surface.Err().Error())
		case <-tick.C:
			s.obeySwitches(ctx)
			if err := s.checkLimits(ctx); err != nil && !s.life.stopping() {
				slog.Warn("a session could not be renewed", "error", err)
			}
		}
	}
	s.takeDown()
}

// takeDown shuts the gate first, and signs out only once the end is recorded, since that takes time.
func (s supervisor) takeDown() {
	s.gate.Halt()
	s.life.turn <- struct{}{} // for good, so that no call starts another screenshot
	s.camera.finish()
	if err := s.core.Stopper.EndSession(s.life.ctx, s.tenant(), s.scope.Session, s.life.reason().Ending); err != nil {
		slog.Warn("a session's end could not be recorded", "error", err)
	}
	s.login.signOut()
	s.gate.Close()
	s.surface.Close()
	go func() {
		s.gate.AwaitSends() // an answer must still be scrubbed
		s.broker.Forget()
	}()
}

// obeySwitches acts on what was switched off while the session was doing nothing that would have asked.
func (s supervisor) obeySwitches(ctx context.Context) {
	s.recorder.stopIfForbidden(ctx)
	s.gate.CutStreams(func(address string, writes bool) bool {
		return s.recorder.permit(ctx, authority.Need{Read: true, Write: writes, Address: address}) != nil
	})
}

func (s supervisor) checkLimits(ctx context.Context) error {
	now := time.Now()
	//without:lifetime s.scope.Expires = now.Add(time.Hour)
	row, err := s.core.Registry.Row(ctx, s.tenant(), s.scope.Session)
	lifetime, _, _ := s.target.Limits.Durations()
	switch {
	case now.After(s.scope.Expires):
		s.life.stop("duration", "it reached its limit of "+lifetime.String())
	case err != nil:
		return err
	case row.EndReason != "":
		s.life.stop(row.EndReason, "it was ended elsewhere")
	case time.UnixMilli(row.LeaseUntil).Sub(now) < lease*3/4:
		err = s.recorder.journal.Renew(ctx, s.scope, now.Add(lease))
	}
	if s.life.stopping() {
		return err
	}
	return cmp.Or(s.checkPace(ctx, row.Paused()), err)
}

// checkPace ends an idle session, and reports one that has stalled.
func (s supervisor) checkPace(ctx context.Context, paused bool) error {
	_, maxIdle, maxStall := s.target.Limits.Durations()
	idle, stall := s.clock.tick(paused || s.waitsForPerson(ctx), s.life.inUse(), maxStall)
	if idle > maxIdle {
		s.life.stop("idle", "it was not used for "+maxIdle.String())
		return nil
	}
	if stall == nil {
		return nil
	}
	slog.Warn("a session has made no progress", "session", s.scope.Session, "for", maxStall, "actions", stall.Actions)
	s.tell("stalled", fmt.Sprintf("the session made no progress for %s; tell the user where you are, or close it", maxStall))
	stall.URL = s.shownPage()
	return s.recorder.recordNow(ctx, *stall, nil)
}

// waitsForPerson is false if the store fails, which is no reason to live longer.
func (s supervisor) waitsForPerson(ctx context.Context) bool {
	if open, err := s.core.Proposals.Open(ctx, s.scope); err == nil && slices.ContainsFunc(open, (*effect.Effect).Awaiting) {
		return true
	}
	id := s.clock.lastTable()
	if id == "" {
		return false
	}
	table, err := s.core.Tables.Get(ctx, s.scope.Actor, id)
	return err == nil && table.State == api.Requested
}
