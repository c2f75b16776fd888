package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A LoginChoice is what an admin adds to a LoginReview.
type LoginChoice struct {
	Digest string
	// Variables hold its secrets, in order.
	Variables []string
	Expect    string
	Admission policy.Admission
}

// SaveLogin makes the sign-in that was recorded in a live session its target's login, once that has worked in a fresh session.
func (h *Host) SaveLogin(ctx context.Context, admin identity.Actor, id string, choice LoginChoice) error {
	var text, account, name, base string
	if err := h.visitLogin(ctx, admin, id, func(_ context.Context, s *session, shown shownLogin) (err error) {
		if expect := choice.Expect; s.broker.Scrubber().Wire(expect) != expect {
			return fault.New(fault.InvalidInput, "the text that shows once signed in holds a secret").Next("Choose another.")
		}
		text, err = shown.text(s.tenant(), choice)
		account, name, base = shown.account, s.scope.Target, s.scope.Base
		return err
	}); err != nil {
		return err
	}
	scope, target, err := h.authorise(ctx, admin, api.OpenArgs{Target: name, Task: "Rehearse the login"})
	if err != nil {
		return err
	}
	if target.Base() != base {
		return fault.New(fault.Conflict, "%s is no longer the app at %s", name, base).Next("Record the sign-in in a new session.")
	}
	// Whatever would refuse it is asked first, since each rehearsal counts as a try at the app.
	known, err := h.core.Authority.Operations().AdmissionOf(ctx, target)
	if err == nil && known == nil {
		err = authority.CheckAdmission(choice.Admission)
	}
	with, loginErr := target.WithLogin(text, account)
	if err := cmp.Or(err, loginErr); err != nil {
		return err
	}
	if err := h.rehearseLogin(ctx, with, scope); err != nil {
		return err
	}
	_, err = h.core.Authority.Logins().Save(ctx, admin, target, text, account, choice.Admission)
	return err
}

// text completes the login, and returns it as it is stored.
func (l *shownLogin) text(tenant string, choice LoginChoice) (string, error) {
	expect, variables := strings.TrimSpace(choice.Expect), choice.Variables
	switch {
	case choice.Digest != l.digest():
		return "", fault.New(fault.Conflict, "the recorded sign-in has changed since it was shown").Next("Look at its steps again.")
	case expect == "" || l.showedBefore(expect):
		return "", fault.New(fault.InvalidInput, "the text must be one that the app shows only once signed in, or a failed sign-in would pass").
			Next("Choose one that the sign-in page does not have, such as the words of the link that signs out.")
	}
	login := policy.Login{Passes: l.passes, Expect: []policy.Expect{{Text: expect}}}
	for _, s := range l.steps {
		if s.isSecret {
			source := "env:"
			if len(variables) > 0 {
				source, variables = source+strings.TrimPrefix(strings.TrimSpace(variables[0]), "env:"), variables[1:]
			}
			if err := policy.CheckLoginSecret(tenant, source); err != nil {
				return "", err
			}
			if s.Secret = source; s.isCode {
				s.Secret, s.TOTP = "", source
			}
		}
		login.Steps = append(login.Steps, s.Step)
	}
	return login.Text(), authority.CheckText("the text", expect)
}

// rehearseLogin signs in by the target's login, in a fresh session that no agent can act in.
func (h *Host) rehearseLogin(ctx context.Context, target *policy.Target, scope authority.Scope) error {
	scope.Round = true
	s, err := h.start(ctx, target, scope)
	if err != nil {
		return err
	}
	var result api.Result
	err = h.finishTurn(s, &result, func(ctx context.Context, s *session) error {
		return s.login.signIn(ctx)
	})
	if violation := s.life.reason().violation; violation != nil {
		err = violation
	}
	s.life.stop("done", "the rehearsal of the login is over")
	<-s.life.stopped
	if err == nil {
		return nil
	}
	failed := *fault.From(err)
	failed.Message = "nothing was saved, since the rehearsal failed: " + failed.Message
	if failed.Code == fault.LoginFailed || failed.Code == fault.Drift {
		failed.Hint = "Check that the variable holds the password, and that the app shows that text straight after signing in."
		if slices.ContainsFunc(result.Notices, func(n fault.Notice) bool { return n.Code == string(policy.Incomplete) }) {
			failed.Hint = "The page went without requests that look like reads. Remember them under Reads, and try again. If it still fails: " + failed.Hint
		}
	}
	return &failed
}
