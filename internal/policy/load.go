package policy

import (
	"encoding/json"
	"errors"

	"interlock/internal/fault"
)

// MaxSize is the largest policy file, in bytes.
const MaxSize = 1 << 20

// A Source is a policy's text, and the profile that bounds it, if any.
type Source struct {
	Text    []byte
	Profile string
}

// Parse reads a policy that no profile bounds. Its error is Problems.
func Parse(file string, data []byte) (*Policy, error) { return Source{Text: data}.Parse(file) }

// Parse reads the policy, and names file in its Problems.
func (s Source) Parse(file string) (*Policy, error) {
	if err := checkProfileName(s.Profile); err != nil {
		return nil, err
	}
	p := Policy{source: &s}
	top := decode(file, s.Text, &p, "a policy starts with `version: 1` and `targets:`")
	if len(top.source.problems) == 0 {
		p.check(top)
	}
	if len(top.source.problems) == 0 {
		p.setDigests(top)
	}
	if problems := top.source.problems.sorted(); len(problems) > 0 {
		return nil, problems
	}
	p.warnings = top.source.warnings.sorted()
	return &p, nil
}

// Allowed is what --allow and the flags that go with it admit.
type Allowed struct {
	Origins, Assets, Private []string
	Downloads, Popups        bool
	Uploads                  string
}

// Allow returns the policy of --allow with none of the flags for files and pop-ups.
func Allow(tenant, profile string, origins, assets []string, private ...string) (*Policy, error) {
	return Allowed{Origins: origins, Assets: assets, Private: private}.Policy(tenant, profile)
}

// Policy returns one level 2 target named web. A flag that is not given adds no key, so that it changes no digest.
func (a Allowed) Policy(tenant, profile string) (*Policy, error) {
	web := map[string]any{"origins": a.Origins, "assets": append([]string{}, a.Assets...), "level": Write, "tenant": tenant}
	web["take_over"] = map[string]bool{"sign_in": profile == ""}
	if len(a.Private) > 0 {
		web["private"] = a.Private
	}
	if a.Downloads {
		web["downloads"] = true
	}
	if a.Popups {
		web["popups"] = true
	}
	if a.Uploads != "" {
		web["uploads"] = a.Uploads
	}
	text, err := json.Marshal(map[string]any{"version": 1, "targets": map[string]any{"web": web}})
	if err != nil {
		return nil, err
	}
	p, err := Source{text, profile}.Parse("")
	if problems, ok := errors.AsType[Problems](err); ok {
		return nil, fault.New(fault.InvalidInput, "the flags make no valid target: %s", problems[0].Message).
			Next("--allow and --allow-assets take an origin such as https://app.example.com, --allow-private a range such as 10.0.0.0/8, and --tenant a plain name.")
	}
	return p, err
}
