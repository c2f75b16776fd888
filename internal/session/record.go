package session

import (
	"context"

	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// Recorded is what a session's page shows of Record.
type Recorded struct {
	// On is set while the person who has the controls is recording.
	On bool
	// HasLogin is set if a sign-in has been recorded.
	HasLogin bool
}

// Recorded says where a session's recording stands. It does not wait for the session's turn.
func (h *Host) Recorded(ctx context.Context, person identity.Actor, id string) (Recorded, error) {
	if err := h.core.Oversight.CheckReach(ctx, person, identity.Read, id); err != nil {
		return Recorded{}, err
	}
	s := h.live.find(person.Tenant, id)
	if s == nil {
		return Recorded{}, ErrElsewhere
	}
	return Recorded{On: s.takeOver.isRecording.Load(), HasLogin: s.takeOver.hasLogin.Load()}, nil
}

// setRecording logs that the person pressed Record, or stopped it, and then does so.
func (t *takeOver) setRecording(ctx context.Context, kind string) error {
	starts := kind == surface.StartRecording
	if starts && (t.target.Surface != policy.Browser || t.target.Strict()) {
		return fault.New(fault.UnsupportedAction, "only a web app with no profile can be recorded").Next("Write its steps in the policy.")
	}
	if starts == t.isRecording.Load() {
		return nil
	}
	if err := t.recorder.record(ctx, registry.Live, event.PersonActed{By: *t.person, Kind: kind}); err != nil {
		return err
	}
	if starts {
		t.gate.TakeSignIns() // they were made before it
		t.login = shownLogin{}
		t.hasLogin.Store(false)
		t.pipeline.teller.recording = &recording{env: t.env, pipeline: t.pipeline, login: &t.login, hasLogin: &t.hasLogin}
		t.isRecording.Store(true)
	} else {
		t.stopRecording(ctx)
	}
	return nil
}

// stopRecording forgets the steps. A write that was caught meanwhile has its own copy.
func (t *takeOver) stopRecording(ctx context.Context) {
	if teller := t.pipeline.teller; teller.recording != nil {
		teller.recording.closeEdit(ctx, surface.Plan{})
		teller.recording = nil
		teller.route.restart()
	}
	t.isRecording.Store(false)
}
