package policy

import "testing"

func TestATakeOverPassesOnlyASignIn(t *testing.T) {
	const more = `take_over: {sign_in: true}
deny: [{name: no-oauth, request: 'request.path == "/oauth/authorize"'}]`
	for level := 1; level <= 2; level++ {
		for line, passes := range map[string]bool{
			"POST /session user=a&password=b":         true,
			"POST /account/delete password=b":         false,
			"POST /oauth/authorize client_id=1":       false,
			"POST /session password=b&new_password=c": false,
		} {
			for _, acting := range []bool{true, false} {
				r := request(t, line)
				d := load(t, shopWith(level, more)).Decide(r, r.Change(), Situation{Acting: acting, TakenOver: true, CarriesTyped: true})
				if (d.Verdict == Pass) != passes {
					t.Errorf("%s at level %d, acting %t: %s by %s", line, level, acting, d.Verdict, d.Rule)
				}
			}
		}
	}
}
