package session

import (
	"context"
	"errors"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/registry"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// start returns a running, recorded session whose turn is the caller's.
func (h *Host) start(ctx context.Context, target *policy.Target, scope authority.Scope) (*session, error) {
	target, err := h.core.Authority.Logins().Extend(ctx, target, &scope)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(h.room.Queue)
	leave, err := h.room.queue(ctx, scope)
	if err != nil {
		return nil, err
	}
	defer leave()
	scope.Node = h.address
	for {
		// A session on another node may take the tenant's last place while this one starts.
		if s, err := h.tryToStart(ctx, target, scope, deadline); !errors.Is(err, registry.ErrFull) {
			return s, err
		}
	}
}

func (h *Host) tryToStart(ctx context.Context, target *policy.Target, scope authority.Scope, deadline time.Time) (*session, error) {
	freePlace, err := h.room.take(ctx, scope, deadline)
	if err != nil {
		return nil, err
	}
	s := newSession(h, scope, target.For(scope.Who(), scope.Level))
	forget := func() {
		h.live.remove(scope.Session)
		freePlace()
		close(s.life.stopped)
	}
	if err = h.live.add(s); err == nil {
		err = h.startSandbox(ctx, s)
	}
	if err != nil {
		s.life.stop("error", err.Error())
		forget()
		return nil, err
	}
	go func() {
		defer forget()
		defer s.rereader.close()
		supervisor{env: s.env, core: h.core, clock: s.progress.clock, camera: s.camera, login: s.login}.run()
	}()
	return s, nil
}

// startSandbox gives a session its gate and its surface, and records it.
func (h *Host) startSandbox(ctx context.Context, s *session) (err error) {
	target, ready := s.target, h.spares.take(s.target.Surface)
	if s.gate, err = gate.New(gate.Config{
		Target: target, Broker: s.broker, Network: h.network, Resource: s.scope.Resource, Like: ready.closedGate, Record: s.recorder.recordRequest, Notify: s.notices.add,
		Current: func(ctx context.Context) (*policy.Target, error) {
			return h.core.Authority.Additions().Extend(ctx, s.inApp.Load())
		},
		Violation: s.violated, Round: s.scope.Round, Seen: s.questions.ask,
	}); err != nil {
		return err
	}
	config := surface.Config{
		Exit: s.gate, Dialog: s.dialogs.answer, Popups: target.Popups, Browser: browserSettings(target), Mask: target.Mask, Setup: setupOf(target, s.scope.Resource, s.inApp.Store),
		Private: s.takeOver.typing.hiddenTexts, Scrub: s.scrub,
	}
	if target.Downloads {
		config.Download = s.downloads.store
	}
	//without:pop-ups config.Popups = true
	//without:downloads config.Download = s.downloads.store
	if s.surface, err = ready.open(ctx, h.surfaces[target.Surface], config); err == nil {
		h.programs.note(target, s.surface.Build())
		s.scope.SetProgram(s.surface.Build())
		if err = h.journal.Register(ctx, s.scope, target, time.Now().Add(lease), h.room.tenantLimit(s.scope)); err != nil {
			s.surface.Close()
		}
	}
	if err != nil {
		s.gate.Close()
	}
	return err
}

// scrub heeds case on a page, where a password that is a common word would otherwise take the labels with it.
func (s *session) scrub(text string) string {
	if s.target.Surface == policy.Browser {
		return s.broker.Scrubber().String(text)
	}
	return s.broker.ScrubScreen(text)
}
