package policy

import (
	"slices"

	"interlock/internal/change"
	"interlock/internal/wire"
)

// A Login is how the broker signs in.
type Login struct {
	Request string   `yaml:"request"`
	Steps   []Step   `yaml:"steps"`
	Expect  []Expect `yaml:"expect"`

	route route
}

// An Expect is something that the page shows once the login has worked.
type Expect struct {
	Text string `yaml:"text"`
}

func (t *Target) checkLogin(at place) {
	l := t.Login
	l.route = t.parseRoute(at.key("request"), l.Request, nil)
	if (wire.Request{Method: l.route.method}).IsSafeMethod() {
		at.key("request").fail("a login must not be a %s, which would put the secret in an address", l.route.method)
	}
	t.checkSteps(at.key("steps"), l.Steps, nil)
	if !slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Secret != "" }) {
		at.key("steps").fail(`a login needs a fill step with a secret, such as secret: "env:SHOP_PASSWORD"`)
	}
	if len(l.Expect) == 0 {
		at.key("expect").fail("expect is required, so that a failed login is noticed: [{text: what the page shows once signed in}]")
	}
	for i, expect := range l.Expect {
		at.key("expect").index(i).required("text", expect.Text, "what the page shows once signed in")
	}
}

// Matches reports whether the change is the login's request.
func (l *Login) Matches(c change.Change) bool { return l.route.matches(c) }
