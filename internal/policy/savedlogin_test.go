package policy

import (
	"strings"
	"testing"
)

func loginWith(secret, user string) *Login {
	return &Login{Expect: []Expect{{Text: user}}, Passes: []string{"POST /who"}, Steps: []Step{
		{Kind: "fill", Role: "textbox", HTMLName: "u", Text: user},
		{Kind: "check", Role: "checkbox", Name: "Stay", Checked: true},
		{Kind: "fill", Role: "textbox", Name: "Password", Secret: secret, Request: "POST /session", Field: "p"},
	}}
}

func allowedTarget(t *testing.T, tenant, profile string) *Target {
	t.Helper()
	p, err := Allow(tenant, profile, []string{"https://ted.europa.eu"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p.Targets["web"]
}

func TestASavedLoginReadsOnlyItsTenantsMarkedVariables(t *testing.T) {
	for _, c := range []struct {
		tenant, source string
		allowed        bool
	}{
		{"acme", "env:INTERLOCK_LOGIN_ACME_SHOP", true},
		{"acme-eu", "env:INTERLOCK_LOGIN_ACME_2DEU_SHOP", true},
		{"acme", "env:INTERLOCK_LOGIN_ACME_2DEU_SHOP", false},
		{"Acme", "env:INTERLOCK_LOGIN_ACME_SHOP", false},
		{"acme", "env:INTERLOCK_LOGIN_ACME_", false},
		{"acme", "env:INTERLOCK_DATABASE", false},
		{"acme", "file:/run/secrets/shop", false},
		{"acme", "command:id", false},
		{"acme", "hunter-two", false},
	} {
		_, err := allowedTarget(t, c.tenant, "").WithLogin(loginWith(c.source, "robot").Text(), "")
		if (err == nil) != c.allowed || err != nil && strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s with %s: got %v", c.tenant, c.source, err)
		}
	}
}

func TestASavedLoginKeepsItsTextsAndTheTargetsTerms(t *testing.T) {
	target := allowedTarget(t, "local", "")
	for _, user := range []string{"007", "true", `a, "text": {b} #c`, `x", "secret": "y`, "DOMAIN\\röbot", "*me"} {
		with, err := target.WithLogin(loginWith("env:INTERLOCK_LOGIN_LOCAL_A", user).Text(), "")
		if err != nil {
			t.Fatalf("%s: %v", user, err)
		}
		if got := with.Login; got.Steps[0].Text != user || got.Expect[0].Text != user || with.Terms() != target.Terms() || target.Login != nil {
			t.Errorf("%s became %+v", user, got)
		}
	}
}

func TestNoLoginIsSavedUnderAProfile(t *testing.T) {
	_, err := allowedTarget(t, "local", "eu-portals").WithLogin(loginWith("env:INTERLOCK_LOGIN_LOCAL_A", "robot").Text(), "")
	if err == nil || !strings.Contains(err.Error(), "profile") {
		t.Errorf("got %v", err)
	}
}
