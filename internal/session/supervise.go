package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

const (
	// checkInterval is how soon a session that is doing nothing learns that it must stop.
	checkInterval = 400 * time.Millisecond
	// lease is how long after its node's death a session is known to have ended.
	lease = 12 * time.Second
)

type stopReason struct {
	effect.Ending
	violation *fault.Error
}

func (r stopReason) Error() string { return r.Detail }

// stop begins the session's end. The first reason stands.
func (s *session) stop(reason, detail string) {
	s.cancel(stopReason{Ending: effect.Ending{Reason: reason, Detail: detail}})
}

// stopOnPanic is for a deferred call, whose stack still shows where the panic began.
func (s *session) stopOnPanic(cause any) {
	detail := s.broker.Redact(fmt.Sprint("Interlock failed: ", cause))
	slog.Error(detail, "session", s.scope.Session, "stack", string(debug.Stack()))
	s.stop("error", detail)
}

// supervise keeps the session's lease and limits, and takes it down when it stops.
func (s *session) supervise() {
	defer close(s.stopped)
	defer s.host.forget(s)
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	for s.life.Err() == nil {
		select {
		case <-s.life.Done():
		case <-s.surface.Done():
			s.stop("error", s.surface.Err().Error())
		case <-tick.C:
			s.obey(s.life)
			if err := s.checkLimits(s.life); err != nil && s.life.Err() == nil {
				slog.Warn("a session could not be renewed", "error", err)
			}
		}
	}
	s.gate.Halt()
	s.turn <- struct{}{} // for good, so that no call starts another screenshot
	s.finishPictures()
	defer s.revoke() // once the end is recorded, since a logout takes time
	why, _ := errors.AsType[stopReason](context.Cause(s.life))
	if err := s.host.engine.EndSession(s.life, s.tenant(), s.scope.Session, why.Ending); err != nil {
		slog.Warn("a session's end could not be recorded", "error", err)
	}
}

func (s *session) checkLimits(ctx context.Context) error {
	db, now := s.host.engine.DB, time.Now()
	row, err := db.Read(ctx, s.tenant()).Session(s.scope.Session)
	lifetime, _, _ := s.target.Limits.Durations()
	switch {
	case now.After(s.scope.Expires):
		s.stop("duration", "it reached its limit of "+lifetime.String())
	case err != nil:
		return err
	case row.EndReason != "":
		s.stop(row.EndReason, "it was ended elsewhere")
	case time.UnixMilli(row.LeaseUntil).Sub(now) < lease*3/4:
		err = db.Write(ctx, s.tenant(), func(tx *store.Tx) error { return tx.RenewSession(s.scope.Session, now.Add(lease).UnixMilli()) })
	}
	if s.life.Err() != nil {
		return err
	}
	return cmp.Or(s.checkPace(ctx, row.Paused()), err)
}
