package identity

import (
	"encoding/json"
	"testing"
)

func TestAPersonIsNamedByWhatTheyCannotChoose(t *testing.T) {
	for text, want := range map[string]string{
		`{"email": "a@example.com", "email_verified": true}`:                                 "a@example.com",
		`{"email": "a@example.com", "email_verified": "true"}`:                               "a@example.com",
		`{"email": "a@example.com", "email_verified": false, "preferred_username": "boss"}`:  "sub",
		`{"email": "a@example.com", "preferred_username": "boss"}`:                           "sub",
		`{"tid": "t", "email": "chosen@example.org", "preferred_username": "b@example.com"}`: "b@example.com",
		`{"tid": "t", "email": "chosen@example.org", "upn": "c@example.com"}`:                "c@example.com",
		`{"tid": "t", "email": "a@example.com", "xms_edov": true, "upn": "c@example.com"}`:   "a@example.com",
		`{"tid": "t", "email": "chosen@example.org"}`:                                        "sub",
	} {
		var claims map[string]any
		must(0, json.Unmarshal([]byte(text), &claims))
		if got := must(ClaimRules{}.person("issuer", "sub", claims)).Name; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
