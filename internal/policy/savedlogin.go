package policy

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"interlock/internal/fault"
)

// LoginPrefix begins the name of each variable that a tenant's saved logins may use. Without it,
// an admin could have any variable of the process typed into a page.
//
// No two tenants share a name: a tenant's other characters are spelt in hex, and what follows has no underscore.
func LoginPrefix(tenant string) string {
	prefix := "INTERLOCK_LOGIN_"
	for _, c := range []byte(tenant) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			prefix += strings.ToUpper(string(rune(c)))
		} else {
			prefix += fmt.Sprintf("_%02X", c)
		}
	}
	return prefix + "_"
}

var loginName = regexp.MustCompile(`^[A-Z0-9]{1,60}$`)

// CheckLoginSecret returns a fault unless a saved login may use this source. It never repeats it, since it may be the secret itself.
func CheckLoginSecret(tenant, source string) error {
	if name, marked := strings.CutPrefix(source, "env:"+LoginPrefix(tenant)); marked && loginName.MatchString(name) {
		return nil
	}
	return fault.New(fault.InvalidInput, "a saved login's secret must be in a variable whose name is %s and then capitals or digits", LoginPrefix(tenant)).
		Next("Give the variable's name, never the password. Whoever runs Interlock sets it, as in %sSHOP.", LoginPrefix(tenant))
}

// CheckSavingLogin returns a fault unless the target may have a login beside its policy.
func (t *Target) CheckSavingLogin() error {
	switch {
	case t.Strict():
		return fault.New(fault.LevelDenied, "no one signs in under a profile").Next("Use a target with no profile.")
	case t.Login != nil && !t.Login.saved:
		return fault.New(fault.LevelDenied, "the policy of %s has a login already", t.name).Next("Change it there.")
	case t.Surface != Browser || t.Base() == "" || !t.TakeOver.SignIn:
		return fault.New(fault.LevelDenied, "a login is saved only for a web app at a fixed origin, where people may sign in").
			Next("Give the target `take_over: {sign_in: true}`, or write its login in the policy.")
	}
	return nil
}

// WithLogin returns a copy of the target that signs in by a saved login, with the same revision and terms.
// Its text is what would stand under login in a policy. Account is a digest of the name that it signs in with.
func (t *Target) WithLogin(text, account string) (*Target, error) {
	if err := t.CheckSavingLogin(); err != nil {
		return nil, err
	}
	own := *t
	own.Login = &Login{}
	top := decode("login", []byte(text), own.Login, "a login has steps and expect")
	own.Login.saved, own.Login.account = true, account
	for _, source := range (&Target{Login: own.Login}).Secrets() {
		if err := CheckLoginSecret(t.Tenant, source); err != nil {
			return nil, err
		}
	}
	if len(top.source.problems) == 0 {
		checkLogin(&own, top)
	}
	if problems := top.source.problems.sorted(); len(problems) > 0 {
		return nil, fault.New(fault.InvalidInput, "the login does not fit the policy of %s: %s", t.name, problems[0].Message).Next("Show it again, or write it in the policy.")
	}
	return &own, nil
}

// Saved reports whether the login is the store's and not the policy's, and gives its account. L may be nil.
func (l *Login) Saved() (account string, saved bool) {
	if l == nil {
		return "", false
	}
	return l.account, l.saved
}

// Text returns the steps, passes and expect of a login, as they would stand under that key in a policy.
func (l *Login) Text() string {
	text := "steps:\n"
	for _, s := range l.Steps {
		text += "  - " + flow(s.keys()) + "\n"
	}
	if len(l.Passes) > 0 {
		text += "passes: " + flow(l.Passes) + "\n"
	}
	return text + "expect: " + flow(l.Expect) + "\n"
}

// flow quotes every text as JSON does, so that none is read back as a number or as markup.
func flow(value any) string {
	text, _ := yaml.MarshalWithOptions(value, yaml.JSON()) // plain data
	return quotedKey.ReplaceAllString(strings.TrimSpace(string(text)), "$1$2: ")
}

// quotedKey cannot match within a text, whose quotes are escaped.
var quotedKey = regexp.MustCompile(`(\{|, )"([a-z_]+)": `)

// keys lists those of a login's step that are set.
func (s Step) keys() (keys yaml.MapSlice) {
	for _, pair := range [][2]string{
		{"kind", s.Kind},
		{"url", s.URL},
		{"role", s.Role},
		{"name", s.Name},
		{"html_name", s.HTMLName},
		{"place", s.Place},
		{"key", s.Key},
		{"text", s.Text},
		{"secret", s.Secret},
		{"totp", s.TOTP},
		{"request", s.Request},
		{"field", s.Field},
	} {
		if pair[1] != "" || pair[0] == "text" && s.Kind == "fill" && s.SecretSource() == "" {
			keys = append(keys, yaml.MapItem{Key: pair[0], Value: pair[1]})
		}
	}
	if s.Values != nil {
		keys = append(keys, yaml.MapItem{Key: "values", Value: s.Values})
	}
	if s.Checked != nil {
		keys = append(keys, yaml.MapItem{Key: "checked", Value: s.Checked})
	}
	return keys
}

// RouteTo returns the request of a login's step that matches only this method and path.
func (t *Target) RouteTo(method, origin, path string) string {
	if origin+"/" == t.Base() {
		origin = ""
	}
	return method + " " + origin + literal.Replace(path)
}
