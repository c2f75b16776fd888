package session

import (
	"cmp"
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// ShowRound opens a fresh session in which an admin looks around a target, and gives them its controls.
// Their likely reads pass, and are listed for them to remember. No agent can ever act in it.
func (h *Host) ShowRound(ctx context.Context, admin identity.Actor, name string) (id string, err error) {
	if err := h.core.Authority.Check(ctx, admin, authority.AdminLoosens); err != nil {
		return "", err
	}
	scope, target, err := h.authorise(ctx, admin, api.OpenArgs{Target: name, Task: "Show Interlock round"})
	if err != nil {
		return "", err
	}
	if !target.RemembersReads() {
		return "", fault.New(fault.InvalidInput, "%s is no web app, or its profile remembers no reads", target.Name()).Next("Choose another target.")
	}
	scope.Round = true
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return "", err
	}
	err = h.finishTurn(s, &api.Result{}, func(ctx context.Context, s *session) error {
		if err := s.login.begin(ctx, ""); err != nil {
			return err
		}
		s.gate.TakenOver(true)
		return s.pipeline.goTo(ctx, cmp.Or(target.Opening(""), "/"))
	})
	if err == nil {
		err = h.TakeOver(ctx, admin, scope.Session, "")
	}
	if err != nil {
		s.life.stop("error", err.Error())
		return "", err
	}
	return scope.Session, nil
}
