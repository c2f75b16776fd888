package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// signIn plays the login. The page is given placeholders, never the secrets.
func (s *session) signIn(ctx context.Context) error {
	login := s.target.Login
	if login == nil {
		return nil
	}
	defer s.gate.SignIn()()
	if login.Basic != nil {
		if err := s.broker.UseBasic(ctx, strings.TrimSuffix(s.target.Base(), "/"), login.Basic); err != nil {
			return err
		}
	}
	if len(login.Steps) == 0 {
		if err := s.goTo(ctx, cmp.Or(login.Check, s.target.Start, "/")); err != nil {
			return err
		}
	}
	for i, step := range login.Steps {
		a, err := s.actionFor(step, nil)
		if err == nil && step.SecretSource() != "" {
			*a.Text, err = s.broker.Placeholder(ctx, step)
		}
		if err == nil {
			_, err = s.perform(ctx, byInterlock, a)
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
	return s.confirmSignIn(ctx)
}

func (s *session) confirmSignIn(ctx context.Context) error {
	for _, expect := range s.target.Login.Expect {
		_, err := s.perform(ctx, byInterlock, surface.Action{Kind: "wait", Text: &expect.Text, Seconds: 5})
		if fault.Is(err, fault.NotFound) && s.broker.Unsent() == "" {
			return fault.New(fault.LoginFailed, "after the login, the page does not show %q", expect.Text).
				Next("Check the account's password, and the login's steps and expect in the policy.")
		} else if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	if request := s.broker.Unsent(); request != "" {
		return fault.New(fault.LoginFailed, "the page never sent the secret, as typed, in %s", request).
			Next("Check the login's steps and request. The broker cannot sign in to a page that hashes the password.")
	}
	// Under a misspelt name, the page has been given the real token.
	if names := s.broker.Unissued(); len(names) > 0 {
		return fault.New(fault.LoginFailed, "no reply during the login had the tokens %q", names).
			Next(`Correct login.tokens in the policy: each is a whole path, as in data.access_token, or "header:Name".`)
	}
	return nil
}
