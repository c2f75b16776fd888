package driver

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
)

// A View is what an agent has been shown of a session, with each later change applied.
type View struct {
	Observation int
	URL         string
	Lines       []string
}

// Update takes in a result. Under a view that gives only its changes, the earlier lines stay.
func (v *View) Update(r *api.Result) {
	if v.Observation = cmp.Or(r.Observation, v.Observation); r.URL == "" {
		return
	}
	lines := strings.Split(r.View, "\n")
	if strings.HasPrefix(r.View, "(") {
		kept := slices.DeleteFunc(slices.Clone(v.Lines), func(line string) bool {
			return slices.Contains(lines, "- "+line) || slices.ContainsFunc(ControlsIn(line), func(c Control) bool { return mentions(lines, c.Ref) })
		})
		for _, line := range lines {
			if added, isNew := strings.CutPrefix(line, "+ "); isNew {
				kept = append(kept, added)
			}
		}
		lines = kept
	}
	v.URL, v.Lines = r.URL, lines
}

func mentions(changes []string, ref string) bool {
	return slices.ContainsFunc(changes, func(line string) bool {
		return strings.Contains(line, "[ref="+ref+"]") || strings.HasPrefix(line, "- refs ") && slices.Contains(strings.Fields(line), ref)
	})
}

// Ref returns the ref of the first control with this name, or "".
func (v *View) Ref(name string) string {
	for _, c := range ControlsIn(v.Lines...) {
		if c.Name == name {
			return c.Ref
		}
	}
	return ""
}

// A Control is one that a view offers.
type Control struct{ Role, Name, Ref string }

var controlLine = regexp.MustCompile(`^[+ ]*(\w+) ("(?:[^"\\]|\\.)*") \[ref=(\w+)\]`)

// ControlsIn reads the controls from lines of a view.
func ControlsIn(lines ...string) (controls []Control) {
	for _, line := range lines {
		if parts := controlLine.FindStringSubmatch(line); parts != nil {
			c := Control{Role: parts[1], Ref: parts[3]}
			_ = json.Unmarshal([]byte(parts[2]), &c.Name) // a name that cannot be read is none
			controls = append(controls, c)
		}
	}
	return controls
}
