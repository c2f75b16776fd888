package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// keepSignIn stores the cookies of a person's sign-in, for later sessions on the target.
func (s *session) keepSignIn(ctx context.Context, person identity.Actor, keep time.Duration) error {
	target, err := s.currentTarget(ctx)
	if err != nil {
		return err
	}
	kept := authority.SignIn{
		Target: s.scope.Target, Origin: s.origin(), Account: s.scope.Account, By: person.Name, Session: s.scope.Session,
		Until: time.Now().Add(keep), Cookies: s.broker.Export(target.Admits),
	}
	kept.BindTo(s.scope)
	en := s.host.engine
	return en.DB.Write(ctx, person.Tenant, func(tx *store.Tx) error { return en.Authority.KeepSignIn(tx, kept) })
}

func (s *session) origin() string { return strings.TrimSuffix(s.target.Base(), "/") }

// resumeSignIn starts a session with the sign-in that a person kept for its target, or says why one is not used.
func (s *session) resumeSignIn(ctx context.Context) error {
	if s.target.Login != nil || s.target.Surface != policy.Browser {
		return nil
	}
	en := s.host.engine
	all, err := en.Authority.SignInsAt(en.DB.Read(ctx, s.tenant()), s.scope, s.origin())
	if len(all) == 0 || err != nil {
		return err
	}
	kept := all[max(0, slices.IndexFunc(all, func(kept authority.SignIn) bool { return kept.Target == s.scope.Target }))]
	unused := fault.New(fault.NeedsPerson, "a sign-in is kept for %s, and was not used", s.origin())
	switch refusal := kept.CheckUse(s.scope); {
	case !s.target.TakeOver.SignIn:
		s.tell(unused.Next("The target needs `take_over: {sign_in: true}` in the policy; tell the user.").Notice())
	case kept.Target != s.scope.Target:
		s.tell(unused.Next("It was kept for another target. Ask the user to take over, sign in, and keep the sign-in for this one.").Notice())
	case refusal != nil:
		s.tell(refusal.Notice())
	default:
		if err := s.record(ctx, effect.SignInResumed, audit.Fields{"kept_by": kept.By, "kept_in": kept.Session}); err != nil {
			return err
		}
		return s.broker.Import(kept.Cookies)
	}
	return nil
}
