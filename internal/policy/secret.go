package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// checkSecret never repeats its input, which may be the secret itself.
func checkSecret(at place, source string) {
	switch kind, rest, _ := strings.Cut(source, ":"); {
	case kind == "env" && identifier.MatchString(rest), kind == "file" && path.IsAbs(rest):
	case kind == "command":
		if words, err := shell.Fields(rest, func(string) string { return "x" }); err != nil || len(words) == 0 {
			at.fail("a secret's command is one program and its arguments, and no shell runs it; put pipes and the like in a script")
		}
	default:
		at.fail(`a secret is never written in the policy; name where it is kept, as in "env:SHOP_PASSWORD", "file:/run/secrets/shop" or "command:op read op://shop/password"`)
	}
}

// Secrets lists where the target's secrets are kept.
func (t *Target) Secrets() (sources []string) {
	if t.Login != nil {
		for _, step := range t.Login.Steps {
			sources = append(sources, step.SecretSource())
		}
		if _, account := t.Login.HTTP(); account != nil {
			sources = append(sources, account.Secret)
		}
	}
	sources = append(sources, t.TLS.Certificate, t.TLS.Key, t.TLS.Password)
	for _, op := range t.Operations {
		if op.Readback != nil {
			sources = append(sources, op.Readback.secret())
		}
	}
	slices.Sort(sources)
	return slices.DeleteFunc(slices.Compact(sources), func(source string) bool { return source == "" })
}
