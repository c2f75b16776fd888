package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

// A pace is when a session last got somewhere. It is guarded by the session's mutex.
type pace struct {
	progressAt time.Time
	reported   bool // since then
	actions    int
	table      string // the latest that it asked a person to approve ahead
}

func (s *session) markProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pace.progressAt, s.pace.reported = time.Now(), false
}

func (s *session) waitsForPerson(ctx context.Context) bool {
	en := s.host.engine
	open, _ := en.Open(ctx, s.scope) // a failing store is no reason to live longer
	s.mu.Lock()
	id := s.pace.table
	s.mu.Unlock()
	if id != "" {
		if table, err := en.Get(ctx, s.scope.Actor, id); err == nil {
			open = append(open, table)
		}
	}
	return slices.ContainsFunc(open, (*effect.Effect).Awaiting)
}

// checkPace ends an idle session, and reports one that has stalled. Neither clock runs while it waits for a person.
func (s *session) checkPace(ctx context.Context, paused bool) error {
	waiting, now := paused || s.waitsForPerson(ctx), time.Now()
	_, maxIdle, maxStall := s.target.Limits.Durations()
	s.mu.Lock()
	if waiting {
		s.pace.progressAt = now
	}
	if inCall := len(s.turn) > 0; waiting || inCall {
		s.lastCall = now
	}
	idle, was := now.Sub(s.lastCall), s.pace
	stalled := !was.reported && now.Sub(was.progressAt) > maxStall
	s.pace.reported = was.reported || stalled
	s.mu.Unlock()
	if idle > maxIdle {
		s.stop("idle", "it was not used for "+maxIdle.String())
		return nil
	}
	if !stalled {
		return nil
	}
	slog.Warn("a session has made no progress", "session", s.scope.Session, "for", maxStall, "actions", was.actions)
	s.tell(fault.Notice{Code: "stalled", Message: fmt.Sprintf("the session made no progress for %s; tell the user where you are, or close it", maxStall)})
	return s.host.engine.Log.Record(ctx, s.tenant(), audit.Entry{Session: s.scope.Session, Kind: "session.stalled", Content: audit.Fields{
		"since": audit.Timestamp(was.progressAt.UnixMilli()), "actions": was.actions, "url": s.shownPage(),
	}})
}
