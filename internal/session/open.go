package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const maxTask = 4000

func (h *Host) open(ctx context.Context, agent identity.Actor, args api.OpenArgs, r *result) error {
	if len(args.Task) > maxTask {
		return fault.New(fault.InvalidAction, "task is longer than %d bytes", maxTask).Next("Say it in a sentence or two.")
	}
	scope, target, err := h.authorise(ctx, agent, args)
	if err != nil {
		refused := audit.Entry{Content: event.SessionRefused{Actor: agent, Target: fault.Clip(args.Target, 80), Error: fault.From(err)}}
		return cmp.Or(h.journal.AppendShared(ctx, agent.Tenant, refused), err)
	}
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return err
	}
	var loginErr error
	err = h.finishTurn(s, &r.Result, func(ctx context.Context, s *session) (err error) {
		if loginErr = s.login.begin(ctx, ""); loginErr != nil {
			s.life.stop("error", "the login failed: "+loginErr.Error())
			return loginErr
		}
		if err := s.describe(ctx, &r.Result); err != nil {
			return err
		}
		if queued, _ := h.core.Proposals.CountQueued(ctx, s.scope); queued > 0 { // a store that fails, fails the look too
			s.tell(api.NoticeQueue, fmt.Sprintf("%d of your writes to this target wait in the queue, so the app does not show them yet; readback_target_state with no effect lists them", queued))
		}
		if start := target.Opening(args.Resource); !args.Blank && start != "" {
			err = s.pipeline.goTo(ctx, start)
		}
		if held := s.writes.collect(ctx, &r.Result); err == nil { // the page may be waiting for a read
			err = held
		}
		return cmp.Or(s.viewer.observe(ctx, surface.Query{}, false, &r.Result), err)
	})
	s.progress.clock.count(0, true)
	if violation := s.life.reason().violation; violation != nil {
		return violation
	}
	if loginErr != nil && !errors.Is(loginErr, context.Canceled) {
		return loginErr
	}
	return err
}

// authorise decides before anything is started or disclosed.
func (h *Host) authorise(ctx context.Context, agent identity.Actor, args api.OpenArgs) (authority.Scope, *policy.Target, error) {
	scope, err := h.core.Authority.Scope(ctx, authority.Request{Actor: agent, User: args.User, Target: args.Target, Account: args.Account, Task: args.Task})
	if err != nil {
		return scope, nil, err
	}
	target, err := h.core.Authority.Releases().Choose(ctx, &scope, func(t *policy.Target) (string, error) { return h.Program(ctx, t) })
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
	return scope, target, h.journal.Permit(ctx, scope, need)
}

// describe tells the agent of its session, and what it may do there.
func (s *session) describe(ctx context.Context, r *api.Result) error {
	r.Session, r.Surface = s.scope.Session, s.target.Surface
	r.Limits = &api.Limits{Level: int(s.scope.Level), Actions: s.target.Limits.Actions, Seconds: int(time.Until(s.scope.Expires).Seconds())}
	target, err := s.writes.saved.Extend(ctx, s.target)
	for _, op := range target.AllOperations() {
		if s.scope.Offers(op.Name()) {
			r.Operations = append(r.Operations, OfferOf(target, op))
		}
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
