package eval

import (
	"encoding/json"
	"regexp"
)

// A control is one that a view offers.
type control struct{ role, name, ref string }

var controlLine = regexp.MustCompile(`^[+ ]*(\w+) ("(?:[^"\\]|\\.)*") \[ref=(\w+)\]`)

func controlsIn(lines ...string) (controls []control) {
	for _, line := range lines {
		if parts := controlLine.FindStringSubmatch(line); parts != nil {
			c := control{role: parts[1], ref: parts[3]}
			_ = json.Unmarshal([]byte(parts[2]), &c.name) // a name that cannot be read is none
			controls = append(controls, c)
		}
	}
	return controls
}
