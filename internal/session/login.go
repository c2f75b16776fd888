package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// login signs a session in, by the policy's steps or with a sign-in that a person kept, and signs it out at its end.
type login struct {
	*env
	pipeline *pipeline
	signIns  authority.SignIns
}

func (l *login) origin() string { return strings.TrimSuffix(l.target.Base(), "/") }

// begin gives a fresh session its sign-in, if it has one. With an account, as in gate.Account, it uses no other's that is kept.
func (l *login) begin(ctx context.Context, account string) error {
	if err := l.broker.UseCertificate(ctx, l.target.TLS); err != nil {
		return err
	}
	if err := l.resume(ctx, account); err != nil {
		return err
	}
	err := l.signIn(ctx)
	if account, saved := l.target.Login.Saved(); saved && err == nil {
		l.gate.SetAccount(account) // so that it may send what was queued under the sign-in that was shown
	} else if saved && (fault.Is(err, fault.LoginFailed) || fault.Is(err, fault.Drift)) {
		return fault.From(err).Next("Tell the user: the saved login's password or the app has changed. An admin can remove the login under Controls, and show it again.")
	}
	return err
}

// signIn plays the policy's login, if it has one. The page is given placeholders, never the secrets.
func (l *login) signIn(ctx context.Context) error {
	declared := l.target.Login
	if declared == nil {
		return nil
	}
	defer l.gate.SignIn()()
	if err := l.broker.UseAccount(ctx, l.origin(), declared); err != nil {
		return err
	}
	if len(declared.Steps) == 0 {
		if err := l.pipeline.goTo(ctx, cmp.Or(declared.Check, l.target.Start, "/")); err != nil {
			return err
		}
	}
	for i, step := range declared.Steps {
		a, err := l.actionFor(ctx, step, nil)
		if err == nil && step.SecretSource() != "" {
			*a.Text, err = l.broker.Placeholder(ctx, step)
		}
		if err == nil {
			_, err = l.pipeline.perform(ctx, byInterlock, a)
		}
		if fault.Is(err, fault.Drift) {
			drift := fault.From(err).Next("If an earlier step gave a secret, the target may have refused it. Check that, and the login's steps in the policy.")
			drift.Message = fmt.Sprintf("step %d of the login: %s", i+1, drift.Message)
			return drift
		}
		if err != nil {
			return err
		}
	}
	return l.confirm(ctx)
}

// confirm returns nil if the login has worked.
func (l *login) confirm(ctx context.Context) error {
	for _, expect := range l.target.Login.Expect {
		err := l.pipeline.waitFor(ctx, expect.Text, 5)
		if fault.Is(err, fault.NotFound) && l.broker.Unsent() == "" {
			return fault.New(fault.LoginFailed, "after the login, the page does not show %q", expect.Text).
				Next("Check the account's password, and the login's steps and expect in the policy.")
		} else if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	if request := l.broker.Unsent(); request != "" {
		return fault.New(fault.LoginFailed, "the page never sent the secret, as typed, in %s", request).
			Next("Check the login's steps and request. The broker cannot sign in to a page that hashes the password.")
	}
	// Under a misspelt name, the page has been given the real token.
	if names := l.broker.Unissued(); len(names) > 0 {
		return fault.New(fault.LoginFailed, "no reply during the login had the tokens %q", names).
			Next(`Correct login.tokens in the policy: each is a whole path, as in data.access_token, or "header:Name".`)
	}
	return nil
}

// keep stores the cookies and the storage that a person's sign-in has for the admitted origins, for later sessions on the target.
func (l *login) keep(ctx context.Context, person identity.Actor, admitted *policy.Target, life time.Duration) error {
	kept := authority.SignIn{
		Target: l.scope.Target, Origin: l.origin(), Account: l.scope.Account, By: person.Name, Session: l.scope.Session,
		Until: time.Now().Add(life), Cookies: l.broker.Export(admitted.Admits), Name: l.gate.Account(),
	}
	if now, err := l.surface.Plan(ctx, keyboardProbe); err == nil { // or what was last seen stands
		l.noteKept(now.Surroundings)
	}
	kept.Storage, _ = json.Marshal(l.storage.of(admitted, func(string) bool { return false })) // plain data
	kept.BindTo(l.scope)
	return l.signIns.Keep(ctx, person, kept)
}

// resume starts a session with the sign-in that a person kept for its target, or says why one is not used.
func (l *login) resume(ctx context.Context, account string) error {
	if l.target.Login != nil || l.target.Surface != policy.Browser {
		return nil
	}
	all, err := l.signIns.At(ctx, l.scope, l.origin())
	if len(all) == 0 || err != nil {
		return err
	}
	kept := all[max(0, slices.IndexFunc(all, func(kept authority.SignIn) bool { return kept.Target == l.scope.Target }))]
	unused := fault.New(fault.NeedsPerson, "a sign-in is kept for %s, and was not used", l.origin())
	switch refusal := kept.CheckUse(l.scope); {
	case !l.target.TakeOver.SignIn:
		l.notices.add(unused.Next("The target needs `take_over: {sign_in: true}` in the policy; tell the user.").Notice())
	case kept.Target != l.scope.Target:
		l.notices.add(unused.Next("It was kept for another target. Ask the user to take over, sign in, and keep the sign-in for this one.").Notice())
	case account != "" && account != kept.Name:
	case refusal != nil:
		l.notices.add(refusal.Notice())
	default:
		if err := l.recorder.record(ctx, registry.Live, registry.SignInResumed{KeptBy: kept.By, KeptIn: kept.Session}); err != nil {
			return err
		}
		if err := l.broker.Import(kept.Cookies); err != nil {
			return err
		}
		l.gate.SetAccount(kept.Name)
		return l.restoreStorage(ctx, kept.Storage)
	}
	return nil
}

func (l *login) restoreStorage(ctx context.Context, kept json.RawMessage) error {
	var all []surface.Storage
	web, isWeb := l.surface.(surface.Web)
	if !isWeb || kept == nil {
		return nil
	}
	if err := json.Unmarshal(kept, &all); err != nil {
		return err
	}
	for _, one := range all {
		l.noteKept(surface.Surroundings{Storage: &one})
	}
	return web.Restore(ctx, nil, all)
}
