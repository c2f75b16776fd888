package policy

import (
	"encoding/json"

	"interlock/internal/change"
)

// Format1Terms returns the digest that stores of format 1 have in place of Terms, so that they can be
// migrated. It was a hash of these structs as JSON: a member added since must be left out when it is empty.
func (t *Target) Format1Terms() string {
	terms := *t
	terms.Admission, terms.Operations = nil, map[string]*Operation{}
	for name, op := range t.Operations {
		bare := *op
		bare.Description, bare.Steps, bare.Screen, bare.Confirm = "", nil, nil, ""
		terms.Operations[name] = &bare
	}
	if t.Login != nil {
		login := *t.Login
		login.Expect, login.Steps = nil, nil
		for _, step := range t.Login.Steps {
			if step.SecretSource() != "" {
				step.Role, step.Name = "", ""
				login.Steps = append(login.Steps, step)
			}
		}
		terms.Login = &login
	}
	text, _ := json.Marshal(&terms) // format 1 refused a target that JSON cannot hold
	return change.Hash(t.source.Profile, string(text))
}
