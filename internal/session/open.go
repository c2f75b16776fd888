package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const maxTask = 4000

func (h *Host) open(ctx context.Context, actor identity.Actor, args OpenArgs, r *Result) error {
	if len(args.Task) > maxTask {
		return fault.New(fault.InvalidAction, "task is longer than %d bytes", maxTask).Next("Say it in a sentence or two.")
	}
	scope, target, err := h.authorise(ctx, actor, args)
	if err != nil {
		refused := audit.Entry{Kind: "session.refused", Content: audit.Fields{"actor": actor, "target": fault.Clip(args.Target, 80), "error": fault.From(err)}}
		return cmp.Or(h.engine.Log.Record(ctx, actor.Tenant, refused), err)
	}
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return err
	}
	var loginErr error
	err = s.call(r, func(ctx context.Context, s *session) error {
		if loginErr = s.resumeSignIn(ctx); loginErr == nil {
			loginErr = s.signIn(ctx)
		}
		if loginErr != nil {
			s.stop("error", "the login failed: "+loginErr.Error())
			return loginErr
		}
		s.offer(r)
		var err error
		if start := target.Opening(args.Resource); !args.Blank && start != "" {
			err = s.goTo(ctx, start)
		}
		return cmp.Or(s.observe(ctx, surface.Query{}, false, r), err)
	})
	s.markProgress()
	if why, _ := errors.AsType[stopReason](context.Cause(s.life)); why.violation != nil {
		return why.violation
	}
	if loginErr != nil && !errors.Is(loginErr, context.Canceled) {
		return loginErr
	}
	return err
}

// authorise decides before anything is started or disclosed.
func (h *Host) authorise(ctx context.Context, actor identity.Actor, args OpenArgs) (effect.Scope, *policy.Target, error) {
	a := h.engine.Authority
	scope, err := a.Scope(ctx, authority.Request{Actor: actor, User: args.User, Target: args.Target, Account: args.Account, Task: args.Task})
	if err != nil {
		return scope, nil, err
	}
	target, err := a.Choose(ctx, &scope, func(t *policy.Target) (string, error) { return h.Program(ctx, t) })
	if err != nil {
		return scope, nil, err
	}
	scope.Resource = args.Resource
	need := authority.Need{Read: true}
	if !target.Strict() {
		need.Address = target.Base()
	}
	if err := checkResource(target, args.Resource); err != nil {
		return scope, target, err
	}
	return scope, target, a.Permit(h.engine.DB.Read(ctx, actor.Tenant), scope, need)
}

// offer tells the agent of its session, and what it may do there.
func (s *session) offer(r *Result) {
	r.Session, r.Limits = s.scope.Session, &Limits{Level: int(s.scope.Level), Actions: s.target.Limits.Actions, Seconds: int(time.Until(s.scope.Expires).Seconds())}
	r.Surface = s.target.Surface
	for _, name := range slices.Sorted(maps.Keys(s.target.Operations)) {
		if op := s.target.Operations[name]; s.scope.Offers(name) {
			r.Operations = append(r.Operations, Offer{Name: name, Description: op.Description, Params: op.Params, Playable: len(op.Steps) > 0, Then: op.Then})
		}
	}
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

// goTo opens a page or an app that the policy chose, so no level limits it and no write follows from it.
func (s *session) goTo(ctx context.Context, address string) (err error) {
	step := s.target.Entry(address)
	a := surface.Action{Kind: step.Kind, App: step.App, Step: &surface.Locator{}}
	if step.URL != "" {
		if a.URL, err = wire.Resolve(s.target.Base(), step.URL); err != nil {
			return fault.New(fault.InvalidAction, "%q cannot be opened: %v", address, err).Next("Give the target an origin with no wildcard.")
		}
	}
	_, err = s.perform(ctx, byInterlock, a)
	return err
}
