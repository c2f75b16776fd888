package broker

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"time"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

// A secret is what one step of the login types.
type secret struct {
	step               policy.Step
	value, placeholder string
	oneTime            *oneTime // set if value is the key that makes the code to send
	spent              bool
}

// An account is for HTTP authentication at one origin. Basic is its header's value, if that is its scheme.
type account struct {
	upstream.Account
	origin, basic string
}

// UseAccount reads the login's account for HTTP authentication, if it has one. Restore gives a basic
// one to every request for that origin, and Account returns any.
func (b *Broker) UseAccount(ctx context.Context, origin string, login *policy.Login) error {
	scheme, declared := login.HTTP()
	if declared == nil {
		return nil
	}
	password, err := Resolve(ctx, declared.Secret)
	if err != nil {
		return err
	}
	a := account{Account: upstream.Account{Scheme: scheme, User: declared.User, Password: password}, origin: origin}
	if login.Basic != nil {
		a.basic = base64.StdEncoding.EncodeToString([]byte(a.User + ":" + password))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.account, b.scrub = a, nil
	return nil
}

// Account returns the account for an origin, or the zero value.
func (b *Broker) Account(origin string) upstream.Account {
	b.mu.Lock()
	defer b.mu.Unlock()
	if origin != b.account.origin {
		return upstream.Account{}
	}
	return b.account.Account
}

// Placeholder returns what to type into the page in place of a step's secret or, for a program's password prompt, the secret itself.
func (b *Broker) Placeholder(ctx context.Context, step policy.Step) (string, error) {
	value, err := Resolve(ctx, step.SecretSource())
	if err != nil {
		return "", err
	}
	// Short, and of every character class, to pass a page's own checks.
	s := &secret{step: step, value: value, placeholder: "Il0-" + rand.Text()[:16]}
	if step.TOTP != "" {
		if s.oneTime, err = parseOneTime(value); err != nil {
			return "", fault.New(fault.Unavailable, "the secret %s is not a TOTP key", Describe(step.TOTP)).
				Next("Store the base32 key or the otpauth://totp/ URL that the app showed at enrolment, not a code.")
		}
		s.value, s.placeholder = s.oneTime.key, s.oneTime.placeholder()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.secrets = append(b.secrets, s)
	if step.Kind == "type" { // no request will follow in which to swap it
		s.spent, b.scrub = true, nil
		return s.toSend()
	}
	return s.placeholder, nil
}

// Carries reports whether a request holds a placeholder, in any encoding that we know. A one-time code's is only
// digits, which honest requests have too: it counts as a field's whole value, and only while signing in.
func (b *Broker) Carries(r wire.Request, signingIn bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return carries(r, b.secrets, signingIn)
}

func carries(r wire.Request, secrets []*secret, signingIn bool) bool {
	var placeholders []replacement
	for _, s := range secrets {
		if s.oneTime == nil {
			placeholders = append(placeholders, replacement{s.placeholder, ""})
		} else if signingIn && slices.ContainsFunc(r.Fields(), func(f change.Field) bool { return f.Value == s.placeholder }) {
			return true
		}
	}
	if len(placeholders) == 0 {
		return false
	}
	texts := []string{r.URL.String(), r.BodyText()}
	for _, values := range r.Header {
		texts = append(texts, values...)
	}
	return slices.ContainsFunc(texts, newScrubber(placeholders).Finds)
}

// Misplaced is the fault for a request that carries a placeholder and may not.
func Misplaced(c change.Change) error {
	return fault.New(fault.Prohibited, "the page sent the login's secret to %s, which is not the login's request", fault.Clip(c.Summary(), 200)).
		Next("The real secret did not leave. If this is the app's own login, correct its request in the policy.")
}

// SignIn returns a login's request with its secrets in place. Each goes only
// into its own request, once, as the whole value of one body field.
func (b *Broker) SignIn(r wire.Request) (wire.Request, error) {
	refusal := fault.New(fault.LoginFailed, "the login request does not carry the secret once, as typed, in one field").
		Next("The broker cannot sign in to a page that hashes, encodes or repeats the password.")
	c := r.Change()
	b.mu.Lock()
	defer b.mu.Unlock()
	carried := slices.DeleteFunc(slices.Clone(b.secrets), func(s *secret) bool { return !carries(r, []*secret{s}, true) })
	var edits []change.Edit
	for _, s := range carried {
		i := slices.IndexFunc(c.Fields, func(f change.Field) bool { return f.In == change.InBody && f.Value == s.placeholder })
		switch {
		case !s.step.Declares(c):
			return wire.Request{}, Misplaced(c)
		case i < 0 || s.spent:
			return wire.Request{}, refusal
		case s.step.Field != "" && c.Fields[i].Name != s.step.Field:
			return wire.Request{}, fault.New(fault.Prohibited, "the page put the login's secret in the field %q, not in %q", fault.Clip(c.Fields[i].Name, 80), s.step.Field).
				Next("The real secret did not leave. If the app has renamed the field, correct the step's field in the policy.")
		}
		value, err := s.toSend()
		if err != nil {
			return wire.Request{}, err
		}
		edits = append(edits, change.Edit{Field: c.Fields[i].ID, Set: value})
	}
	r, err := r.Edit(edits)
	if err != nil || len(edits) == 0 || carries(r, carried, true) {
		return wire.Request{}, refusal
	}
	for _, s := range carried {
		s.spent, b.scrub = true, nil
	}
	return r, nil
}

func (s *secret) toSend() (string, error) {
	if s.oneTime != nil {
		return s.oneTime.makeCode(time.Now())
	}
	return s.value, nil
}

// Unsent returns the request of a secret that was typed but never reached it, or "".
func (b *Broker) Unsent() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.secrets, func(s *secret) bool { return !s.spent }); i >= 0 {
		return b.secrets[i].step.Request
	}
	return ""
}

// Used reports whether the target may have been given a credential, and so may hold a sign-in.
func (b *Broker) Used() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.account.origin != "" || slices.ContainsFunc(b.secrets, func(s *secret) bool { return s.spent })
}
