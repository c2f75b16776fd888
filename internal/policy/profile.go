package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/fault"
)

// A profile is a ceiling over every target of a policy.
type profile struct {
	name    string
	hosts   []string // each also under www.
	level   Level
	actions int
	// Region is where its data may be kept, if not on this machine.
	region string
}

var profiles = map[string]*profile{"eu-portals": {
	name: "eu-portals", level: Write, actions: 100, region: "eu",
	hosts: strings.Fields(`ted.europa.eu simap.ted.europa.eu ec.europa.eu eur-lex.europa.eu data.europa.eu europarl.europa.eu
		curia.europa.eu echa.europa.eu ema.europa.eu ecb.europa.eu epo.org hilma.fi`),
}}

// tighteningKeys are all that a target may have under a profile, so that a key added later is refused until it is judged here.
var tighteningKeys = strings.Fields("surface origins assets level start tenant account resources cookies admission requests operations " +
	"typing deny limits releases examples clipboard mask grants browser")

func checkProfileName(name string) error {
	if name == "" || profiles[name] != nil {
		return nil
	}
	return fault.New(fault.InvalidInput, "there is no profile %q", fault.Clip(name, 60)).Next("The profiles are: %s.", strings.Join(slices.Sorted(maps.Keys(profiles)), ", "))
}

func (p *profile) origins() (origins []string) {
	for _, host := range p.hosts {
		origins = append(origins, "https://"+host, "https://www."+host)
	}
	return origins
}

// Profile returns the policy that a profile stands for alone: one target of its name.
func Profile(tenant, name string) (*Policy, error) {
	if err := checkProfileName(name); err != nil {
		return nil, err
	}
	p := profiles[name]
	text, _ := json.Marshal(map[string]any{"version": 1, "targets": map[string]any{ // plain data
		name: map[string]any{"origins": p.origins(), "level": p.level, "tenant": tenant, "clipboard": "read"},
	}})
	return Source{text, name}.Parse("")
}

// Region returns the only region in which a profile's data may be kept off this machine, or "" for anywhere.
func Region(profile string) string {
	if p := profiles[profile]; p != nil {
		return p.region
	}
	return ""
}

// Strict reports whether a profile bounds the target. Its sessions open on a blank page unless it has a
// start, each action has its own pair of screenshots, and nothing is approved ahead.
func (t *Target) Strict() bool { return t.profile != nil }

func checkProfile(t *Target, at place) {
	p := t.profile
	if p == nil {
		return
	}
	loosens := func(at place, what string) {
		at.fail("%s would loosen the profile %s, which a policy can only tighten", what, p.name)
	}
	for _, key := range setKeys(reflect.ValueOf(*t)) {
		if !slices.Contains(tighteningKeys, key) {
			loosens(at.key(key), key)
		}
	}
	for key, entries := range map[string][]string{"origins": t.Origins, "assets": t.Assets} {
		for i, entry := range entries {
			parsed, _ := parseOrigin(entry) // a malformed one has been reported
			if slices.ContainsFunc(parsed, func(o origin) bool {
				base, exact := o.base()
				return !exact || !slices.Contains(p.origins(), base)
			}) {
				loosens(at.key(key).index(i), entry)
			}
		}
	}
	if t.Level > p.level {
		loosens(at.key("level"), fmt.Sprint("level ", t.Level))
	}
	if t.Clipboard == "copy" {
		loosens(at.key("clipboard"), "pasting")
	}
	for i, rule := range t.Requests {
		if rule != nil && rule.verdict == Pass {
			loosens(at.key("requests").index(i), "a pass rule")
		}
	}
}

// setKeys lists the YAML keys of a struct that have a value.
func setKeys(v reflect.Value) (keys []string) {
	for field, value := range v.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == ",inline":
			keys = append(keys, setKeys(value)...)
		case key != "" && !value.IsZero():
			keys = append(keys, key)
		}
	}
	return keys
}
