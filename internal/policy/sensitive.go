package policy

import (
	"cmp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/policy/signs"
)

// SensitivityOf classes a held write.
func SensitivityOf(c change.Change) signs.Sensitivity { return signsOf(c).Sensitivity(true) }

// declaredWrite is the operation's write, as far as the policy shows it.
func (o *Operation) declaredWrite() change.Change {
	c := change.Change{Kind: change.Request, Method: o.matcher.method, Origin: o.matcher.origin, Path: placeholder.ReplaceAllString("/"+strings.Join(o.matcher.path, "/"), "1")}
	c.Path = strings.ReplaceAll(c.Path, "*", "1")
	for _, f := range o.matcher.fields {
		if !f.absent && !f.optional && !strings.HasPrefix(f.name, headerPrefix) {
			c.Fields = append(c.Fields, change.Field{In: change.InBody, Name: f.name, Value: cmp.Or(append(slices.Clone(f.values), "1")...)})
		}
	}
	return c
}

// checkSensitivity makes a sensitive operation need a person, even if the policy asks for none.
func (o *Operation) checkSensitivity(at place) {
	if class := SensitivityOf(o.declaredWrite()); class != "" && o.Unattended() {
		at.key("approval").warn("%s is %s, so a person must approve it even with approval: none", o.name, class.Words())
		o.sensitive = true
	}
}
