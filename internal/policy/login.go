package policy

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

// A Login is how the broker signs in, and out again.
type Login struct {
	Request string   `yaml:"request"`
	Steps   []Step   `yaml:"steps"`
	Basic   *Account `yaml:"basic"`
	Digest  *Account `yaml:"digest" json:",omitempty"`
	NTLM    *Account `yaml:"ntlm" json:",omitempty"`
	Tokens  []string `yaml:"tokens"` // paths in JSON replies, or header:Name
	Expect  []Expect `yaml:"expect"`
	Check   string   `yaml:"check"` // a page that shows Expect only while the sign-in lasts
	Logout  *Logout  `yaml:"logout"`
	// Passes are the sign-in's requests that carry no secret, such as one that takes only the name.
	Passes []string `yaml:"passes" json:",omitempty"`

	passes  []route
	saved   bool // it is the store's
	account string
}

// HTTP returns the account with which the gate answers the first origin, and its key in the policy, or nil. L may be nil.
func (l *Login) HTTP() (scheme string, account *Account) {
	switch {
	case l == nil:
	case l.Basic != nil:
		return "basic", l.Basic
	case l.Digest != nil:
		return "digest", l.Digest
	case l.NTLM != nil:
		return "ntlm", l.NTLM
	}
	return "", nil
}

// An Account is a credential for HTTP authentication.
type Account struct {
	User   string `yaml:"user"`
	Secret string `yaml:"secret"`
}

// An Expect is something that the page shows once the login has worked.
type Expect struct {
	Text string `yaml:"text"`
}

func checkLogin(t *Target, at place) {
	l := t.Login
	scheme, account := l.HTTP()
	if t.Surface != Browser && (l.Request+l.Check != "" || account != nil || l.Tokens != nil || l.Logout != nil || l.Passes != nil) {
		at.fail("the login of a %s has only steps and expect", t.Surface)
	}
	var usual route
	if l.Request != "" {
		usual = parseLoginRoute(t, at.key("request"), l.Request)
	}
	checkSteps(t, at.key("steps"), l.Steps, nil)
	for i := range l.Steps {
		step := &l.Steps[i]
		if step.SecretSource() == "" || t.Surface != Browser {
			continue
		}
		if step.Request != "" {
			step.route = parseLoginRoute(t, at.key("steps").index(i).key("request"), step.Request)
			continue
		}
		at.required("request", l.Request, "the one request that may carry the secret, as in POST /session")
		step.Request, step.route = l.Request, usual
	}
	for i, request := range l.Passes {
		l.passes = append(l.passes, parseRoute(t, at.key("passes").index(i), request, nil))
	}
	if l.Digest != nil && l.Digest != account || l.NTLM != nil && l.NTLM != account {
		at.fail("give only one of basic, digest and ntlm")
	}
	if account != nil {
		account.check(at.key(scheme), t)
	} else if !slices.ContainsFunc(l.Steps, func(s Step) bool { return s.SecretSource() != "" }) {
		at.key("steps").fail(`a login needs basic, digest, ntlm, or a %s step with a secret, such as secret: "env:SHOP_PASSWORD"`, secretStep(t))
	}
	if len(l.Expect) == 0 {
		at.key("expect").fail("expect is required, so that a failed login is noticed: [{text: what the page shows once signed in}]")
	}
	for i, expect := range l.Expect {
		at.key("expect").index(i).required("text", expect.Text, "what the page shows once signed in")
	}
	for i, token := range l.Tokens {
		if name, inHeader := strings.CutPrefix(token, "header:"); name == "" || inHeader && (!httpguts.ValidHeaderFieldName(name) || strings.EqualFold(name, "Set-Cookie")) {
			at.key("tokens").index(i).fail(`a token is a path in a JSON reply, as in data.access_token, or a header, as in "header:X-Auth-Token"; name cookies under cookies`)
		}
	}
	checkAddress(t, at.key("check"), l.Check)
	if l.Logout != nil {
		l.Logout.check(at.key("logout"), t)
	}
}

func parseLoginRoute(t *Target, at place, text string) route {
	r := parseRoute(t, at, text, nil)
	if (wire.Request{Method: r.method}).IsSafeMethod() {
		at.fail("a login must not be a %s, which would put the secret in an address", r.method)
	}
	return r
}

func (b *Account) check(at place, t *Target) {
	if b.User == "" || strings.Contains(b.User, ":") || !httpguts.ValidHeaderFieldValue(b.User) {
		at.key("user").fail("user is required, and cannot hold a colon or a control character; put single quotes around DOMAIN\\name")
	}
	checkSecret(at.key("secret"), b.Secret)
	if t.Base() == "" {
		at.fail("this needs an origin with no wildcard, since the password goes to that one alone")
	}
}

// LetsPass reports whether the change is one of the login's passes. L may be nil.
func (l *Login) LetsPass(c change.Change) bool {
	return l != nil && c.Override == "" && slices.ContainsFunc(l.passes, func(r route) bool { return r.matches(c) })
}

// SecretSource says where the step's password or TOTP key is kept, if it has one.
func (s Step) SecretSource() string { return cmp.Or(s.Secret, s.TOTP) }

// Declares reports whether the change is the request that a login step's secret may go into.
func (s Step) Declares(c change.Change) bool { return s.route.matches(c) }

// A Logout is the request that ends the sign-in, and perhaps steps that have the page make it.
type Logout struct {
	Request string `yaml:"request"`
	Steps   []Step `yaml:"steps"`

	route route
	query url.Values
	url   wire.URL
}

// UnmarshalYAML accepts a plain request string as shorthand.
func (l *Logout) UnmarshalYAML(decode func(any) error) error {
	if decode(&l.Request) == nil {
		return nil
	}
	type mapping Logout
	return decode((*mapping)(l))
}

func (l *Logout) check(at place, t *Target) {
	request, query, _ := strings.Cut(strings.TrimSpace(l.Request), "?")
	if l.route = parseRoute(t, at.key("request"), request, nil); l.route.method == "" {
		return
	}
	var err error
	if l.url, err = wire.Locate(t.Base(), strings.Fields(l.Request)[1]); err == nil {
		l.query, err = url.ParseQuery(query)
	}
	if err != nil || strings.Contains(request, "*") {
		at.key("request").fail("a logout needs one address, with no wildcard, as in POST /logout or GET /wiki?do=logout")
	}
	checkSteps(t, at.key("steps"), l.Steps, nil)
	for i, step := range l.Steps {
		if step.SecretSource() != "" {
			at.key("steps").index(i).fail("a secret belongs only in a fill step of the login")
		}
	}
}

// Bare returns the logout's request as the policy writes it, with no body.
func (l *Logout) Bare() wire.Request { return wire.Request{Method: l.route.method, URL: l.url} }

// Matches reports whether the change is the logout. A page may add fields, but not give a declared one another value.
func (l *Logout) Matches(c change.Change) bool {
	for name, values := range l.query {
		var given []string
		for _, f := range c.Fields {
			if f.Name == name {
				given = append(given, f.Value)
			}
		}
		if !slices.Equal(given, values) {
			return false
		}
	}
	return l.route.matches(c)
}
