package policy

import "testing"

func TestEachAllowFlagAddsOnlyItsOwnKey(t *testing.T) {
	const plain = `origins: [app.test], level: 2, take_over: {sign_in: true}`
	for keys, flags := range map[string]Allowed{
		"": {}, ", downloads: true": {Downloads: true}, ", popups: true": {Popups: true}, ", uploads: /srv": {Uploads: "/srv"},
	} {
		flags.Origins = []string{"app.test"}
		got, err := flags.Policy(DefaultTenant, "")
		if err != nil {
			t.Fatal(err)
		}
		want, err := Parse("", []byte("{version: 1, targets: {web: {"+plain+keys+"}}}"))
		if err != nil {
			t.Fatal(err)
		}
		if got.Targets["web"].Terms() != want.Targets["web"].Terms() {
			t.Errorf("%+v does not have the terms of {%s%s}", flags, plain, keys)
		}
		flags.Origins = []string{"ted.europa.eu"}
		if _, err := flags.Policy(DefaultTenant, "eu-portals"); (err == nil) != (keys == "") {
			t.Errorf("under the profile, %+v gave %v", flags, err)
		}
	}
}

func TestTheProfileRefusesExtract(t *testing.T) {
	for profile, allowed := range map[string]bool{"": true, "eu-portals": false} {
		p, err := Allow(DefaultTenant, profile, []string{"ted.europa.eu"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Targets["web"].For(Who{}, Write).AllowAction("extract"); (err == nil) != allowed {
			t.Errorf("under %q, extract gave %v", profile, err)
		}
	}
}
