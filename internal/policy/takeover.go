package policy

import (
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// TakeOver is what a person may do when they take over a session, beyond what its agent may.
type TakeOver struct {
	SignIn bool `yaml:"sign_in"`
	// Origins are admitted only meanwhile: an identity provider, or a CAPTCHA's.
	Origins []string `yaml:"origins"`

	origins []origin
}

// The rules that pass a request during a take-over.
const (
	RuleSignIn    = "take_over.sign_in"
	RuleChallenge = "take_over.challenge"
	RuleProvider  = "take_over.origins"
)

// maxSignInFields is more than a sign-in form has, and fewer than most business forms that ask for a password again.
const maxSignInFields = 12

// Lists reports whether an address is of one of these origins.
func (o TakeOver) Lists(u wire.URL) bool { return admits(o.origins, u) }

// yieldsToPerson reports whether a refusal applies only to the agent.
func yieldsToPerson(d Decision) bool {
	return d.Rule == RuleBackground || d.Rule == "level" || d.Rule == "resources"
}

// decideTakenOver passes what belongs to a person's sign-in or challenge. D is the verdict that an agent would get.
func (t *Target) decideTakenOver(r wire.Request, c change.Change, d Decision, s Situation) Decision {
	path := "/" + strings.Join(looseParts(c.Path), "/")
	couldPass := d.Verdict == Hold || yieldsToPerson(d) || d.Rule == "prohibition.oauth"
	// A second factor's code goes where that factor is also managed, but not among an account's settings.
	couldPass = couldPass || d.Rule == "prohibition.account" && c.Method == http.MethodPost && signs.IsSignInPath(path) && !signs.IsSettingsPath(path)
	if couldPass { // a prohibition that yields has kept the deny rules from being asked
		if rule, refusal := t.deniesRequest(c, !r.IsSafeMethod()); refusal != nil {
			return denied(rule, refusal)
		}
	}
	isSignIn := s.CarriesTyped && len(c.Fields) <= maxSignInFields || signs.IsSignInPath(path) ||
		len(c.Fields) <= maxSignInFields && (s.SignsIn && slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.Changed }) || len(d.Samples) > 0 && d.Samples.SignsIn())
	switch {
	case d.Rule == "origins" && t.TakeOver.Lists(r.URL) && !r.IsUpgrade():
		return Decision{Verdict: Pass, Rule: RuleProvider}
	case !couldPass || c.Override != "":
	case signs.IsChallengePath(path):
		return Decision{Verdict: Pass, Rule: RuleChallenge}
	case t.TakeOver.SignIn && isSignIn && !slices.ContainsFunc(c.Fields, func(f change.Field) bool { return signs.SetsPassword(f.Name) }):
		return Decision{Verdict: Pass, Rule: RuleSignIn}
	}
	return d
}
