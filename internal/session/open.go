package session

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"interlock/internal/audit"
	"interlock/internal/broker"
	"interlock/internal/change"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/store"
	"interlock/internal/surface"
	"interlock/internal/wire"
)

const maxTask = 4000

func (h *Host) open(ctx context.Context, actor identity.Actor, args OpenArgs, r *Result) error {
	target, err := h.engine.Policy.Target(actor.Tenant, args.Target)
	if err != nil {
		return err
	}
	if len(args.Task) > maxTask {
		return fault.New(fault.InvalidAction, "task is longer than %d bytes", maxTask).Next("Say it in a sentence or two.")
	}
	if err := checkResource(target, args.Resource); err != nil {
		return err
	}
	scope := effect.NewScope(actor, target, args.Task)
	scope.Resource = args.Resource
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return err
	}
	var loginErr error
	err = s.call(r, func(ctx context.Context, s *session) error {
		if loginErr = s.signIn(ctx); loginErr != nil {
			s.stop("error", "the login failed: "+loginErr.Error())
			return loginErr
		}
		r.Session = s.scope.Session
		var err error
		if start := cmp.Or(args.Resource, target.Start); !args.Blank && (start != "" || target.Login == nil && target.Base() != "") {
			err = s.goTo(ctx, cmp.Or(start, "/"))
		}
		return cmp.Or(s.observe(ctx, surface.Query{}, false, r), err)
	})
	if why, _ := errors.AsType[stopReason](context.Cause(s.life)); why.violation != nil {
		return why.violation
	}
	if loginErr != nil && !errors.Is(loginErr, context.Canceled) {
		return loginErr
	}
	return err
}

func checkResource(target *policy.Target, resource string) error {
	if resource == "" {
		return nil
	}
	u, err := wire.ParseURL("http://target" + resource)
	if err != nil || !strings.HasPrefix(resource, "/") || strings.HasPrefix(resource, "//") || u.Path != resource || !target.InScope(resource, "") {
		return fault.New(fault.DestinationDenied, "%q is not a resource of %s", fault.Clip(resource, 100), target.Name()).
			Next("Give a path that matches one of %q, or leave resource out.", target.Resources)
	}
	return nil
}

// start returns a running, recorded session whose turn is the caller's.
func (h *Host) start(ctx context.Context, target *policy.Target, scope effect.Scope) (_ *session, err error) {
	s := &session{
		host: h, scope: scope, target: target, broker: broker.New(target), lastCall: time.Now(), patience: surface.Rendering,
		stopped: make(chan struct{}), turn: make(chan struct{}, 1), held: map[string]change.Proposal{},
	}
	s.life, s.cancel = context.WithCancelCause(context.Background())
	s.turn <- struct{}{}
	if s.gate, err = gate.New(gate.Config{
		Target: target, Broker: s.broker, Network: h.engine.Sources.Network, Resource: scope.Resource, Record: s.recordRequest,
		Violation: func(cause *fault.Error) { s.cancel(stopReason{"violation", cause.Message, cause}) },
	}); err != nil {
		return nil, err
	}
	if err := h.admit(s); err != nil {
		return nil, err
	}
	config := surface.Config{Exit: s.gate, Dialog: s.onDialog, Popups: target.Popups, Mask: target.Mask}
	if target.Downloads {
		config.Download = s.onDownload
	}
	if s.surface, err = h.surfaces[target.Surface](ctx, config); err == nil {
		s.scope.Release = change.Hash(h.build, s.surface.Build(), target.Revision())
		if err = s.register(ctx); err != nil {
			s.surface.Close()
		}
	}
	if err != nil {
		s.stop("error", err.Error())
		s.gate.Close()
		h.forget(s)
		close(s.stopped)
		return nil, err
	}
	go s.supervise()
	return s, nil
}

func (s *session) register(ctx context.Context) error {
	en, now := s.host.engine, time.Now()
	return en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) error {
		if err := tx.AddSession(store.Session{
			ID: s.scope.Session, ActorID: s.scope.Actor.ID, Target: s.scope.Target, OpenedAt: now.UnixMilli(), LeaseUntil: now.Add(lease).UnixMilli(),
		}); err != nil {
			return err
		}
		_, err := en.Log.Append(tx, audit.Entry{Session: s.scope.Session, Kind: "session.opened", Content: audit.Fields{
			"scope": s.scope, "level": s.target.Level, "program": s.surface.Build(),
		}})
		return err
	})
}

// goTo opens a page that the policy chose, so no level limits it and no write follows from it.
func (s *session) goTo(ctx context.Context, address string) error {
	url, err := wire.Resolve(s.target.Base(), address)
	if err != nil {
		return fault.New(fault.InvalidAction, "%q cannot be opened: %v", address, err).Next("Give the target an origin with no wildcard.")
	}
	_, err = s.perform(ctx, byInterlock, surface.Action{Kind: "navigate", URL: url, Step: &surface.Locator{}})
	return err
}
