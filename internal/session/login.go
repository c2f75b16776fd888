package session

import (
	"context"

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
	for _, step := range login.Steps {
		a, err := s.actionFor(step, nil)
		if err == nil && step.Secret != "" {
			*a.Text, err = s.broker.Placeholder(ctx, step.Secret)
		}
		if err == nil {
			_, err = s.perform(ctx, byInterlock, a)
		}
		if err != nil {
			return err
		}
	}
	for _, expect := range login.Expect {
		_, err := s.perform(ctx, byInterlock, surface.Action{Kind: "wait", Text: &expect.Text, Seconds: 5})
		if fault.Is(err, fault.NotFound) && !s.broker.Unsent() {
			return fault.New(fault.LoginFailed, "after the login, the page does not show %q", expect.Text).
				Next("Check the account's password, and the login's steps and expect in the policy.")
		} else if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	if s.broker.Unsent() {
		return fault.New(fault.LoginFailed, "the page never sent the secret, as typed, in %s", login.Request).
			Next("Check the login's steps and request. The broker cannot sign in to a page that hashes the password.")
	}
	return nil
}
