package policy

import (
	"strings"
	"testing"
)

func TestAnEvaluationMustAskForSomething(t *testing.T) {
	for value, want := range map[string]string{
		"{suite: shop}":                       "p.yaml:6:17: evaluation names a suite",
		"{interfaces: [v1]}":                  "evaluation names a suite",
		"{suite: a/b.yaml, interfaces: [v1]}": "evaluation names a suite",
		"{suite: shop, interface: [v1]}":      `unknown key "interface"`,
		"shop":                                "p.yaml:6:",
	} {
		_, err := Parse("p.yaml", []byte("version: 1\ntargets:\n  app:\n    origins: [app.test]\n    level: 2\n    evaluation: "+value))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", value, want, err)
		}
	}
}
