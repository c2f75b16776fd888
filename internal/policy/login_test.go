package policy

import (
	"strings"
	"testing"
)

func TestLoginsThatAreRefused(t *testing.T) {
	const basic, fill = `basic: {user: robot, secret: "env:PW"}, `, `{kind: fill, role: textbox, name: A, `
	for login, says := range map[string]string{
		`steps: [` + fill + `secret: "env:PW"}]`:                                    "request is required",
		`steps: [` + fill + `totp: "env:KEY", request: GET /otp}]`:                  "must not be a GET",
		`request: POST /s, steps: [` + fill + `totp: hunter2}]`:                     "never written",
		`request: POST /s, steps: [` + fill + `secret: "file:hunter2"}]`:            "never written",
		`request: POST /s, steps: [` + fill + `totp: "env:A", secret: "env:B"}]`:    "one of text, secret and totp",
		basic + `steps: [` + fill + `text: a, field: b}]`:                           "only in a step with a secret",
		`basic: {user: "a:b", secret: "env:PW"}`:                                    "colon",
		`basic: {user: robot, secret: hunter2}`:                                     "never written",
		basic + `tokens: ["header:a b"]`:                                            "a token is",
		basic + `check: "https://other.test/"`:                                      "outside the target's origins",
		basic + `logout: /logout`:                                                   "a method and a path",
		basic + `logout: POST /logout/*`:                                            "no wildcard",
		basic + `logout: "POST https://other.test/out"`:                             "outside the target's origins",
		basic + `logout: {request: POST /out, step: []}`:                            "unknown key",
		basic + `logout: {request: POST /out, steps: [` + fill + `totp: "env:A"}]}`: "only in a fill step of the login",
	} {
		_, err := Parse("p.yaml", []byte(sample+"    login: {expect: [{text: Hello}], "+login+"}\n"))
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", login, err, says)
		}
	}
}
