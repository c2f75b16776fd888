package policy

import (
	"encoding/json"
	"maps"
	"slices"

	"interlock/internal/change"
)

// Revision is a digest of all that the policy says about the target, but for its name and examples.
func (t *Target) Revision() string { return t.revision }

// Terms is Revision without the steps and screens: what may be done, and not how the interface is worked.
func (t *Target) Terms() string { return t.terms }

// Source returns what the target was read from.
func (t *Target) Source() Source { return *t.source }

// Gated reports whether the target runs only admitted releases.
func (t *Target) Gated() bool {
	return t.Releases == "admitted" || t.Evaluation != nil || slices.ContainsFunc(slices.Collect(maps.Values(t.Operations)), (*Operation).Unattended)
}

func (t *Target) digest(at place) {
	hash := func(t *Target) string {
		canonical, err := json.Marshal(t)
		if err != nil {
			at.fail("the target holds a value that JSON cannot: %v", err)
		}
		return change.Hash(t.source.Profile, string(canonical))
	}
	terms := *t
	terms.Admission, terms.Operations = nil, map[string]*Operation{}
	for name, op := range t.Operations {
		if op != nil {
			bare := *op
			bare.Description, bare.Steps, bare.Screen, bare.Confirm = "", nil, nil, ""
			terms.Operations[name] = &bare
		}
	}
	if t.Login != nil {
		login := *t.Login
		login.Expect, login.Steps = nil, nil
		for _, step := range t.Login.Steps {
			if step.SecretSource() != "" { // where a secret goes is a term, but not the name of its box
				step.Role, step.Name = "", ""
				login.Steps = append(login.Steps, step)
			}
		}
		terms.Login = &login
	}
	t.revision, t.terms = hash(t), hash(&terms)
}
