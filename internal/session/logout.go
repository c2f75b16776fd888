package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"interlock/internal/gate"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const lateRecordTimeout = 5 * time.Second

// revoke ends a halted session's sign-in at the target, takes down its browser and gate, and forgets its credentials.
func (s *session) revoke() {
	if login := s.target.Login; login != nil && login.Logout != nil && s.broker.Used() {
		s.signOut()
	}
	s.gate.Close()
	s.surface.Close()
	go func() {
		s.gate.AwaitSends() // an answer must still be scrubbed
		s.broker.Forget()
	}()
}

func (s *session) signOut() {
	logout := s.target.Login.Logout
	var play func(context.Context) error
	if len(logout.Steps) > 0 {
		play = s.playLogout
	}
	outcome := s.gate.SignOut(func(ctx context.Context, e gate.Event) error { return s.recordLate(ctx, "request."+e.Verdict, e) }, play)
	if outcome.Status >= http.StatusBadRequest {
		outcome.Err = fmt.Errorf("it was answered with status %d", outcome.Status)
	}
	facts := audit.Fields{"request": logout.Request, "status": outcome.Status}
	if outcome.StepsErr != nil {
		outcome.Err = errors.Join(fmt.Errorf("its steps failed, so it was sent bare: %w", outcome.StepsErr), outcome.Err)
	}
	if outcome.Err != nil {
		facts["error"] = s.broker.Redact(outcome.Err.Error())
		slog.Warn("a logout failed, so the sign-in may last until the target ends it; the session's trail says why", "session", s.scope.Session, "request", logout.Request, "status", outcome.Status)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lateRecordTimeout)
	defer cancel()
	if err := s.recordLate(ctx, "session.logout", facts); err != nil {
		slog.Warn("a logout could not be recorded", "error", err)
	}
}

// playLogout does not go through perform, which refuses a session that has ended.
func (s *session) playLogout(ctx context.Context) error {
	for _, step := range s.target.Login.Logout.Steps {
		a, err := s.actionFor(step, nil)
		if err != nil {
			return err
		}
		if a.Kind == "wait" {
			a.Seconds = 5
		}
		plan, err := s.surface.Plan(ctx, a)
		if err == nil {
			err = s.recordLate(ctx, "action", audit.Fields{"action": a, "element": plan.Element, "by": byInterlock})
		}
		if err == nil {
			err = plan.Run(ctx)
		}
		// A half-filled form asks before it is left, and some apps ask before they sign out.
		if question, noDialog := s.surface.Plan(ctx, surface.Action{Kind: "dialog", Accept: new(true)}); err == nil && noDialog == nil {
			err = question.Run(ctx)
		}
		if err != nil {
			return err
		}
		if err := s.surface.Settle(ctx, surface.Requests); err != nil {
			return err
		}
	}
	return nil
}
