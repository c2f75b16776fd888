package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// A LoginReview is a sign-in that was recorded, in words for the admin who may save it.
type LoginReview struct {
	Steps, Passes []string
	// Secrets says what each of its secrets is, in order. Prefix begins the names of their variables.
	Secrets []string
	Prefix  string
	// Expect is a text that may show that the sign-in has worked.
	Expect string
	// Digest is of the steps, so that those are saved which were seen.
	Digest string
	// NeedsAdmission is set if the target has no admission record, and Replaces if it has a saved login.
	NeedsAdmission, Replaces bool
}

// ReviewLogin returns the sign-in that was recorded in a live session, or says why there is none to save.
func (h *Host) ReviewLogin(ctx context.Context, admin identity.Actor, id string) (review LoginReview, err error) {
	err = h.visitLogin(ctx, admin, id, func(ctx context.Context, s *session, shown shownLogin) error {
		review = LoginReview{Passes: shown.passes, Prefix: policy.LoginPrefix(s.tenant()), Digest: shown.digest()}
		for _, step := range shown.steps {
			if review.Steps = append(review.Steps, step.words()); step.isSecret {
				review.Secrets = append(review.Secrets, step.secretWords())
			}
		}
		page, _ := s.surface.Read(ctx, surface.Extract{}) // or nothing is suggested
		texts := shown.newTexts(s.broker.Page.Mask(s.broker.Scrubber().Wire(page.Text)))
		if i := slices.IndexFunc(texts, func(text string) bool { return s.wouldFind(ctx, text) }); i >= 0 {
			review.Expect = texts[i]
		}
		admission, err := h.core.Authority.Operations().AdmissionOf(ctx, s.target)
		saved, savedErr := h.core.Authority.Logins().Of(ctx, s.target)
		review.NeedsAdmission, review.Replaces = admission == nil, saved.Text != ""
		return cmp.Or(err, savedErr)
	})
	return review, err
}

// visitLogin runs do on a copy of a session's recorded sign-in.
func (h *Host) visitLogin(ctx context.Context, admin identity.Actor, id string, do func(context.Context, *session, shownLogin) error) error {
	if err := h.core.Authority.Check(ctx, admin, authority.AdminLoosens); err != nil {
		return err
	}
	return h.visit(ctx, admin, identity.Administer, id, func(ctx context.Context, s *session) error {
		if s.takeOver.endIfResumed(ctx); s.person != nil && s.person.ID != admin.ID {
			return fault.New(fault.Conflict, "%s has the controls", s.person.Name).Next("Wait until they hand back.")
		}
		if err := s.target.CheckSavingLogin(); err != nil {
			return err
		}
		if r := s.pipeline.teller.recording; r != nil {
			r.noteSignIns()
		}
		shown, err := s.takeOver.login.whole(s.broker.Scrubber().Wire)
		if err != nil {
			return err
		}
		return do(ctx, s, shown)
	})
}

// whole returns a copy that ends with the sign-in, or says why that cannot be a login. Scrub takes passwords out of a text.
func (l *shownLogin) whole(scrub func(string) string) (shownLogin, error) {
	refuse := func(cause string) (shownLogin, error) {
		return shownLogin{}, fault.New(fault.Conflict, "%s", cause).Next("Sign out, press Record and sign in again, or keep the sign-in as you hand back.")
	}
	whole := *l
	whole.steps, whole.passes = slices.Clone(l.steps[:l.end]), slices.Clone(l.passes)
	switch {
	case !l.hasSecret():
		return shownLogin{}, fault.New(fault.Conflict, "no sign-in has been recorded in this session").Next("Take over, press Record, and then sign in with a password.")
	case l.end == 0:
		return refuse("no request has carried the password as it was typed: the form is not yet sent, or the page hashes it")
	}
	for _, s := range whole.steps {
		texts := strings.Join(append([]string{s.URL, s.Name, s.Text}, s.Values...), "\n")
		switch {
		case s.masked:
			return refuse("the sign-in has a value that the policy masks, which is not kept")
		case s.isSecret && s.Request == "":
			return refuse("no request has carried " + s.secretWords() + " as it was typed")
		case scrub(texts) != texts:
			return refuse("the account's name, or another part of the sign-in, holds the password, and so cannot be stored")
		}
	}
	return whole, nil
}

func (l *shownLogin) digest() string {
	var login policy.Login
	for _, s := range l.steps {
		login.Steps = append(login.Steps, s.Step)
	}
	return change.Hash(append([]string{login.Text()}, l.passes...)...)
}

func (s loginStep) control() string {
	switch {
	case s.Name != "":
		return "“" + s.Name + "”"
	case s.HTMLName != "":
		return fmt.Sprintf("the %s that the page calls “%s”", s.Role, s.HTMLName)
	}
	return "a " + s.Role + " with no name"
}

func (s loginStep) secretWords() string {
	if s.isCode {
		return "the key of the one-time code for " + s.control()
	}
	return "the password for " + s.control()
}

func (s loginStep) words() string {
	switch {
	case s.Kind == "navigate":
		return "Open " + s.URL
	case s.isSecret:
		return fmt.Sprintf("Type the %s into %s. It is sent only in %s", map[bool]string{false: "password", true: "one-time code"}[s.isCode], s.control(), s.Request)
	case s.Kind == "fill":
		return fmt.Sprintf("Type “%s” into %s", s.Text, s.control())
	case s.Kind == "select":
		return fmt.Sprintf("Choose “%s” in %s", strings.Join(s.Values, ", "), s.control())
	case s.Kind == "check":
		return map[any]string{true: "Tick ", false: "Untick "}[s.Checked] + s.control()
	case s.Kind == "press":
		return "Press " + s.Key
	}
	return "Click " + s.control()
}
