package runner

import (
	"context"
	"encoding/json"
	"time"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/surface"
)

// closingMargin is the least of a session's time that a row may start in.
const closingMargin = 3 * time.Minute

// A driver makes the tool calls, in one session after another.
type driver struct {
	host  *session.Host
	actor identity.Actor
	open  session.OpenArgs

	session     string
	actionsLeft int
	until       time.Time
}

func (d *driver) call(ctx context.Context, tool string, args any) (*session.Result, error) {
	raw, _ := json.Marshal(args) // plain data
	r := d.host.Call(ctx, d.actor, tool, raw)
	if r.Error != nil {
		return r, r.Error
	}
	return r, nil
}

// actionsOf is the most that playing an operation takes: its steps, and a wait for its write.
func actionsOf(op *policy.Operation) int { return len(op.Steps) + 1 }

// makeRoom opens a new session unless the present one can finish all of these operations.
func (d *driver) makeRoom(ctx context.Context, ops []*policy.Operation) error {
	needed := 0
	for _, op := range ops {
		needed += actionsOf(op)
	}
	if d.session != "" && needed <= d.actionsLeft && time.Now().Before(d.until) {
		return nil
	}
	d.close(ctx)
	r, err := d.call(ctx, session.ToolOpen, d.open)
	if d.session = r.Session; err != nil {
		return err
	}
	life := time.Duration(r.Limits.Seconds) * time.Second
	d.actionsLeft, d.until = r.Limits.Actions, time.Now().Add(life-min(closingMargin, life/2))
	return nil
}

func (d *driver) close(ctx context.Context) {
	if d.session != "" {
		_, _ = d.call(context.WithoutCancel(ctx), session.ToolClose, session.InSession{Session: d.session}) // it ends by itself otherwise
	}
	d.session = ""
}

// stage plays a row up to its held write, and returns that effect. It returns none if the id has another holder.
func (d *driver) stage(ctx context.Context, op *policy.Operation, row effect.Row) (held string, err error) {
	in := session.InSession{Session: d.session}
	r, err := d.call(ctx, session.ToolPrepare, session.PrepareArgs{InSession: in, Operation: op.Name(), OperationID: row.ID, Params: row.Params})
	switch {
	case err != nil || r.Effect.Session != d.session || r.Effect.State != effect.Prepared:
		return "", err
	case r.Effect.Approval == effect.ApprovalRequired:
		return "", fault.New(fault.NeedsPerson, "its approval no longer stands, or a file of it has changed").Next("Run the same command to ask again.")
	}
	d.actionsLeft -= actionsOf(op)
	id := r.Effect.ID
	if _, err = d.call(ctx, session.ToolStage, session.StageArgs{InSession: in, Observation: &r.Observation, Actions: []surface.Action{{Kind: "play", Effect: id, Unseen: op.Readback != nil && op.Then == ""}}}); err != nil {
		return "", err
	}
	return id, nil
}
