package session

import (
	"context"
	"log/slog"

	"interlock/internal/core/effect"
)

// pause keeps the session from acting until a person resumes it. One that cannot be paused ends.
func (s *session) pause(ctx context.Context, reason, detail string) error {
	why := effect.Pause{Reason: reason, Detail: s.broker.Redact(detail)}
	if err := s.host.engine.PauseSession(ctx, s.tenant(), s.scope.Session, why); err != nil {
		s.stop("error", "it could not be paused: "+err.Error())
		return err
	}
	slog.Warn("a session is paused until a person resumes it", "session", s.scope.Session, "reason", reason)
	return why.Refusal(s.scope.Session)
}

// tellStatus says in r whether one of the caller's sessions is paused or has ended.
func (h *Host) tellStatus(ctx context.Context, tenant, id string, r *Result) {
	if status, err := h.engine.Status(h.engine.DB.Read(context.WithoutCancel(ctx), tenant), id); err == nil {
		r.Paused, r.Ended = status.Paused, status.Ended
	}
}
