package runner

import (
	"context"
	"time"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// closingMargin is the least of a session's time that a row may start in.
const closingMargin = 3 * time.Minute

// sessions plays rows in one session after another, as each runs out of time or actions.
type sessions struct {
	*driver.Driver
	args api.OpenArgs
	// opened is told of each new session.
	opened func(ctx context.Context, session string) error

	actionsLeft int
	until       time.Time
}

// actionsOf is the most that playing an operation takes: its steps, and a wait for its write.
func actionsOf(op *policy.Operation) int { return len(op.Steps) + 1 }

// makeRoom opens a new session unless the present one can finish all of these operations.
func (s *sessions) makeRoom(ctx context.Context, ops []*policy.Operation) error {
	needed := 0
	for _, op := range ops {
		needed += actionsOf(op)
	}
	if s.Session != "" && needed <= s.actionsLeft && time.Now().Before(s.until) {
		return nil
	}
	s.end(ctx)
	r, err := s.Open(ctx, s.args)
	if err != nil {
		return err
	}
	life := time.Duration(r.Limits.Seconds) * time.Second
	s.actionsLeft, s.until = r.Limits.Actions, time.Now().Add(life-min(closingMargin, life/2))
	return s.opened(ctx, s.Session)
}

func (s *sessions) end(ctx context.Context) {
	if s.Session != "" {
		_, _ = s.Close(context.WithoutCancel(ctx)) // it ends by itself otherwise
	}
	s.Session = ""
}

// play plays a row up to its held write, and returns that effect. It returns none if the id has another holder.
func (s *sessions) play(ctx context.Context, op *policy.Operation, row api.Row) (held string, err error) {
	r, err := s.Prepare(ctx, op.Name(), row)
	switch {
	case err != nil || r.Effect.Session != s.Session || r.Effect.State != api.Prepared:
		return "", err
	case r.Effect.Approval == api.ApprovalRequired:
		return "", fault.New(fault.NeedsPerson, "its approval no longer stands, or a file of it has changed").Next("Run it again, to ask again.")
	}
	s.actionsLeft -= actionsOf(op)
	if _, err = s.Stage(ctx, api.Action{Kind: "play", Effect: r.Effect.ID, Unseen: op.Readback != nil && op.Then == ""}); err != nil {
		return "", err
	}
	return r.Effect.ID, nil
}
