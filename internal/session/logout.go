package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"interlock/internal/gate"
	"interlock/internal/report/event"
)

const logoutRecordTimeout = 5 * time.Second

// signOut ends a halted session's sign-in at the target, if the policy says how.
func (l *login) signOut() {
	if l.target.Login == nil || l.target.Login.Logout == nil || !l.broker.Used() {
		return
	}
	logout := l.target.Login.Logout
	var play func(context.Context) error
	if len(logout.Steps) > 0 {
		play = l.playLogout
	}
	outcome := l.gate.SignOut(func(ctx context.Context, e gate.Event) error {
		return l.recorder.recordAfterEnd(ctx, event.Request{Event: e})
	}, play)
	if outcome.Status >= http.StatusBadRequest {
		outcome.Err = fmt.Errorf("it was answered with status %d", outcome.Status)
	}
	if outcome.StepsErr != nil {
		outcome.Err = errors.Join(fmt.Errorf("its steps failed, so it was sent bare: %w", outcome.StepsErr), outcome.Err)
	}
	record := event.Logout{Request: logout.Request, Status: outcome.Status}
	if outcome.Err != nil {
		record.Error = l.broker.Redact(outcome.Err.Error())
		slog.Warn("a logout failed, so the sign-in may last until the target ends it; the session's trail says why", "session", l.scope.Session, "request", logout.Request, "status", outcome.Status)
	}
	ctx, cancel := context.WithTimeout(context.Background(), logoutRecordTimeout)
	defer cancel()
	if err := l.recorder.recordAfterEnd(ctx, record); err != nil {
		slog.Warn("a logout could not be recorded", "error", err)
	}
}

func (l *login) playLogout(ctx context.Context) error {
	give := func(in input) error {
		in.record = event.Action{Action: in.action.Action, Element: in.plan.Element, By: string(byInterlock)}
		_, err := l.pipeline.give(ctx, bySignOut, in)
		return err
	}
	for _, step := range l.target.Login.Logout.Steps {
		a, err := l.actionFor(ctx, step, nil)
		if err != nil {
			return err
		}
		if a.Kind == "wait" {
			a.Seconds = 5
		}
		plan, err := l.surface.Plan(ctx, a)
		if err == nil {
			err = give(input{action: a, plan: plan})
		}
		// A half-filled form asks before it is left, and some apps ask before they sign out.
		if answer, open := l.pipeline.planAnswer(ctx, true); err == nil && open {
			err = give(answer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
