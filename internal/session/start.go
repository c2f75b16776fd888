package session

import (
	"context"
	"errors"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

// start returns a running, recorded session whose turn is the caller's.
func (h *Host) start(ctx context.Context, target *policy.Target, scope effect.Scope) (*session, error) {
	deadline := time.Now().Add(h.capacity.Queue)
	leave, err := h.queue(ctx, scope)
	if err != nil {
		return nil, err
	}
	defer leave()
	for {
		if s, err := h.tryToStart(ctx, target, scope, deadline); !errors.Is(err, errOvertaken) {
			return s, err
		}
	}
}

func (h *Host) tryToStart(ctx context.Context, target *policy.Target, scope effect.Scope, deadline time.Time) (_ *session, err error) {
	target = target.For(scope.Who(), scope.Level)
	s := &session{
		host: h, scope: scope, target: target, broker: broker.New(target), lastCall: time.Now(), pace: pace{progressAt: time.Now()}, patience: surface.Rendering,
		stopped: make(chan struct{}), turn: make(chan struct{}, 1), held: map[string]change.Proposal{}, watchers: map[string]time.Time{},
	}
	s.life, s.cancel = context.WithCancelCause(context.Background())
	s.turn <- struct{}{}
	if err = h.awaitRoom(ctx, s, deadline); err == nil {
		err = h.admit(s)
	}
	if err == nil {
		err = s.seal(ctx)
	}
	if err != nil {
		s.stop("error", err.Error())
		h.forget(s)
		close(s.stopped)
		return nil, err
	}
	go s.supervise()
	return s, nil
}

// seal gives the session its gate and its surface, and records it.
func (s *session) seal(ctx context.Context) (err error) {
	h, target := s.host, s.target
	ready := h.spares.take(target.Surface)
	if s.gate, err = gate.New(gate.Config{
		Target: target, Broker: s.broker, Network: h.engine.Sources.Network, Resource: s.scope.Resource, Record: s.recordRequest, Like: ready.lobby,
		Current: s.currentTarget, Notify: s.tell,
		Violation: func(cause *fault.Error) {
			s.cancel(stopReason{effect.Ending{Reason: "violation", Detail: cause.Message}, cause})
		},
	}); err != nil {
		return err
	}
	config := surface.Config{Exit: s.gate, Dialog: s.onDialog, Popups: target.Popups, Mask: target.Mask, Setup: setupOf(target, s.scope.Resource)}
	config.Private = s.hiddenTexts
	config.Scrub = func(text string) string { return s.broker.Scrubber().String(text) }
	if target.Downloads {
		config.Download = s.onDownload
	}
	if s.surface, err = ready.open(ctx, h.surfaces[target.Surface], config); err == nil {
		h.programs.Store(programKey(target), s.surface.Build())
		s.scope.SetProgram(s.surface.Build())
		if err = s.register(ctx); err != nil {
			s.surface.Close()
		}
	}
	if err != nil {
		s.gate.Close()
	}
	return err
}

func (s *session) register(ctx context.Context) error {
	en := s.host.engine
	return en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) error {
		if !s.scope.Reader {
			if err := s.host.checkTenantRoom(tx); fault.Is(err, fault.LimitReached) {
				return errOvertaken
			} else if err != nil {
				return err
			}
		}
		if err := en.Authority.Permit(tx, s.scope, authority.Need{}); err != nil {
			return err
		}
		if err := tx.AddSession(s.scope.Row(time.Now().Add(lease).UnixMilli())); err != nil {
			return err
		}
		if len(s.target.Operations) > 0 {
			if err := en.Authority.Keep(tx, s.target); err != nil {
				return err
			}
		}
		_, err := en.Log.Append(tx, audit.Entry{Session: s.scope.Session, Kind: "session.opened", Content: audit.Fields{"scope": s.scope}})
		return err
	})
}

// currentTarget returns the session's target with what has been added to it since.
func (s *session) currentTarget(ctx context.Context) (*policy.Target, error) {
	en := s.host.engine
	return en.Authority.Extended(en.DB.Read(ctx, s.tenant()), s.target)
}
