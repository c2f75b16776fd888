package signs

import "testing"

func TestWhichFormsBarTheWay(t *testing.T) {
	one := []string{"password"}
	list := func(all ...string) []string { return all }
	for name, c := range map[string]struct {
		form AccountForm
		want bool
	}{
		"a plain sign-in":            {AccountForm{Passwords: one, Fields: 1, Buttons: list("Log in")}, true},
		"in words that are unknown":  {AccountForm{Passwords: one, Fields: 1, Buttons: list("Ingia"), OtherText: 80}, true},
		"with a long notice":         {AccountForm{Passwords: one, Fields: 1, Buttons: list("Submit"), Paths: list("/accounts/login/"), OtherText: 3000}, true},
		"the name first":             {AccountForm{Fields: 1, Buttons: list("Next"), Titles: list("Sign in to Acme")}, true},
		"over an app that timed out": {AccountForm{Passwords: one, Buttons: list("Sign in"), Modal: true, OtherText: 5000, OtherControls: list("Log out")}, true},
		"a new user":                 {AccountForm{Passwords: one, Fields: 1, Buttons: list("Create user")}, false},
		"a new user, unknown words":  {AccountForm{Passwords: one, Fields: 3, Buttons: list("Unda")}, false},
		"a new password":             {AccountForm{Passwords: list("old", "new", "again"), Buttons: list("OK")}, false},
		"a reset":                    {AccountForm{Passwords: list("new_password"), Buttons: list("OK")}, false},
		"a setting, when signed in":  {AccountForm{Passwords: one, Fields: 1, Buttons: list("OK"), OtherControls: list("Sign out")}, false},
		"a box in the header":        {AccountForm{Passwords: one, Fields: 1, Buttons: list("Log in"), Paths: list("/", "/login"), Aside: true, OtherText: 200}, false},
		"a box beside an article":    {AccountForm{Passwords: one, Fields: 1, Buttons: list("Log in"), Paths: list("/news", "/login"), OtherText: 2000}, false},
		"a forgotten password":       {AccountForm{Fields: 1, Buttons: list("Continue"), Titles: list("Forgot it?")}, false},
	} {
		if got := c.form.BarsTheWay(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
