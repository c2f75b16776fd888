package policy

import (
	"regexp"
	"slices"
)

var secretSource = regexp.MustCompile(`^env:[A-Za-z_][A-Za-z0-9_]*$`)

// checkSecret never repeats its input, which may be the secret itself.
func checkSecret(at place, source string) {
	if !secretSource.MatchString(source) {
		at.fail(`a secret is never written in the policy; name where it is kept, as in "env:SHOP_PASSWORD"`)
	}
}

// Secrets lists where the target's secrets are kept.
func (t *Target) Secrets() (sources []string) {
	if t.Login != nil {
		for _, step := range t.Login.Steps {
			sources = append(sources, step.Secret)
		}
	}
	for _, op := range t.Operations {
		if op.Readback != nil && op.Readback.HTTP != nil && op.Readback.HTTP.Auth != nil {
			sources = append(sources, op.Readback.HTTP.Auth.Secret)
		}
	}
	return slices.DeleteFunc(sources, func(source string) bool { return source == "" })
}
